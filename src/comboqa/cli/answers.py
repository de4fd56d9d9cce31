"""Answers and passages, laid out for a person."""

from collections.abc import Sequence
from textwrap import shorten

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from comboqa.cli.terminal import printable
from comboqa.merge.aliases import occurrences, words
from comboqa.read.question import analyse
from comboqa.records import Answer, Citation, Conflict, Explanation, Passage, shown_path, unchained

_BASES = {
    "both": "from your sources, and the model agrees",
    "sources": "from your sources",
    "model": "from the model alone: not in your sources",
}
_RELATION_STYLES = {"compatible": "green", "conflicting": "red", "non-evidential": "dim"}
_GLIMPSE = 140
_WORTH_SHOWING = 0.3


def show_answer(out: Console, answer: Answer) -> None:
    disputed = any(conflict.origin == "sources" for conflict in answer.conflicts)
    if answer.answer is not None:
        out.print(Text(printable(answer.answer), "bold yellow" if answer.basis == "model" else "bold green"))
        out.print(f"{min(answer.confidence, 0.99):.0%} sure, {_BASES[answer.basis]}", style="dim")
    else:
        out.print("Your sources disagree." if disputed else "Not in your sources.", style="bold yellow")
    for citation in answer.citations:
        heading = Text.assemble(f"Step {citation.hop}: " if citation.hop else "", (_place(citation), "cyan"))
        _quote(out, heading, _marked(citation.quote, answer.best_guess, "bold green"))
    for conflict in answer.conflicts if answer.citations else ():
        who = "The model" if conflict.origin == "model" else _place(conflict)
        heading = Text.assemble(("Conflict: ", "bold red"), f"{who} says {printable(conflict.claim)}")
        _quote(out, heading, _marked(conflict.quote, conflict.claim, "bold red"))
    if not answer.citations and answer.nearest:
        _show_nearest(out, answer)
    for note in answer.notes:
        out.print(f"\n{printable(note)}", style="yellow")
    if answer.explanation:
        _show_explanation(out, answer.explanation)


def show_passages(out: Console, query: str, passages: Sequence[Passage]) -> None:
    if not passages:
        out.print("No passages found.", style="yellow")
    terms = analyse(query).terms
    for rank, passage in enumerate(passages, 1):
        text = Text(printable(passage.text))
        for word in words(passage.text):
            if word.key in terms:
                text.stylize("bold", word.start, word.end)
        detail = printable(f"  {passage.score:.1f}  {passage.title}")
        _quote(out, Text.assemble(f"{rank}. ", (_place(passage), "cyan"), (detail, "dim")), text)


def _show_nearest(out: Console, answer: Answer) -> None:
    """A guess that has a fair chance is shown with the passage that holds it, for the person to judge."""
    guess = answer.best_guess if answer.answer is None and answer.confidence >= _WORTH_SHOWING else ""
    for passage in answer.nearest if guess else ():
        if found := list(occurrences(guess, passage.text)):
            start, end = max(found[0][0] - _GLIMPSE // 2, 0), found[0][1] + _GLIMPSE // 2
            around = "… " * (start > 0) + passage.text[start:end] + " …" * (end < len(passage.text))
            heading = printable(f"Best guess, only {answer.confidence:.0%} sure: {guess}")
            quote = _marked(" ".join(around.split()), guess, "yellow")
            _quote(out, Text(f"{heading}\n{_place(passage)}", "dim"), quote)
            return
    nearest = answer.nearest[0]
    _quote(out, Text(f"Nearest: {_place(nearest)}", "dim"), Text(_glimpse(nearest.text), "dim"))


def _show_explanation(out: Console, explanation: Explanation) -> None:
    """The passages of both sides, numbered, then the pairs by those numbers."""
    passages = Table.grid(padding=(0, 2))
    for number, text in enumerate(explanation.generated, 1):
        passages.add_row(Text(f"G{number}", "bold"), Text(_glimpse(text)))
    for number, passage in enumerate(explanation.retrieved, 1):
        places = " → ".join(map(_place, unchained([passage])))
        passages.add_row(
            Text(f"R{number}", "bold"), Text.assemble((places, "cyan"), " ", _glimpse(passage.text))
        )
    _quote(out, Text("Generated (G) and retrieved (R) passages", "bold"), passages)

    pairs = Table("Pair", "Evidentiality", "Consistency", "", box=None, pad_edge=False, header_style="dim")
    for pair in explanation.pairs:
        consistency = explanation.consistency[pair.generated][pair.retrieved]
        pairs.add_row(
            f"G{pair.generated + 1} + R{pair.retrieved + 1}",
            f"{explanation.evidentiality[pair.retrieved]:.2f}",
            "" if pair.relation == "non-evidential" else f"{consistency:.2f}",
            Text(pair.relation, _RELATION_STYLES[pair.relation]),
        )
    none = Text("None: nothing was generated, or nothing retrieved.")
    _quote(out, Text("Pairs, most compatible first", "bold"), pairs if explanation.pairs else none)

    likeliest = list(explanation.candidates.items())[:5]
    candidates = "; ".join(f"{text} ({chance:.0%})" for text, chance in likeliest)
    _quote(out, Text("Candidates", "bold"), Text(printable(candidates or "None.")))


def _quote(out: Console, heading: RenderableType, body: RenderableType) -> None:
    out.print()
    out.print(heading)
    out.print(Padding(body, (0, 0, 0, 2), expand=False))


def _marked(quote: str, answer: str, style: str) -> Text:
    text = Text(printable(quote))
    for start, end in occurrences(answer, quote):
        text.stylize(f"{style} underline", start, end)
    return text


def _place(cited: Citation | Conflict | Passage) -> str:
    return printable(", ".join(dict.fromkeys(filter(None, [shown_path(cited.source), cited.location]))))


def _glimpse(text: str) -> str:
    return printable(shorten(text, _GLIMPSE, placeholder=" …"))
