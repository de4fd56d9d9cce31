"""A file to its passages: the one call that the index makes."""

import errno
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import cast
from unicodedata import combining, normalize

from comboqa.errors import UnreadableFileError
from comboqa.passages.facts import fact_passage
from comboqa.passages.sentences import sentence_spans
from comboqa.passages.tables import Layout, table_passages
from comboqa.passages.text import prose_passages, word_count
from comboqa.records import Passage
from comboqa.sources import files, formats
from comboqa.sources.blocks import Block, Entry, Prose, Title
from comboqa.sources.grid import Grid
from comboqa.sources.typed_text import tidy, word_set

_QUOTED_CAUSE_LENGTH = 120
_CAPTION_WORDS = 25
_TABLE_NUMBER = re.compile(r"(?i:table|exhibit|schedule) [\dA-Z]+\b")
_TELLING_WORD = re.compile(r"\b(?:[^\W\d]{3,}|(?:19|20)\d\d)\b")
_USUAL_NAMES = word_set("and copy default doc document file for index main page readme the untitled")


def passages_of(path: Path, *, layout: Layout = "rows") -> Iterator[Passage]:
    """Stream the passages of one file.

    Raises `UnreadableFileError`, perhaps after some passages, which the caller should then discard.
    """
    try:
        yield from _passages(_with_captions(formats.read(path)), path, layout)
    except UnreadableFileError:
        raise
    except Exception as error:
        # Each parser has exceptions of its own for a damaged file, and none lists them all.
        raise UnreadableFileError(_cause(error, path)) from error


def _passages(blocks: Iterable[Block], path: Path, layout: Layout) -> Iterator[Passage]:
    source = str(path)
    title = name = _readable(files.stem(path))
    for is_prose, run in groupby(blocks, key=lambda block: isinstance(block, Prose)):
        if is_prose:
            yield from (_under(title, each) for each in prose_passages(cast(Iterable[Prose], run), source))
            continue
        for block in run:
            if isinstance(block, Title):
                title = f"{name} > {block.text}" if _says_more(name, block.text) else block.text
            elif isinstance(block, Entry):
                yield Passage(block.text, block.title, source, str(block.place), id=block.id)
            elif isinstance(block, Grid):
                yield from (_under(title, each) for each in table_passages(block, source, layout=layout))
            elif not isinstance(block, Prose):
                yield fact_passage(block, source)


def _with_captions(blocks: Iterable[Block]) -> Iterator[Block]:
    """A table without a caption takes the line that announces it, which says what its cells are about."""
    previous: Block | None = None
    for block in blocks:
        if isinstance(block, Grid) and not block.caption and isinstance(previous, Prose):
            yield replace(
                block, caption=_announcement(previous) if previous.headings == block.headings else ""
            )
        else:
            yield block
        previous = block


def _announcement(paragraph: Prose) -> str:
    spans = sentence_spans(paragraph.text)
    if paragraph.is_list or not spans:
        return ""
    is_numbered = _TABLE_NUMBER.match(paragraph.text) is not None
    text = paragraph.text if is_numbered else paragraph.text[spans[-1][0] :]
    announces = is_numbered or not text.endswith((".", "!", "?", "。"))
    return " ".join(text.split()).rstrip(":：") if announces and word_count(text) <= _CAPTION_WORDS else ""


def _under(title: str, passage: Passage) -> Passage:
    """Put the document's title at the head of the passage's, and say no heading twice."""
    path: dict[str, str] = {}
    for heading in filter(None, f"{title} > {passage.title}".split(" > ")):
        path.setdefault(heading.casefold(), heading)
    return replace(passage, title=" > ".join(path.values()))


def _readable(stem: str) -> str:
    """`site_safety-plan` reads "site safety plan"; a date keeps its hyphens."""
    return tidy(re.sub(r"_|(?<!\d)-|-(?!\d)", " ", stem))


def _says_more(name: str, title: str) -> bool:
    """Files made from one template share a title, and only their names say whose they are or which year's."""
    spelled = _without_accents(title)
    telling = set(_TELLING_WORD.findall(_without_accents(name))) - _USUAL_NAMES
    return any(word not in spelled for word in telling)


def _without_accents(text: str) -> str:
    return "".join(letter for letter in normalize("NFKD", text.casefold()) if not combining(letter))


def _cause(error: Exception, path: Path) -> str:
    if isinstance(error, OSError) and error.errno in errno.errorcode:
        return files.cannot_open(error)
    if isinstance(error, UnicodeError):
        return "it mixes text encodings or holds binary data; save it as UTF-8"
    if isinstance(error, RecursionError):
        return "it is nested too deeply to read; save it in a flatter form"
    if isinstance(error, MemoryError):
        return "it does not fit in memory; split it into smaller files"
    found = formats.format_of(path)
    detail = " ".join(str(error).split())[:_QUOTED_CAUSE_LENGTH] or type(error).__name__
    return (
        f"it is damaged, or is not the {found.name if found else 'kind of'} file that its name says "
        f"({detail}); save it again from the program that made it"
    )
