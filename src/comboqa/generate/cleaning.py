"""From what a model wrote to a passage, or to nothing."""

import re

from comboqa.generate.model import Completion

_REASONING_END = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_REASONING_START = re.compile(r"<think(?:ing)?>", re.IGNORECASE)
_LABEL = re.compile(r"\A\W*(?:passage|answer)\W*:[\s*]*", re.IGNORECASE)
# Not after an initial, a list's number or a common title, whose full stop ends no sentence.
_SENTENCE_END = re.compile(
    r"""(?: (?<!\b[A-Z]) (?<!\b(?:Mr|Ms|Dr|St|Mt|Jr|Sr|No|vs)) (?<!\bMrs) (?<!\.[a-z]) (?<!^\d) \. | [!?] )
        ["'”’)\]]* (?=\s|\Z) | [。！？]""",
    re.VERBOSE | re.MULTILINE,
)
_APOLOGY = r"(?:(?:I'm|I\ am)\ (?:\w+\ )?(?:sorry|afraid)|sorry|I\ apologi[sz]e|unfortunately)\b"
_REFUSAL = re.compile(
    rf"""\W* (?:{_APOLOGY} (?:\ for\ [\w\ ]+)? [,.!]?\ ?(?:but\ )? )? (?:as\ an?\ [\w\ -]+,\ )?
    (?: I\ (?:really\ |currently\ )?(?:don't|do\ not)\ (?:know|have\ (?:[\w,-]+\ ){{0,4}}
            (?:information|access|data|knowledge|context|details?|ability|answer|records?))
      | I\ (?:can't|cannot|can\ not|couldn't|could\ not|won't|will\ not)\ (?:be\ able|answer|assist|provide
            |find|comply|say|tell|determine|access|verify|share|give|do\ that|help\ (?:with|you))
      | (?:I'm|I\ am)\ (?:not\ (?:sure|certain|able|aware|familiar)|unable)
      | I\ have\ no\ (?:idea|information|knowledge|access|way)
      | (?:could|can)\ you\ (?:please\ )?(?:clarify|specify|provide)
      | please\ (?:clarify|specify|provide)
      | there\ is\ (?:no|not\ enough)\ (?:\w+\ ){{0,2}}information
      | (?:unknown|no\ idea|n/a|{_APOLOGY})\W*\Z
    )""",
    re.VERBOSE | re.IGNORECASE,
)


def without_reasoning(text: str) -> str:
    """Some templates write the opening tag themselves, and a reply that was cut short has no closing one."""
    return _REASONING_START.split(_REASONING_END.split(text)[-1])[0].strip()


def is_refusal(text: str) -> bool:
    found = _REFUSAL.match(text.replace("’", "'"))
    # In title case it is a name, as in "I Don't Know Why was recorded by ...".
    return found is not None and not re.search(r"\bI(?:'m)? [A-Z][a-z]", found[0])


def as_passage(completion: Completion) -> str | None:
    text = _LABEL.sub("", without_reasoning(completion.text))
    # A model that was shown examples may go on to invent the next one.
    text, next_example, _ = text.partition("\nQuery:")
    if completion.truncated and not next_example:
        text = _whole_sentences(text)
    text = " ".join(text.split())
    return text if any(map(str.isalnum, text)) and not is_refusal(text) else None


def _whole_sentences(text: str) -> str:
    # A cut that falls after "3." may have fallen inside "3.5".
    ends = [end.end() for end in _SENTENCE_END.finditer(re.sub(r"(?<=\d)\.\Z", "", text))]
    return text[: ends[-1]] if ends else text
