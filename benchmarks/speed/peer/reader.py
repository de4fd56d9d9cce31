"""Haystack's extractive reader."""

from collections.abc import Callable

from haystack import Document
from haystack_integrations.components.readers.transformers import TransformersExtractiveReader

from ..worker import Work, serve


def load_reader() -> TransformersExtractiveReader:
    reader = TransformersExtractiveReader("deepset/roberta-base-squad2", max_batch_size=1)
    reader.warm_up()
    return reader


def best_guesser() -> Callable[[str, list[Document]], str]:
    reader = load_reader()

    def guess(question: str, documents: list[Document]) -> str:
        # SQuAD's questions end in a question mark, and NQ's lack it. ComboQA adds it too.
        asked = question.rstrip("?. ") + "?"
        # One call for all would pad each passage to the longest: the same answer in up to twice the time.
        replies = [reader.run(asked, [document], top_k=1, no_answer=False) for document in documents]
        spans = [span for reply in replies for span in reply["answers"]]
        return str(max(spans, key=lambda span: span.score).data) if spans else ""

    return guess


def load() -> Work:
    guess = best_guesser()
    return lambda job: [
        guess(task["question"], [Document(content=passage["text"]) for passage in task["ctxs"]])
        for task in job
    ]


if __name__ == "__main__":
    serve(load)
