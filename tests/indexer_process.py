"""What the child processes of the index's fault tests run."""

from hashing_embedder import HashingEmbedder
from index_contents import corpus, write

from comboqa.index import embed, ingest, upkeep
from comboqa.index.store import Store
from comboqa.index.sync import update


def write_edition(folder, edition):
    text = corpus(f"edition {edition} item {number}" for number in range(25 + edition % 2))
    write(folder, {f"{number}.jsonl": text for number in range(4)})


def index_in_small_steps(started, location, folder, as_if_large=False):
    """Each file is written in pieces and committed alone, so that a fault can fall between any two steps."""
    ingest._ROWS_IN_MEMORY, ingest._SECONDS_PER_COMMIT, embed._ROWS_PER_COMMIT = 10, 0, 60
    if as_if_large:
        upkeep.FILTER_INDEXES_FROM, upkeep.VECTOR_INDEX_FROM = 1, 30
    started.set()
    update(Store(location), [folder], HashingEmbedder)


def index_editions(started, location, folder, last):
    for edition in range(1, last + 1):
        write_edition(folder, edition)
        index_in_small_steps(started, location, folder)
