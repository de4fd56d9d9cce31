"""ComboQA as a side."""

from typing import Any

from comboqa import ComboQA
from comboqa.batch import parse_question
from comboqa.records import Scope
from comboqa.retrieve.hybrid import DenseRetriever

from .worker import Job, Work, serve


def load(index: str, **choices: Any) -> Work:
    qa = ComboQA(index)

    def work(job: Job) -> list[Any]:
        if "file" in job[0]:
            return [qa.index(task["file"]).passages for task in job]
        if "query" in job[0]:
            search = DenseRetriever(qa.stages.store(), qa.stages.embedder()).search
            return [[found.id for found in search(task["query"], 10, Scope())] for task in job]
        # `ask` and `ask --batch` both come down to this call.
        answers = list(qa.ask_many(map(parse_question, job), **choices | job[0].get("choices", {})))
        if failed := [answer for answer in answers if answer.generation == "failed"]:
            raise RuntimeError(failed[0].notes)
        return [answer.best_guess for answer in answers]

    return work


if __name__ == "__main__":
    serve(load)
