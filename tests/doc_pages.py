"""The pages of the manual, and the examples in them."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])

_FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```\n", re.DOTALL | re.MULTILINE)
_UNTAGGED_SHELL = re.compile(r"(comboqa|python|make|pip) ")


@dataclass
class Example:
    language: str
    code: str
    shown: str = ""
    """What the page says that it prints."""


def name_of(page):
    return str(page.relative_to(ROOT))


def prose_of(page):
    return _FENCED.sub("", page.read_text())


def examples_of(page):
    """Each shell command, and each block of Python or JSON. A `text` block is the last example's output."""
    found = []
    for language, code in _FENCED.findall(page.read_text()):
        code = re.sub(r" *\\\n *", " ", code)
        if language == "console":
            sessions = (session.partition("\n") for session in re.split(r"(?m)^\$ ", code)[1:])
            found += [Example("sh", line, shown) for line, _, shown in sessions]
        elif language == "sh" or (not language and _UNTAGGED_SHELL.match(code)):
            # In a synopsis, two spaces part a command from its description.
            found += [Example("sh", line.strip().split("  ")[0]) for line in code.splitlines()]
        elif language in ("python", "json"):
            found.append(Example(language, code))
        elif language == "text" and found:
            found[-1].shown = code
    return found


def commands_in(line):
    """The words of each command of a pipeline, with optional parts given and a number for N."""
    plain = re.sub(r"[\[\]]|\.\.\.|\$\(.*?\)|\s> ?\S+", "", line)
    commands = [[]]
    for word in shlex.split(plain, comments=True):
        if word in ("|", "&&"):
            commands.append([])
        elif commands[-1] or not re.match(r"[A-Z_]+=", word):
            commands[-1].append("1" if word in ("N", "PASSAGES") else word)
    return list(filter(None, commands))


def cli_commands(command):
    """The command and all those under it."""
    yield command
    for each in getattr(command, "commands", {}).values():
        yield from cli_commands(each)
