"""The docs' examples, a page at a time and in order, as a reader would try them."""

import argparse
import ast
import json
import re
import runpy
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from doc_pages import PAGES, ROOT, cli_commands, commands_in, examples_of, name_of
from typer.main import get_command

from comboqa import ComboQA
from comboqa.cli.main import app, run
from comboqa.train.config import Config, parse_layer, read_layer

# An example that matches one of these is checked against the real interface. Any other is run as well.
NOT_RUN = {
    "a synopsis": r"\b(QUESTION|QUERY|FILE|PATH)\b",
    "a public data set": r"\bDATA\b|nq-dev|scifact|psgs_w100",
    "hundreds of questions": r"train (?!quota)|run/|my-verdict",
    "another server": r"://|\bray\b|--host",
}
DOCUMENTED_ADDRESS = "http://127.0.0.1:8765"
CONFIDENCE = re.compile(r"\d+(?=% sure)")

STAFF = """@prefix : <https://example.org/> .
:Research :head :AdaNg .
:AdaNg :birthPlace :Leeds .
"""


@pytest.fixture
def readers_files(examples):
    """What the examples suppose that a reader has."""
    for name in ("examples", "documents"):
        shutil.copytree(examples, name)
    shutil.copy(ROOT / "tests/read/exact/office/orders.csv", ".")
    Path("staff.ttl").write_text(STAFF)
    Path("questions.csv").write_text("question,answer\nWho founded Halden Cycles?,Ingrid Solberg\n")
    Path("dev.jsonl").write_text('{"question": "Where is Brakewell based?", "answers": ["Sheffield"]}\n')


@pytest.fixture
def loaded_models(qa, monkeypatch):
    """Whatever an example opens takes the models that the session has loaded."""
    opening = ComboQA.__init__

    def share(self, *arguments, **models):
        opening(self, *arguments, **models)
        for stage in ("embedder", "reranker", "reader", "extractor"):
            setattr(self.stages, stage, getattr(qa.stages, stage))

    monkeypatch.setattr(ComboQA, "__init__", share)


class Reader:
    """Tries examples, and keeps what an earlier one leaves for a later: names, and a running server."""

    def __init__(self, servers):
        self.servers, self.address, self.names = servers, None, {}

    def sh(self, line, for_real):
        for program, *arguments in commands_in(line):
            if program == "accelerate":
                program, *arguments = arguments[arguments.index("comboqa") :]
            if program == "comboqa":
                self.comboqa(arguments, for_real)
            elif program == "curl":
                self.curl(arguments)
            elif program.endswith("python"):
                check_python_call(arguments, ours=program == "python")
            elif program == "make":
                subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, check=True, capture_output=True)

    def python(self, code, for_real):
        tree = ast.parse(code)
        if not for_real:
            tree.body = [each for each in tree.body if isinstance(each, ast.Import | ast.ImportFrom)]
        exec(compile(tree, "example", "exec"), self.names)

    def json(self, code, for_real):
        record = json.loads(code)
        if "mcpServers" in record:
            check_call(record["mcpServers"]["comboqa"]["args"])
        elif "best_guess" in record:
            real = ComboQA().ask(record["question"], "examples", generate="always").to_json()
            assert list(real) == list(record)
            assert all(real[field] == record[field] for field in ("answer", "basis", "generation"))
        elif "ctxs" in record:
            Path("batch.jsonl").write_text(json.dumps(record))
            self.comboqa(["ask", "--batch", "batch.jsonl"], for_real)

    def comboqa(self, arguments, for_real):
        check_call(arguments)
        if for_real and arguments[0] == "serve":
            command = [Path(sys.executable).with_name("comboqa"), *arguments, "--port", "0"]
            server = self.servers.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            self.servers.callback(server.terminate)
            self.address = re.search(r"http://\S+", server.stdout.readline())[0]
        elif for_real:
            assert run(arguments) == 0, arguments

    def curl(self, arguments):
        assert self.address and arguments[0].startswith(DOCUMENTED_ADDRESS), "Start `comboqa serve` first."
        url = arguments[0].replace(DOCUMENTED_ADDRESS, self.address)
        command = ["curl", "--silent", "--fail", "--noproxy", "*", url, *arguments[1:]]
        sys.stdout.write(subprocess.check_output(command, text=True))


def check_call(arguments):
    """Parse with the real command line, and stop before the work."""

    def check_settings(config=None, assignments=None, **others):
        Config(read_layer(config) if config else {}, parse_layer(assignments or []))

    cli = get_command(app)
    for command in cli_commands(cli):
        command.callback = check_settings
    cli.main(arguments, standalone_mode=False)


class ParsedError(Exception):
    """Stops a benchmark once it has accepted its arguments."""


def check_python_call(arguments, ours):
    """A benchmark's own parser judges its arguments. One for a peer's environment need only exist."""
    if arguments[0] == "-m":
        arguments = [f"{arguments[1].replace('.', '/')}/__main__.py", *arguments[2:]]
    script = ROOT / arguments[0]
    assert script.exists(), script
    parse = argparse.ArgumentParser.parse_args

    def stop(parser):
        parse(parser, arguments[1:])
        raise ParsedError

    if ours:
        with pytest.MonkeyPatch.context() as patch, pytest.raises(ParsedError):
            patch.setattr(sys, "path", [str(ROOT), str(ROOT / "benchmarks"), *sys.path])
            patch.setattr(argparse.ArgumentParser, "parse_args", stop)
            runpy.run_path(str(script), run_name="__main__")


def check_output(printed, shown):
    """Lines may wrap elsewhere, and int8 rounding moves a confidence a little from one CPU to another."""
    said, promised = (" ".join(CONFIDENCE.sub("", text).split()) for text in (printed, shown))
    assert promised in said
    if stated := list(map(int, CONFIDENCE.findall(shown))):
        assert list(map(int, CONFIDENCE.findall(printed))) == pytest.approx(stated, abs=5)


@pytest.mark.parametrize("page", list(filter(examples_of, PAGES)), ids=name_of)
def test_the_examples(page, readers_files, loaded_models, capsys):
    with ExitStack() as servers:
        reader = Reader(servers)
        for example in examples_of(page):
            for_real = not any(re.search(needs, example.code) for needs in NOT_RUN.values())
            getattr(reader, example.language)(example.code, for_real)
            printed = capsys.readouterr().out
            if for_real:
                check_output(printed, example.shown)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("comboqa eval DATA --methods paper", "--methods"),
        ("comboqa ask QUESTION --generate often", "often"),
        ("comboqa train combo FILE --out run --set reader.rank=16", "rank"),
        ("python benchmarks/hotpotqa.py DATA --stale", "2"),
    ],
)
def test_a_stale_example_fails(line, complaint):
    with pytest.raises((Exception, SystemExit), match=complaint):
        Reader(None).sh(line, for_real=False)
