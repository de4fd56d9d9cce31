"""An index in a real bucket, shared by machines that do not all have the files."""

import json
import os
import shutil
import tarfile
import time
from pathlib import Path

import pytest
from hashing_embedder import HashingEmbedder
from index_contents import contents, found, write
from s3_relay import answering, passed_on

from comboqa.cli.main import run
from comboqa.errors import ComboQAError, UsageError
from comboqa.index.catalog import CATALOG_NAME
from comboqa.index.home import ReadOnlyError
from comboqa.index.s3.bucket import Bucket
from comboqa.index.store import Store
from comboqa.index.sync import Report, remove, update
from comboqa.records import Scope
from comboqa.retrieve.fresh import FreshRetriever
from comboqa.retrieve.hybrid import KeywordRetriever
from comboqa.stages import Stages


@pytest.fixture
def on(bucket, monkeypatch):
    """The index as a machine of that name opens it."""
    monkeypatch.setattr(Bucket, "lag", 0.02)

    def opened(machine, key="writer"):
        monkeypatch.setenv("COMBOQA_MACHINE", machine)
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", key)
        return Store(bucket)

    return opened


def fresh(store, query):
    passages = FreshRetriever(KeywordRetriever(store), store, HashingEmbedder).search(query, 5, Scope())
    return sorted(passage.text for passage in passages)


def holding(store, content):
    objects = store.home.objects
    return [each for each in objects.list().collect() if content in bytes(objects.get(each["path"]).bytes())]


def upload(folder, store):
    for path in filter(Path.is_file, folder.rglob("*")):
        store.home.objects.put(str(path.relative_to(folder)), path)


def test_every_command_works_and_a_replica_answers_as_a_folder_does(
    bucket, qa, examples, capsys, monkeypatch
):
    def comboqa(*arguments):
        assert run([*arguments, "--index", bucket, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    def sharing_models(index, setup):
        stages = Stages(index, setup)
        for stage in ("embedder", "reranker", "reader", "extractor"):
            setattr(stages, stage, getattr(qa.stages, stage))
        return stages

    question = "Who is the manager of the Porto plant?"
    expected = qa.ask(question, generate="never")
    monkeypatch.setattr("comboqa.api.Stages", sharing_models)
    shutil.copytree(examples, "docs")
    assert comboqa("index", "docs")["added"] == qa.status().files
    assert comboqa("index", "docs")["unchanged"] == qa.status().files
    shutil.rmtree("docs")

    with monkeypatch.context() as replica:
        replica.setenv("AWS_ACCESS_KEY_ID", "reader")
        replica.setenv("COMBOQA_MACHINE", "replica")
        status = comboqa("status")
        assert (status["location"], status["embedded"]) == (bucket, qa.status().embedded)
        assert status["disk_bytes"] > 0
        assert comboqa("search", question)[0]["source"] == "docs/plants.csv"
        answer = comboqa("ask", question, "docs", "--generate", "never")
        assert (answer["answer"], answer["citations"][0]["source"]) == (expected.answer, "docs/plants.csv")
        assert answer["confidence"] == pytest.approx(expected.confidence, abs=0.01)
        Path("dev.jsonl").write_text(json.dumps({"question": question, "answers": [expected.answer]}))
        (row,) = comboqa("eval", "dev.jsonl", "--generate", "never")["rows"]
        assert row["scores"]["EM"]["mean"] == 100

    assert comboqa("remove", "docs/plants.csv") == {"removed": 1}
    assert "docs/plants.csv" not in {each["source"] for each in comboqa("search", question)}


def test_a_question_heeds_changes_only_on_the_machine_that_indexed(on, docs, caplog):
    write(docs, {"a.txt": "Lyon opened in 2016.", "b.txt": "Lyon is new.", "cleared/c.txt": "Lyon is shut."})
    update(on("first"), [docs], None)
    write(docs, {"a.txt": "Lyon opened in 2019."})
    for name in ("b.txt", "cleared/c.txt"):
        (docs / name).unlink()
    before = on("second").catalog()
    assert fresh(on("second"), "Lyon") == ["Lyon is new.", "Lyon is shut.", "Lyon opened in 2016."]
    assert (on("second").catalog(), caplog.text) == (before, "")

    assert fresh(on("first", "reader"), "Lyon") == ["Lyon is shut."]
    assert "may not update" in caplog.text
    assert fresh(on("first"), "Lyon") == ["Lyon is shut.", "Lyon opened in 2019."]


def test_a_machine_drops_only_the_files_that_it_indexed(on, docs, caplog):
    write(docs, {"a.txt": "Alpha.", "photo.png": ""})
    update(on("first"), [docs], None)
    shutil.rmtree(docs)
    write(docs, {"b.txt": "Beta.", "moved/a.txt": "Alpha."})
    report = update(on("second"), [docs], None)
    assert (report.added, report.removed, len(report.left_out)) == (2, 0, 1)
    assert "a.txt: not on this machine, but indexed from first" in caplog.text

    # The first machine's own copy.
    shutil.rmtree(docs)
    write(docs, {"moved/a.txt": "Alpha."})
    assert update(on("first"), [docs], None).removed == 1
    assert set(contents(on("first"))) == {str(docs / "b.txt"), str(docs / "moved/a.txt")}

    write(docs, {"moved/a.txt": "Gamma."})
    assert update(on("first"), [docs], None).updated == 1
    assert "moved/a.txt, indexed from second, with what this machine has" in caplog.text


def test_containers_of_ever_new_names_keep_their_volume_in_step(on, docs, caplog):
    def container(name):
        # Until then the files' times are not trusted.
        time.sleep(0.06)
        return update(on(name), [docs], None)

    write(docs, {"a.txt": "Alpha.", "b.txt": "Beta.", "photo.png": ""})
    container("first")
    before = on("first").catalog()
    assert (container("second").unchanged, on("first").catalog()) == (2, before)
    write(docs, {"c.txt": "Gamma."})
    container("third")
    write(docs, {"b.txt": "Delta."})
    for name in ("c.txt", "photo.png"):
        (docs / name).unlink()
    assert container("fourth") == Report(updated=1, removed=1, unchanged=1, passages=2)
    assert (sorted(contents(on("fifth")).values()), caplog.text) == ([["Alpha."], ["Delta."]], "")

    # A replica whose copy lags behind is another matter.
    shutil.copytree(docs.rename("volume"), docs, ignore=shutil.ignore_patterns("b.txt"))
    assert container("replica") == Report(unchanged=1, passages=2)


def test_a_machine_that_may_not_look_at_anothers_files_changes_nothing(on, docs, monkeypatch):
    def denied(path, **options):
        if str(path).startswith(str(docs)):
            raise PermissionError(13, "Permission denied")
        return stat(path, **options)

    write(docs, {"a.txt": "Alpha."})
    update(on("first"), [docs], None)
    before, stat = on("first").catalog(), os.stat
    monkeypatch.setattr(os, "stat", denied)
    for path in (docs, docs / "a.txt"):
        assert update(on("second"), [path], None).passages == 1
    assert on("first").catalog() == before


def test_read_only_keys_cannot_change_it_and_are_told_so(on, docs):
    write(docs, {"a.txt": "Alpha."})
    update(on("first"), [docs], None)
    write(docs, {"b.txt": "Beta."})
    reader = on("first", "reader")
    assert update(reader, [docs], HashingEmbedder, wait=False).passages == 1
    for change in (lambda: update(reader, [docs], None), lambda: remove(reader, [docs])):
        with pytest.raises(ReadOnlyError, match="cannot be changed with these credentials"):
            change()


def test_removing_erases_and_an_open_reader_goes_on(on, docs, caplog):
    write(docs, {"secret.txt": "qzxwvjk", "open.txt": "Beta."})
    update(on("first"), [docs], HashingEmbedder)
    reader = on("second", "reader")
    assert found(reader, "qzxwvjk") == ["secret.txt"]
    assert holding(reader, b"qzxwvjk")
    # So it learns of the commit only when the version that it reads has gone.
    reader.home.lag = 600
    reader.latest_catalog()

    remove(on("third"), [docs / "secret.txt"])
    assert holding(reader, b"qzxwvjk") == holding(reader, b"secret") == []
    assert (found(reader, "beta qzxwvjk"), caplog.text) == (["open.txt"], "")


def test_removing_from_a_bucket_that_keeps_versions_says_so(on, docs, s3_server, monkeypatch, caplog):
    def versioned(request, body):
        status, headers, reply = passed_on(s3_server, request, body)
        return status, headers | ({"x-amz-version-id": "v1"} if request.command == "PUT" else {}), reply

    write(docs, {"a.txt": "Alpha."})
    update(on("first"), [docs], None)
    with answering(versioned) as endpoint:
        monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
        remove(on("first"), [docs])
    assert "still holds the removed text" in caplog.text


def test_a_reader_asks_for_the_catalog_once_in_a_while_and_for_the_words_once(
    on, docs, s3_server, monkeypatch
):
    def noting(request, body):
        answer = passed_on(s3_server, request, body)
        asked.append((request.path, answer[0]))
        return answer

    asked = []
    write(docs, {"a.txt": "Alpha.", "b.txt": "Beta."})
    update(on("first"), [docs], None)
    with answering(noting) as endpoint:
        monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
        reader = on("second")
        assert fresh(reader, "alpha") == ["Alpha."]
        asked.clear()
        reader.home.lag = 600
        reader.latest_catalog()
        assert fresh(reader, "beta") == ["Beta."]
    assert [(Path(path).name, status) for path, status in asked if "/data/" not in path] == [
        (CATALOG_NAME, 304)
    ]


def test_a_server_that_refuses_a_search_is_not_taken_for_damage(on, docs, s3_server, monkeypatch):
    def expired_for_rows(request, body):
        if "/data/" in request.path:
            return 400, {}, b"<?xml version='1.0'?><Error><Code>ExpiredToken</Code></Error>"
        return passed_on(s3_server, request, body)

    write(docs, {"a.txt": "Alpha."})
    update(on("first"), [docs], None)
    with answering(expired_for_rows) as endpoint, monkeypatch.context() as relayed:
        relayed.setenv("AWS_ENDPOINT_URL", endpoint)
        with pytest.raises(ComboQAError, match="Renew AWS_SESSION_TOKEN"):
            found(on("second"), "alpha")
    on("first").home.delete("passages.lance/data")
    with pytest.raises(ComboQAError, match="if it is damaged"):
        found(on("second"), "alpha")


def test_a_prefix_that_holds_other_things_is_refused_and_left_alone(bucket, docs):
    write(docs, {"a.txt": "Alpha."})
    store = Store(bucket)
    store.home.objects.put("photos/cat.png", b"cat")
    with pytest.raises(UsageError, match="holds other files"):
        update(store, [docs], None)
    assert [each["path"] for each in store.home.objects.list().collect()] == ["photos/cat.png"]
    assert update(Store(bucket[:-1]), [docs], None).added == 1


def test_an_upload_of_format_1_opens_and_answers_without_its_files(on, tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    upload(tmp_path / "index", on("first"))
    reader = on("first", "reader")
    assert (reader.status().embedded, reader.status().format_version) == (3, 1)
    assert fresh(reader, "cafe") == ["The café opened in 2019."]
    assert len(reader.vector_search(HashingEmbedder().embed_queries(["café"])[0], 5, Scope())) == 3


def test_an_upload_is_kept_in_step_by_the_machine_that_has_its_files(on, store, docs):
    write(docs, {"a.txt": "Alpha.", "b.txt": "Beta."})
    update(store, [docs], None)
    upload(Path(store.location), on("first"))
    assert update(on("first"), [docs], None).unchanged == 2
    (docs / "b.txt").unlink()
    assert update(on("first"), [docs], None).removed == 1
    assert contents(on("first")) == {str(docs / "a.txt"): ["Alpha."]}


def test_a_location_may_be_typed_in_several_ways(bucket):
    for typed in (f"{bucket}/", f" S3{bucket[2:]}\n", str(Path(bucket)), bucket.replace("team/", "team//")):
        assert Store(typed).location == bucket
