"""Against `transformers serve`, which was written without knowledge of this client."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from comboqa.generate.load import load_model
from comboqa.generate.sampling import PromptedGenerator
from comboqa.merge.prompted import PromptedScorer
from comboqa.models import hub
from comboqa.records import Passage


@pytest.fixture
def model(tmp_path):
    folder = str(hub.fetch("HuggingFaceTB/SmolLM2-135M-Instruct"))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    quiet = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    log = tmp_path / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [Path(sys.executable).with_name("transformers"), "serve", folder, *options],
            env=os.environ | quiet | {"OMP_NUM_THREADS": "1"},
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + 180
        while not listening(port):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.25)
        yield load_model(folder, f"http://127.0.0.1:{port}")
    finally:
        server.kill()
        server.wait()


def listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def test_sampling_and_scoring(model):
    question = "What is the capital of France?"
    (passages,) = PromptedGenerator(model).generate([question], 3)
    assert len(passages) == 3
    assert "Paris" in passages[0]
    (score,) = PromptedScorer(model).evidentiality(question, [Passage("Paris is the capital of France.")])
    assert 0 < score < 1
