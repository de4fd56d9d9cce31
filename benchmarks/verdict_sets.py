"""The questions that the verdict is fitted and measured on, and the folders that they are asked over."""

import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from comboqa.batch import parse_question
from comboqa.records import Passage, Question
from comboqa.retrieve.bridges import names

WRITTEN = Path(__file__).with_name("questions")
MERGE_SETS = ("nq", "triviaqa", "webq", "popqa")
SILENCE_SETS = ("wikipedia", "documents", "organisation")

Record = dict[str, Any]


@dataclass(frozen=True)
class Item:
    set: str
    question: Question
    answers: tuple[str, ...]
    """Empty if the sources do not hold the answer."""
    case: str = "covered"
    group: str = ""
    """Items of one group fall in one fold. By default, those with the same question do."""
    folder: Path | None = None
    """What is indexed for the question."""
    within: Path | None = None
    """The part of the folder that it is asked over, if not all."""
    source: str = ""
    """The file that states the answer."""


def lines(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def given(data: Path, name: str) -> Iterator[Item]:
    """Questions that come with their retrieved and generated passages."""
    for record in lines(data / f"merge/{name}.jsonl"):
        yield Item(name, parse_question(record), tuple(record["answers"]))


def with_embedded_model(data: Path, count: int) -> Iterator[Item]:
    """The first questions of each set, with the generated passages left to the default model."""
    for four in zip(*(islice(given(data, name), count) for name in MERGE_SETS), strict=True):
        for item in four:
            yield replace(item, set="embedded", question=replace(item.question, generated=None))


def written(name: str, folder: Path) -> Iterator[Item]:
    for each in lines(WRITTEN / f"{name}.jsonl"):
        asked = (Question(each["question"]), tuple(each["answers"]), each["case"])
        yield Item(name, *asked, each["topic"], folder, source=each.get("source", ""))


def tables(data: Path) -> Iterator[Item]:
    """The half of AIT-QA that table retrieval was tuned on. The other half stays unseen."""
    records, folder = lines(data / "tables/aitqa.jsonl"), data / "tables/aitqa"
    tuning = sorted({each["source"] for each in records})[::2]
    for each in records:
        if (name := each["source"]) in tuning:
            question, answers = Question(each["question"]), tuple(each["answers"])
            yield Item("aitqa", question, answers, group=name, folder=folder, within=folder / name)


def facts(data: Path) -> Iterator[Item]:
    """Likewise, the WebQSP questions that fact retrieval was tuned on."""
    for each in lines(data / "webqsp.jsonl")[:400:2]:
        graph = data / "graph/freebase.triples.tsv"
        yield Item("webqsp", Question(each["question"]), tuple(each["answers"]), folder=graph)


def hotpot_corpus(data: Path, split: str, work: Path) -> tuple[list[Record], Path]:
    """The questions, and a corpus of all their paragraphs."""
    records = json.loads((data / f"hotpotqa/{split}.json").read_bytes())
    texts = {title: "".join(sentences) for each in records for title, sentences in each["context"]}
    entries = ({"_id": title, "title": title, "text": text} for title, text in texts.items())
    return records, _write(work / f"hotpot-{split}.jsonl", "".join(f"{json.dumps(e)}\n" for e in entries))


def two_hops(data: Path, work: Path) -> Iterator[Item]:
    records, corpus = hotpot_corpus(data, "train", work)
    for each in records[140:]:
        yield Item("hotpotqa", Question(each["question"]), (each["answer"],), folder=corpus)


def wikipedia(data: Path, work: Path) -> Iterator[Item]:
    """A folder of NQ's gold passages and HotpotQA's distractors. Every third file has no title."""
    chance, folder = random.Random(0), work / "wikipedia"
    records = list({_gold(each).title: each for each in lines(data / "open/nq-train.jsonl")}.values())
    chance.shuffle(records)
    inside, outside = records[:700], records[700:]
    hotpot = json.loads((data / "hotpotqa/train.json").read_bytes())[:70]
    supporting = {title for each in hotpot for title, _ in each["supporting_facts"]}
    passages = [_gold(each) for each in inside] + [
        Passage("".join(sentences), title)
        for each in hotpot
        for title, sentences in each["context"]
        if title not in supporting
    ]
    for number, passage in enumerate(passages):
        heading = f"# {passage.title}\n\n" if number % 3 else ""
        _write(folder / f"{number}.md", f"{heading}{passage.text}\n")

    def item(question: str, case: str, group: str, answers: tuple[str, ...] = ()) -> Item:
        return Item("wikipedia", Question(question), answers, case, group, folder)

    for number, each in enumerate(inside[:260]):
        covered = item(each["question"], "covered", _gold(each).title, tuple(each["answers"]))
        # As in NQ-open. A longer label is a whole clause, which a right short answer does not match.
        if min(len(answer.split()) for answer in covered.answers) <= 5:
            yield replace(covered, source=f"{number}.md")
    for each in outside[:100]:
        yield item(each["question"], "off-topic", _gold(each).title)
    for each in hotpot:
        # Its distractors are on the subject. Where one of them holds the answer, it may be covered after all.
        rest = " ".join("".join(text) for title, text in each["context"] if title not in supporting)
        if each["answer"].lower() not in rest.lower():
            yield item(each["question"], "near-miss", each["_id"])
    strangers = [name for each in outside[100:1000] for name in _names_asked(each)]
    altered = [(each, _near_miss(each, strangers, chance)) for each in inside[260:]]
    for each, question in [pair for pair in altered if pair[1]][:110]:
        yield item(question, "near-miss", _gold(each).title)


def _near_miss(record: Record, strangers: list[str], chance: random.Random) -> str:
    """The question with another year or name, which its passage does not mention; or nothing."""
    question, gold = record["question"], _gold(record)
    text = f"{gold.title} {gold.text}".lower()
    if year := re.search(r"\b(19|20)\d\d\b", question):
        old, options = year[0], [str(int(year[0]) + step) for step in (-7, -3, -2, -1, 1, 2)]
    elif len(asked := _names_asked(record)) > 1 or (asked and chance.random() < 0.3):
        old = chance.choice(asked)
        options = [name for name in strangers if len(name.split()) == len(old.split())]
    else:
        return ""
    options = [each for each in options if not any(word in text for word in each.split())]
    return question.replace(old, chance.choice(options)) if options else ""


def _names_asked(record: Record) -> list[str]:
    """The names that the question shares with its passage, where they never stand in lower case."""
    text = _gold(record).text
    written_names = sorted({name.lower() for name in names(Passage(text)).values()})
    return [name for name in written_names if f" {name} " in f"{record['question']} " and name not in text]


def _gold(record: Record) -> Passage:
    context = record["positive_ctxs"][0]
    return Passage(context["text"], context["title"])


def _write(path: Path, text: str) -> Path:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return path
