"""One cluster of two nodes on loopback. The tests that lose a node come last."""

import json
import os
import pickle
import secrets
import signal
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest import mock

import pytest
from index_contents import corpus, write
from invented_articles import ARTICLES
from s3_server import settings
from scripted_llm import ScriptedLLM

from comboqa import ComboQA, ComboQAError, UsageError, api
from comboqa.cli.main import run
from comboqa.index import embed, ingest, snapshot
from comboqa.index.catalog import TABLE_NAME
from comboqa.workers.cluster import NO_TPUS, discreet_ray
from comboqa.workers.on_ray import RayWorkers
from comboqa.workers.parcels import PARCEL_BYTES

SMALL = ("--reader", "google/flan-t5-small")
ASKED = [questions[0] for questions in ARTICLES.values()] + ["When did the Lyon plant open?"]


@pytest.fixture(scope="module")
def cluster(request, guarded, qa):
    """Its workers may download nothing, so a model must have been used here first."""
    environment = {"RAY_AUTH_TOKEN": secrets.token_hex(), "COMBOQA_DEVICE": "cpu", **guarded}
    with suppress(pytest.skip.Exception):
        environment |= settings(request.getfixturevalue("s3_server"))
    # A dead node is noticed in a second.
    config = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 200}
    node = {"resources": NO_TPUS, "include_log_monitor": False}
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))
        stack.enter_context(mock.patch.dict(os.environ, environment, RAY_TMPDIR=folder))
        with discreet_ray():
            import ray
            from ray.cluster_utils import Cluster

            nodes = Cluster()
            stack.callback(nodes.shutdown)
            stack.callback(ray.shutdown)
            nodes.add_node(**node, include_dashboard=False, no_monitor=True, _system_config=config)
            # Ray takes this GPU on trust.
            nodes.second = nodes.add_node(**node, num_gpus=1)
        nodes.logs, os.environ["RAY_ADDRESS"] = Path(folder), nodes.address
        yield nodes


@pytest.fixture
def comboqa(capfd):
    def call(*arguments):
        return run(list(map(str, arguments))), *capfd.readouterr()

    return call


class Meddling(RayWorkers):
    """On the worker, calls `meddle` with an item's number when its work is done but not yet handed in."""

    def __init__(self, meddle):
        self._meddle = meddle

    def map(self, stage, items, *, models=True):
        meddle = self._meddle

        def meddled(numbered):
            results = list(stage(numbered[1]))
            if models:
                meddle(numbered[0])
            return results

        return super().map(meddled, enumerate(items), models=models)


def table_of(qa):
    store = qa.stages.store()
    table = snapshot.connect(store.home).open_table(TABLE_NAME, version=store.catalog().version)
    return table.to_arrow().sort_by("key").to_pylist()


def lines(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name


def test_a_large_result_streams_in_order_past_a_killed_worker(cluster, tmp_path, capfd, caplog):
    def count(item):
        for number in range(12):
            if (item, number) == (1, 9) and not (tmp_path / "killed").exists():
                (tmp_path / "killed").touch()
                os.kill(os.getpid(), signal.SIGKILL)
            yield item, number, os.environ["COMBOQA_THREADS"], bytes(PARCEL_BYTES // 3)

    given = [result[:3] for result in RayWorkers().map(count, range(3))]
    assert given == [(item, number, "1") for item in range(3) for number in range(12)]
    assert (tmp_path / "killed").exists()
    assert "A worker died" in caplog.text
    assert capfd.readouterr().out == ""


def test_items_are_taken_a_round_at_a_time(cluster):
    workers, items = RayWorkers(), iter(range(10**9))
    results = workers.map(lambda item: [item], items)
    assert next(results) == 0
    results.close()
    assert next(items) == workers.width() == 32


def test_where_there_is_a_gpu_one_lasting_process_has_it(cluster, monkeypatch):
    def whereabouts(item):
        yield os.environ["CUDA_VISIBLE_DEVICES"], os.environ["COMBOQA_DEVICE"], os.getpid()

    monkeypatch.delenv("COMBOQA_DEVICE")
    ((visible, device, _),) = set(RayWorkers().map(whereabouts, range(20)))
    assert (len(visible.split(",")), bool(visible), device) == (1, True, "")


def test_errors_and_warnings_of_workers_are_the_usual_lines(cluster, comboqa, monkeypatch):
    batch = lines("batch.jsonl", [{"question": "Who?", "ctxs": [], "generated": []}])
    command = ("ask", "--batch", batch, "--reader", "not a/model/name", "--method", "retrieved")
    here = comboqa(*command)
    assert comboqa(*command, "--ray") == here
    assert here[0] == 1 and "Unknown model" in here[2]

    monkeypatch.setenv("COMBOQA_API_KEY", "a-secret-key")
    with ScriptedLLM(lambda request: "Nobody.") as server:
        status, out, error = comboqa("ask", "--batch", batch, "--llm-url", server.url, "--ray")
    assert (status, out, len(error.splitlines())) == (1, "", 1)
    assert "COMBOQA_API_KEY" in error
    assert b"a-secret-key" not in pickle.dumps(ComboQA(llm_url=server.url))
    logs = [file for file in cluster.logs.rglob("*") if file.is_file()]
    assert logs and not any(b"a-secret-key" in file.read_bytes() for file in logs)


def test_eval_and_mining_give_what_one_process_gives(cluster, comboqa):
    texts = ["The Karsten Bridge was designed by Petra Lindgren.", "Omar Haddad painted it.", "It is long."]
    given = {"ctxs": [{"text": text} for text in texts], "generated": ["Petra Lindgren designed it."]}
    file = lines(
        "asked.jsonl",
        [
            {"question": "Who designed the Karsten Bridge?", "answers": ["Petra Lindgren"], **given},
            {"question": "Who painted the Karsten Bridge?", "answers": ["Omar Haddad"], **given},
        ],
    )
    evaluate = ("eval", file, *SMALL, "--method", "checked,combo", "--json", "--out")
    here = comboqa(*evaluate, "here")
    assert here[0] == 0 and "The verdict was fitted with" in here[2]
    assert comboqa(*evaluate, "there", "--ray") == here
    assert Path("there/predictions.jsonl").read_text() == Path("here/predictions.jsonl").read_text()

    mine = ("train", "mine", file, *SMALL, "--json", "--out")
    assert comboqa(*mine, "there.jsonl", "--ray") == comboqa(*mine, "here.jsonl")
    assert Path("there.jsonl").read_text() == Path("here.jsonl").read_text() != ""

    with mock.patch("comboqa.workers.cluster.connect", side_effect=AssertionError("nothing is left to do")):
        assert comboqa(*evaluate, "there", "--ray")[:2] == here[:2]
        assert json.loads(comboqa(*mine, "there.jsonl", "--ray")[1])["evidential"]


def test_workers_share_an_index_in_a_bucket(cluster, bucket, comboqa):
    write(Path("docs"), {f"{number}.txt": text for number, text in enumerate(ARTICLES)})
    assert comboqa("index", "docs", "--index", bucket, "--ray")[0] == 0
    file = lines("asked.jsonl", [{"question": ASKED[0], "answers": ["Petra Lindgren"]}])
    evaluate = ("eval", file, "--index", bucket, "--retriever", "keyword,dense", "--json", "--out")
    assert comboqa(*evaluate, "there", "--ray") == comboqa(*evaluate, "here")
    assert Path("there/dense.run").read_text() == Path("here/dense.run").read_text()
    assert Path("there/dense.run").read_text().split()[2] == "docs/0.txt"


def test_lost_workers_cost_a_retry_and_change_nothing(cluster, sharing_models, examples, monkeypatch):
    docs, log = Path("docs").resolve(), Path("log").resolve()
    write(docs, {f"{number}.txt": text for number, text in enumerate(ARTICLES)})
    write(docs, {"notes.jsonl": corpus(f"Note {number}." for number in range(64)), "broken.pdf": "%PDF"})
    alone = sharing_models("alone")
    report = alone.index(docs, examples)
    expected = list(alone.ask_many(ASKED, generate="never"))
    assert len(report.left_out) == 1
    monkeypatch.setattr(ingest, "_FILES_A_TASK", 2)
    monkeypatch.setattr(embed, "_ROWS_PER_CALL", 8)
    monkeypatch.setattr(api, "GROUP", 1)

    def stop(number):
        if number == 3:
            raise UsageError("Stopped.")

    def note(number):
        with log.open("a") as file:
            file.write(f"{number} {os.getpid()}\n")

    def noted():
        return [tuple(map(int, line.split())) for line in log.read_text().splitlines()]

    def kill_worker(number):
        note(number)
        if number == 3 and sum(each == 3 for each, _ in noted()) == 1:
            os.kill(os.getpid(), signal.SIGKILL)

    qa = ComboQA("shared", ray=True)
    qa.workers = Meddling(stop)
    with pytest.raises(UsageError, match="Stopped"):
        qa.index(docs, examples)
    assert qa.status().embedded == 3 * 8

    qa.workers = Meddling(kill_worker)
    assert qa.index(docs, examples).left_out == report.left_out
    assert sorted(number for number, _ in noted()) == [0, 1, 2, 3, 3, 4, 5, 6]
    assert len({process for number, process in noted() if number == 3}) == 2
    assert len({process for _, process in noted()}) <= 3, "each process keeps its model"
    assert table_of(qa) == table_of(alone)

    log.write_text("")
    raylet, lost = cluster.second.all_processes["raylet"][0].process, Path("lost").resolve()
    doomed = raylet.pid

    def kill_node(number):
        import psutil

        note(number)
        if number and doomed in [parent.pid for parent in psutil.Process().parents()]:
            lost.write_text(str(number))
            os.kill(doomed, signal.SIGKILL)
            os.kill(os.getpid(), signal.SIGKILL)
        # The other node must not finish the job first.
        deadline = time.monotonic() + 300
        while number and not lost.exists() and time.monotonic() < deadline:
            time.sleep(0.05)

    qa.workers = Meddling(kill_node)
    answers = list(qa.ask_many(ASKED, generate="never"))
    assert raylet.wait(60) == -signal.SIGKILL
    assert 0 < int(lost.read_text()) < len(ASKED) - 1
    assert sorted(number for number, _ in noted()) == sorted([*range(len(ASKED)), int(lost.read_text())])
    assert answers == expected
    assert (answers[0].answer, answers[-1].answer) == ("Petra Lindgren", "2019")


def test_an_item_that_kills_every_worker_ends_the_job(cluster, monkeypatch):
    monkeypatch.setattr("comboqa.workers.on_ray._RETRIES", 0)
    with pytest.raises(ComboQAError, match=r"A Ray worker failed: .*died"):
        list(RayWorkers().map(lambda item: os.kill(os.getpid(), signal.SIGKILL), [0]))
