"""What differs on another machine. A pickled copy in this process stands for the worker's."""

import os
import pickle
import shutil
from pathlib import Path

import pytest
from index_contents import contents, write

from comboqa import ComboQA, ComboQAError
from comboqa.records import Scope, shown_path
from comboqa.workers import parcels
from comboqa.workers.shares import Share, share_for_models

GIGABYTE = 2**30


@pytest.fixture(autouse=True)
def restored(monkeypatch):
    monkeypatch.setenv("COMBOQA_SHOWN_FROM", "")


class Elsewhere:
    """Workers for whom the folder `docs` holds only these files."""

    def __init__(self, files):
        self._files = files

    def map(self, stage, items, *, models=True):
        items = list(items)
        Path("docs").rename("hidden")
        write(Path("docs"), self._files | {"other": ""})
        try:
            results = [result for item in items for result in pickle.loads(pickle.dumps(stage))(item)]
        finally:
            shutil.rmtree("docs")
            Path("hidden").rename("docs")
        return iter(results)

    def width(self):
        return 1


def indexed(files, seen_by_workers):
    write(Path("docs"), files)
    qa = ComboQA()
    qa.workers = Elsewhere(seen_by_workers)
    qa.index("docs", embed=False)
    return qa


def texts(qa):
    return {Path(source).name: found for source, found in contents(qa.stages.store()).items()}


def test_files_that_workers_lack_or_have_otherwise_are_read_here(caplog):
    files = {"a.txt": "Alpha.", "b.txt": "Beta.", "c.txt": "Gamma."}
    qa = indexed(files, {"b.txt": "Stale.", "c.txt": "Gamma."})
    assert texts(qa) == {name: [text] for name, text in files.items()}
    assert "2, such as docs/a.txt" in caplog.text


def test_workers_answer_from_fresh_text_without_seeing_the_files():
    qa = indexed({"dam.txt": "The Orla dam was finished in 1950."}, {})
    write(Path("docs"), {"dam.txt": "The Orla dam was finished in 1962."})
    (answer,) = qa.ask_many(["When was the Orla dam finished?"], method="retrieved")
    assert (answer.answer, list(texts(qa))) == ("1962", ["dam.txt"])


def test_an_index_that_a_worker_cannot_see_or_sees_late_is_refused():
    qa = indexed({"a.txt": "Alpha."}, {})
    shutil.copytree(".comboqa", "older")
    write(Path("docs"), {"b.txt": "Beta."})
    qa.index("docs", embed=False)
    qa.share_index(Scope())
    sent = pickle.dumps(qa)
    assert pickle.loads(sent).status().files == 2
    for change in (lambda: shutil.rmtree(".comboqa"), lambda: Path("older").rename(".comboqa")):
        change()
        with pytest.raises(ComboQAError, match="cannot see the index"):
            pickle.loads(sent)


def test_a_model_folder_that_is_missing_or_another_is_refused():
    write(Path("reader"), {"model.safetensors": "new"})
    sent = pickle.dumps(ComboQA(reader="reader"))
    assert pickle.loads(sent).stages is pickle.loads(sent).stages
    for change in (
        lambda: write(Path("reader"), {"model.safetensors": "old"}),
        lambda: shutil.rmtree("reader"),
    ):
        change()
        with pytest.raises(ComboQAError, match="has no reader, or another one"):
            pickle.loads(sent)


def test_a_worker_without_the_current_folder_prints_the_same_paths(tmp_path):
    here, sent = Path.cwd(), pickle.dumps(ComboQA())
    os.chdir(tmp_path)
    here.rmdir()
    pickle.loads(sent)
    assert shown_path(str(here / "a.txt")) == "a.txt"


def test_a_retry_that_cuts_its_parcels_elsewhere_repeats_and_loses_nothing(monkeypatch):
    def cut(size):
        monkeypatch.setattr(parcels, "PARCEL_BYTES", size)
        return list(parcels.work(parcels.version("comboqa"), pickle.dumps(range), pickle.dumps(20)))

    small, large = cut(40), cut(80)
    assert list(parcels.unpack([large[0], *small[1:], *small])) == [*range(20), *range(20)]
    with pytest.raises(ComboQAError, match="lost"):
        list(parcels.unpack([small[0], *large[1:]]))


def test_another_release_on_a_worker_is_refused():
    with pytest.raises(ComboQAError, match="same release"):
        list(parcels.unpack(parcels.work("0.0", pickle.dumps(range), pickle.dumps(1))))


@pytest.mark.parametrize(
    ("nodes", "share"),
    [
        ([(2, 0, 8)], Share(2, 0, 1)),
        ([(6, 0, 32)], Share(6, 0, 1)),
        ([(1, 0, 2), (16, 0, 64), (16, 0, 64)], Share(4, 0, 8)),
        ([(16, 0, 7)], Share(8, 0, 2)),
        ([(64, 0, 256), (16, 2, 64), (8, 1, 32)], Share(8, 1, 3)),
        ([(0, 0, 8)], Share(4, 0, 0)),
    ],
)
def test_cores_and_gpus_are_shared_out(nodes, share):
    resources = [{"CPU": cores, "GPU": gpus, "memory": memory * GIGABYTE} for cores, gpus, memory in nodes]
    assert share_for_models(resources, use_gpus=True) == share
    assert not share_for_models(resources, use_gpus=False).gpus
