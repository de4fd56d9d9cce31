"""How a unit is put to a reader. The wording belongs to the checkpoint."""

from dataclasses import dataclass, replace

from comboqa.read.question import analyse


@dataclass(frozen=True)
class Template:
    """A unit reads: opening, each half behind its prefix, closing."""

    opening: str
    generated_prefix: str
    retrieved_prefix: str
    closing: str
    passage_tokens: int = 400
    """The budget of each half. With one budget for both, a long first half would push the second out."""
    refusal: str = ""
    """The word with which the wording lets the reader decline, if it does."""


# One of the wordings that Flan-T5 was tuned on for SQuAD 2. How much it wants to decline is the best single
# sign that a passage holds no answer.
INSTRUCTION = Template(
    opening="",
    generated_prefix="",
    retrieved_prefix="",
    closing=(
        'Please answer a question about this article. If the question is unanswerable, say "unanswerable". '
        "{question}"
    ),
    refusal="unanswerable",
)
# Asked in the wording above, it often copies a phrase where "yes" or "no" is wanted.
_YES_OR_NO = replace(
    INSTRUCTION,
    closing=(
        "Based on the paragraph above, answer this question: {question} "
        "OPTIONS: - Yes - It's impossible to say - No"
    ),
    refusal="It's impossible to say",
)
PAPER = Template("question: {question}", "generated passage:", "retrieved passage:", "", passage_tokens=200)


def suited_to(question: str, template: Template) -> Template:
    return _YES_OR_NO if template == INSTRUCTION and analyse(question).form == "yes-no" else template
