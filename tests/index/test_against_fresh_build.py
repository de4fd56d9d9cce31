"""Whatever the history of a folder, its index must equal one built from scratch."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hashing_embedder import HashingEmbedder
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule
from index_contents import contents, corpus, write

from comboqa.index import upkeep
from comboqa.index.store import Store
from comboqa.index.sync import remove, update
from comboqa.records import Scope

WORDS = ["amber", "birch", "cedar", "delta", "ember"]
names = st.sampled_from(["a b.jsonl", "a-b.jsonl", "a'b.jsonl", "sub/a b.jsonl", "sub/c.jsonl"])
texts = st.lists(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=4).map(" ".join), min_size=1, max_size=4
)
picks = st.integers(0, 9)


class Folder(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.base = Path(tempfile.mkdtemp()).resolve()
        self.docs = self.base / "docs"
        (self.docs / "sub").mkdir(parents=True)
        self.patches = pytest.MonkeyPatch()
        self.store = Store(str(self.base / "index"))

    def files(self):
        return sorted(self.docs.rglob("*.jsonl"))

    def pick(self, number):
        return self.files()[number % len(self.files())]

    @initialize(files=st.dictionaries(names, texts.map(corpus), min_size=2), as_if_large=st.booleans())
    def start(self, files, as_if_large):
        if as_if_large:
            self.patches.setattr(upkeep, "FILTER_INDEXES_FROM", 1)
            self.patches.setattr(upkeep, "VECTOR_INDEX_FROM", 2)
        write(self.docs, files)
        update(self.store, [self.docs], HashingEmbedder)

    @rule(name=names, passages=texts)
    def add_or_edit(self, name, passages):
        write(self.docs, {name: corpus(passages)})

    @precondition(files)
    @rule(number=picks, name=names)
    def rename(self, number, name):
        self.pick(number).replace(self.docs / name)

    @precondition(files)
    @rule(number=picks)
    def delete(self, number):
        self.pick(number).unlink()

    @rule(part=st.sampled_from(["", "sub"]), embedder=st.sampled_from([None, HashingEmbedder]))
    def index(self, part, embedder):
        update(self.store, [self.docs / part], embedder)

    @precondition(lambda self: self.store.catalog().files)
    @rule()
    def remove_first(self):
        remove(self.store, [Path(min(self.store.catalog().files))])

    @rule(query=st.sampled_from(WORDS), k=st.integers(1, 6))
    def search(self, query, k):
        fresh = Store(str(self.base / "fresh"))
        shutil.rmtree(fresh.location, ignore_errors=True)
        for store in (self.store, fresh):
            update(store, [self.docs], HashingEmbedder)
        assert contents(self.store) == contents(fresh)
        vector = HashingEmbedder().embed_queries([query])[0]
        for scope in (Scope(), Scope(paths=(str(self.docs / "sub"),))):
            assert_same(self.store.keyword_search(query, k, scope), fresh.keyword_search(query, k, scope))
            assert_same(self.store.vector_search(vector, k, scope), fresh.vector_search(vector, k, scope))

    def teardown(self):
        try:
            self.search(" ".join(WORDS), 20)
        finally:
            self.patches.undo()
            shutil.rmtree(self.base)


def assert_same(found, expected):
    assert [(each.source, each.id) for each in found] == [(each.source, each.id) for each in expected]
    assert [each.score for each in found] == pytest.approx([each.score for each in expected])


TestFolder = Folder.TestCase
TestFolder.settings = settings(
    max_examples=8,
    stateful_step_count=12,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
