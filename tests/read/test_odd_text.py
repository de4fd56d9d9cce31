import random

from comboqa.models.kinds import Extraction
from comboqa.read.conclusion import conclude
from comboqa.read.evidence import Evidence
from comboqa.read.verdict import Verdict
from comboqa.records import Part, Passage, Reading
from comboqa.retrieve.chains import chain, links

PIECES = [
    *(
        "\u0301",
        "ﾞ",
        "½",
        "²",
        "ǅ",
        "数据",
        "Ada",
        "A",
        "the",
        "'s",
        "of",
        "or",
        "Is",
        "Why",
        "who",
        "yes",
        "No",
    ),
    *("2019-03-04", "-5", "1,200", "$", "(", ".", '"', "\n", "U.S.", ""),
]


def test_no_text_breaks_the_verdict():
    chance, verdict = random.Random(0), Verdict.load()

    def text(most=6):
        return " ".join(chance.choices(PIECES, k=chance.randint(1, most)))

    def passage():
        fields = ((text(2), text(2)), (text(2), text(2)))
        row = " ".join(cell for field in fields for cell in field)
        kind = chance.choice(["text", "table", "fact"])
        parts = () if kind == "text" else (Part(row, "line 1", fields),)
        return Passage(row, text(2), text(1), kind=kind, parts=parts, score=chance.uniform(-9, 9))

    def reading():
        return Reading(text(2), chance.random(), chance.random())

    for _ in range(1000):
        question, found = f"{text()} Ada", (passage(), passage(), chain(passage(), passage()))
        spans = tuple(Extraction(((text(2), 0.5),), 1.0) for _ in found)
        readings = tuple(reading() for _ in found)
        evidence = Evidence(question, found, readings, spans, reading(), (text(),), (reading(),), reading())
        list(links(question, found[:2], lambda query, k: []))
        answer, _ = conclude(evidence, verdict, allow_model=False)
        assert 0 <= answer.confidence <= 1
        assert answer.answer is None or answer.citations
