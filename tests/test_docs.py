"""What the docs name exists: files, headings, options, and the modules and tests of the papers."""

import re

from doc_pages import PAGES, ROOT, cli_commands, name_of, prose_of
from typer.main import get_command

from comboqa.cli.main import app

PACKAGE = ROOT / "src/comboqa"


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_has_its_file_and_heading():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append((name_of(page), path, anchor))
    assert broken == []


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [name for name in map(name_of, PAGES) if f"]({name})" not in readme] == ["README.md"]


def test_every_option_in_the_prose_exists():
    parameters = [each for command in cli_commands(get_command(app)) for each in command.params]
    known = {"--help", *(name for each in parameters for name in (*each.opts, *each.secondary_opts))}
    for script in ROOT.glob("benchmarks/**/*.py"):
        known.update(re.findall(r'"(--[\w-]+)"', script.read_text()))
    named = {
        (name_of(page), option)
        for page in PAGES
        if page.name != "CHANGELOG.md"
        for code in re.findall(r"`([^`]+)`", prose_of(page))
        if re.match(r"-|comboqa |ask |eval |index |train |python benchmarks", code)
        for option in re.findall(r"--[a-z][\w-]+", code)
    }
    assert ("docs/asking.md", "--generate") in named
    assert {(page, option) for page, option in named if option not in known} == set()


def test_each_part_of_the_papers_has_its_module_and_test():
    prose = prose_of(ROOT / "docs/papers.md")
    tables = re.findall(r"\| part \| module \| test \|\n.*\n((?:\|.*\n)+)", prose)
    assert len(tables) == 3
    for row in "".join(tables).splitlines():
        _, modules, tests = (re.findall(r"`(\S+)`", cell) for cell in row.strip("|").split("|"))
        assert modules and all((PACKAGE / name).is_file() for name in modules), row
        assert tests and all((ROOT / "tests" / name).is_file() for name in tests), row


def test_the_architecture_page_lists_the_whole_package():
    layout = re.search(r"## Layout\n(.*?)\n## ", prose_of(ROOT / "docs/architecture.md"), re.DOTALL)[1]
    listed = re.findall(r"`(\w+)(?:/|\.py)`", " ".join(re.findall(r"(?m)^\|(.*?)\|", layout)))
    present = {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("[!_]*.py")}
    assert set(listed) == present
