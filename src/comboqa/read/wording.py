"""Whether a candidate looks like an answer to this question, whatever supports it."""

import math
from collections.abc import Sequence

from comboqa.merge.aliases import keys, same_answer
from comboqa.read.fit import Features
from comboqa.read.question import analyse


def wording(text: str, question: str, proposals: Sequence[str]) -> Features:
    asked, own = analyse(question), keys(text)
    echoed = sum(key in keys(question) for key in own) / len(own)
    offers_choice, wants_clause = " or " in question, asked.form == "explanation"
    aliases = [other for other in proposals if same_answer(text, other)]
    longer = [other for other in aliases if len(keys(other)) > len(own)]
    full_names = [other for other in longer if _is_name(other) and len(keys(other)) <= 3]
    has_figure = any(character.isdigit() for character in text)
    return {
        "candidate": 1.0,
        "length": 0.0 if wants_clause else math.log(len(own)),
        "long": float(len(own) > 5 and not wants_clause),
        "echoes question": 0.0 if offers_choice else echoed,
        "is in question": float(echoed == 1 and not offers_choice),
        "is an offered choice": float(echoed == 1 and offers_choice),
        "wrong form": float(not asked.suits(text)),
        "lower case": float(text.islower() and not has_figure),
        "mixed case": float(not (text.islower() or _is_name(text) or has_figure)),
        "name": float(_is_name(text)),
        "surname alone": float(any(keys(name)[-1:] == own for name in full_names)),
        "one word for who": float(len(own) == 1 and keys(question)[:1] == ("who",)),
        "has a longer form": float(bool(longer)),
        "has a shorter form": float(any(len(keys(other)) < len(own) for other in aliases)),
        "several things": float((", " in text and not has_figure) or " and " in text),
        "yes or no": float(asked.form == "yes-no"),
        "explanation": float(wants_clause),
    }


def _is_name(text: str) -> bool:
    return all(word[0].isupper() for word in text.split())
