"""Servers with read-only keys, and none of the files, over one index in a bucket."""

import shutil
from pathlib import Path

from index_contents import write

from comboqa.options import Options
from comboqa.server.service import Service


def test_each_replica_sees_a_commit_once_it_is_made(bucket, sharing_models, serve, monkeypatch):
    def index(year, **settings):
        write(docs, {"lyon.txt": f"The Lyon plant opened in {year}."})
        indexer.index(docs, **settings)
        shutil.rmtree(docs)

    def answers():
        question = {"question": "When did the Lyon plant open?"}
        return [replica.post("/ask", json=question).json()["answer"] for replica in replicas]

    docs, indexer = Path("docs"), sharing_models(bucket)
    index(2016, embed=False)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "reader")
    monkeypatch.setenv("COMBOQA_MACHINE", "replica")
    defaults = Options(generate="never")
    replicas = [serve(Service(sharing_models(bucket), defaults, paths)) for paths in ([], [docs])]
    assert answers() == ["2016", "2016"]
    index(2019)
    assert answers() == ["2019", "2019"]
