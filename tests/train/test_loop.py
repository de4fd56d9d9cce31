"""What every trainer gets from the one loop."""

import json
import logging
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file

from comboqa.train.loop import precision
from comboqa.train.schedule import Schedule
from comboqa.train.settings import Training


@pytest.fixture
def training(questions, reworded, tiny_t5, tiny_bert):
    """A short run's arguments, but for --out."""

    def arguments(trainer, **more):
        own = {
            "reader": ["--model", tiny_t5, "--method", "direct", "--passages", 1, "--dev", reworded],
            "discriminators": ["--model", tiny_bert, "--set", "mining.min_labels=1"],
            "retriever": ["--model", tiny_bert, "--dev", reworded],
        }[trainer]
        values = {"steps": 4, "batch_size": 2, "learning_rate": 0.003, "checkpoint_minutes": 0} | more
        return ["train", trainer, questions, *own, *(f"--set={trainer}.{k}={v}" for k, v in values.items())]

    return arguments


@contextmanager
def interrupted_at(message):
    class Interrupt(logging.Handler):
        def emit(self, record):
            if record.getMessage().startswith(message):
                raise KeyboardInterrupt

    logger, handler = logging.getLogger("comboqa.train"), Interrupt()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


def weights(folder):
    files = sorted(Path(folder).glob("**/model.safetensors"))
    return {
        (number, name): each for number, file in enumerate(files) for name, each in load_file(file).items()
    }


def distance(first, second):
    """The largest of the tensors' mean differences."""
    ours, theirs = weights(first), weights(second)
    return max(float((ours[name] - theirs[name]).abs().mean()) for name in ours)


@pytest.mark.parametrize("trainer", ["reader", "discriminators", "retriever"])
def test_an_interrupted_run_resumes_to_the_same_weights(command, succeed, floats, training, trainer):
    arguments = training(trainer, dropout=0.2)
    whole = succeed(*arguments, "--out", "whole")
    with interrupted_at("Step 4"):
        assert command(*arguments, "--out", "resumed")[0] == 130
    assert not weights("resumed")

    status, _, err = command(*training(trainer, dropout=0.1), "--out", "resumed")
    assert status == 2 and "an unfinished run with other data or settings" in err
    status, out, err = command(*arguments, "--out", "resumed", "--json")
    assert "Resuming after step 3." in err
    assert (status, json.loads(out)) == (0, whole)
    assert distance("whole", "resumed") == 0
    assert not list(Path("resumed").glob("**/unfinished"))


def launched(commands):
    """The JSON of each command, run in turn by two processes. One launch serves all, since it is slow."""
    Path("commands.py").write_text(
        f"from comboqa.cli.main import run\nassert not any(map(run, {commands!r}))"
    )
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    launch = [Path(sys.executable).with_name("accelerate"), "launch", "--multi_gpu", "--num_processes", 2]
    meeting = ["--main_process_ip", "127.0.0.1", "--main_process_port", port]
    own = {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1), "COMBOQA_DEVICE": "cpu", "COMBOQA_THREADS": "1"}
    result = subprocess.run(
        list(map(str, [*launch, *meeting, "commands.py"])),
        env=os.environ | own,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stderr
    return list(map(json.loads, result.stdout.splitlines()))


def test_two_processes_under_accelerate_learn_what_one_does(succeed, training):
    def arguments(trainer, name, batch_size=4):
        given = training(trainer, dropout=0, batch_size=batch_size, dev_every=4)
        return [*map(str, given), "--out", f"{trainer}/{name}"]

    trainers = ("reader", "retriever")
    summaries = launched([[*arguments(trainer, "two"), "--json"] for trainer in trainers])
    for trainer, together in zip(trainers, summaries, strict=True):
        alone = succeed(*arguments(trainer, "one"))
        assert together["dev"] == pytest.approx(alone["dev"])
        assert together["history"][-1]["loss"] == pytest.approx(alone["history"][-1]["loss"], rel=1e-3)
        succeed(*arguments(trainer, "half", batch_size=2))
        one, two, half = (Path(trainer, name) for name in ("one", "two", "half"))
        assert distance(one, two) < distance(one, half) / 5


def test_the_weights_that_were_best_on_dev_are_kept(succeed, lines, records, questions, tiny_bert):
    """This dev set wants the opposite of what is taught, so an early checkpoint is its best."""
    opposed = [
        each
        | {"question": f"So {each['question']}"}
        | {"positive_ctxs": each["hard_negative_ctxs"], "hard_negative_ctxs": each["positive_ctxs"]}
        for each in records
    ]
    common = ("train", "retriever", "--dev", lines("dev.jsonl", opposed), questions)
    summary = succeed(*common, "--model", tiny_bert, "--out", "kept", "--steps", 12, "--learning-rate", 0.003)
    figures = [entry["dev"] for entry in summary["history"][1:]]
    assert summary["dev"]["after"] == max(figures) > figures[-1]
    again = succeed(*common, "--model", "kept", "--out", "again", "--steps", 1)
    assert again["dev"]["before"] == pytest.approx(max(figures))


def test_finished_work_and_other_folders_are_never_overwritten(command, succeed, training):
    first = succeed(*training("retriever"), "--out", "done")
    stamp = Path("done/model.safetensors").stat().st_mtime_ns
    assert succeed(*training("retriever"), "--out", "done") == first
    status, _, err = command(*training("retriever", steps=5), "--out", "done")
    assert status == 2 and "holds a model with other data or settings" in err
    assert Path("done/model.safetensors").stat().st_mtime_ns == stamp
    status, _, err = command(*training("retriever"), "--out", ".")
    assert status == 2 and "was not made by training" in err


def test_bf16_is_left_off_on_a_cpu_without_instructions_for_it(monkeypatch):
    monkeypatch.setattr("comboqa.train.loop.device", lambda: "cpu")
    for has_them in (False, True):
        monkeypatch.setattr("torch.cpu.get_capabilities", {"avx2": True, "avx512_bf16": has_them}.copy)
        with precision(bf16=True):
            assert torch.is_autocast_enabled("cpu") == has_them


def test_divergence_is_reported(command, training):
    status, _, err = command(*training("retriever", learning_rate=1e30), "--out", "model")
    assert status == 1 and "Lower the learning rate" in err


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(1, 40), st.integers(1, 16), st.integers(1, 4))
def test_each_epoch_visits_every_example_once_and_processes_share_evenly(examples, batch_size, processes):
    schedule = Schedule.plan(Training(model="any", epochs=2, batch_size=batch_size), examples, processes)
    seen = [schedule.example(visit) for step in range(schedule.steps) for visit in schedule.visits(step)]
    assert sorted(seen[:examples]) == sorted(seen[examples : 2 * examples]) == list(range(examples))
    assert schedule.batch_size % processes == 0


def test_the_rate_rises_to_its_peak_and_falls_towards_its_floor():
    schedule = Schedule.plan(
        Training(model="any", steps=10, learning_rate=1, warmup=0.2, final_rate=0.2), 9, 1
    )
    rates = [schedule.rate(step) for step in range(10)]
    assert rates == pytest.approx([1 / 3, 2 / 3, 1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3])
