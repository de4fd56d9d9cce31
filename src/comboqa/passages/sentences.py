"""Where sentences begin and end."""

import re

from comboqa.sources.typed_text import word_set

_CLOSERS = "\"'’”»)\\]"
_POSSIBLE_END = re.compile(
    r"(?=[.!?…؟।。！？\n])"  # only for speed: most characters fail this one test
    rf"(?:(?<![.!?…])(?P<stop>[.!?…؟।]++)[{_CLOSERS}]*+(?:\[\w{{1,3}}\])*+(?=\s)"
    rf"|[。！？]++[{_CLOSERS}」』）]*+"
    r"|(?P<line>\n))"
)
_NEXT_WORD = re.compile(r"\s*+[\"'‘“«(\[¿¡]*+(\w*+)(\.?)")
_WORD_OR_NOTHING = re.compile(r"[\w.]*")
_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.)*[^\W\d_]|Ph\.D|[BM]\.Sc")
_ITEM_NUMBER = re.compile(r"(?:^|\n) *\d{1,3}(?:\.\d{1,3})*\Z")
_LOOK_BACK = 24

_NEVER_LAST = word_set("mr mrs ms messrs dr prof rev hon fr mme mlle e.g i.e cf vs viz z.b bzw")
_BEFORE_NUMBER = word_set(
    "no nos nr fig figs vol vols p pp ch sec art para eq ref tab ca approx est ext tel stat pub op doc "
    "jan feb mar apr jun jul aug sep sept oct nov dec"
)
_SELDOM_LAST = word_set(
    "st mt ft jr sr gen col lt sgt capt maj adm gov sen rep pres inc ltd co corp bros dept univ ave rd blvd "
    "etc al ed eds"
)
# After an initial or "Inc.", a capital is usually a name; these words show that a sentence begins instead.
_OPENERS = word_set(
    "A An The This That These Those It Its He She They We You I His Her Their Our There In On At As For By "
    "From With But And If When While After Before However Since Each All Some Most Many What Who How Why"
)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The (start, end) of each sentence. Together they cover all of the text but the space between them."""
    ends = [match.end() for match in _POSSIBLE_END.finditer(text) if _ends_sentence(text, match)]
    spans = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if sentence := text[start:end].lstrip():
            first = end - len(sentence)
            spans.append((first, first + len(sentence.rstrip())))
    return spans


def _ends_sentence(text: str, match: re.Match[str]) -> bool:
    if not match["stop"] and not match["line"]:
        return True
    following = _NEXT_WORD.match(text[match.end() : match.end() + _LOOK_BACK])
    next_word, next_stop = following.groups() if following else ("", "")
    if next_word.islower() and not next_stop:
        return False
    if match["stop"] != ".":
        return True
    before = text[max(0, match.start() - _LOOK_BACK) : match.start()]
    # Matched backwards, since a search would try every start.
    last = _WORD_OR_NOTHING.match(before[::-1])
    word = last[0][::-1] if last else ""
    if word.lower() in _NEVER_LAST or (word[-1:].isdigit() and _ITEM_NUMBER.search(before)):
        return False
    if word.lower() in _BEFORE_NUMBER and next_word[:1].isdigit():
        return False
    if word.lower() in _SELDOM_LAST or _INITIALS.fullmatch(word):
        return next_word in _OPENERS and not (next_stop and len(next_word) == 1)
    return True
