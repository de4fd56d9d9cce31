"""Markdown, read by way of its HTML, so that embedded HTML and the rest follow the same rules."""

import re
from collections.abc import Iterator
from functools import cache
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from comboqa.sources import files, html
from comboqa.sources.blocks import Block
from comboqa.sources.html_lines import LINE_ATTRIBUTE, number_lines

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(?=[\w-]+ *[:=])(?P<fields>(?:.*\n)*?)\1[ \t]*(?:\n|\Z)")
_TITLE_FIELD = re.compile(r"""^title *[:=] *(["']?)(?![>|])(.+?)\1 *$""", re.IGNORECASE | re.MULTILINE)
_FOOTNOTE = re.compile(r"\[\^([^\s\[\]]+)\](:?)")
# Other angle brackets in a sentence, as in "List<String>" or "<your name>", are the author's words.
_INLINE_HTML = re.compile(
    r"<!--|</?(a|abbr|b|big|br|center|cite|code|del|details|div|em|font|i|img|ins|kbd|li|mark|ol|p|s|small|"
    r"span|strong|sub|summary|sup|table|td|th|tr|tt|u|ul)[\s/>]",
    re.IGNORECASE,
)


def read(path: Path) -> Iterator[Block]:
    text = _without_footnote_markers(files.read_text(path))
    title = fields = ""
    if front := _FRONT_MATTER.match(text):
        stated = _TITLE_FIELD.search(front["fields"])
        title = stated[2] if stated else ""
        line = text.count("\n", 0, front.start("fields")) + 1
        fields = _preformatted(_TITLE_FIELD.sub("", front["fields"]), line)
        text = "\n" * front[0].count("\n") + text[front.end() :]
    yield from html.blocks_of(fields + _rendered(text), title)


def _without_footnote_markers(text: str) -> str:
    defined = {label for label, colon in _FOOTNOTE.findall(text) if colon}

    def rewrite(note: re.Match[str]) -> str:
        if note[1] not in defined:
            return note[0]
        is_definition = note[2] and text[note.start() - 1 : note.start()] in ("", "\n")
        return "Note:" if is_definition else note[2]

    return _FOOTNOTE.sub(rewrite, text)


@cache
def _parser() -> MarkdownIt:
    # Past its own limit the parser drops text silently, so that limit lies beyond the one that refuses.
    parser = MarkdownIt("commonmark", {"maxNesting": files.MAX_NESTING + 2})
    # The first parse compiles its rules, which must be done before threads share it.
    parser.enable(["table", "strikethrough"]).parse("text")
    return parser


def _rendered(text: str) -> str:
    parser = _parser()
    tokens = parser.parse(text)
    for token in tokens:
        _prepare(token)
    return str(parser.renderer.render(tokens, parser.options, {}))


def _prepare(token: Token) -> None:
    """Give the token's element its line in the Markdown file."""
    files.check_nesting(token.level)
    for child in token.children or ():
        if child.type == "html_inline" and not _INLINE_HTML.match(child.content):
            child.type = "text"
    if token.map is None:
        return
    line = token.map[0] + 1
    if token.type == "html_block":
        token.content = number_lines(token.content, line)
    elif token.type in ("fence", "code_block"):
        token.content = _preformatted(token.content, line + (token.type == "fence"))
        token.type = "html_block"
    elif token.nesting == 1:
        token.attrSet(LINE_ATTRIBUTE, line)
        token.hidden = False


def _preformatted(text: str, line: int) -> str:
    # HTML drops a line break that directly follows <pre>, which would shift the count.
    return f"<pre {LINE_ATTRIBUTE}={line}><code>{escape(text)}</code></pre>"
