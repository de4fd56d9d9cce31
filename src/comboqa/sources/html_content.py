"""Which parts of a web page a person reads: not its scripts, menus, hidden parts or footnote markers."""

import re

from selectolax.lexbor import LexborNode

from comboqa.sources.typed_text import word_set

_UNREAD_TAGS = word_set(
    "annotation audio canvas datalist del dialog head iframe nav noframes noscript object rp rt s "
    "script select strike style svg template textarea title video"
)
_UNREAD_ROLES = word_set("doc-backlink doc-noteref doc-toc menu menubar navigation search")
_UNREAD_CLASSES = word_set(
    "headerlink hidden mw-cite-backlink mw-editsection navbox noprint printfooter screen-reader-text "
    "skip-link sortkey sr-only visually-hidden"
)
_HIDING_STYLE = re.compile(r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_SHOWN_IF_WIDE = re.compile(r"\b(sm|md|lg|xl):(block|flex|grid|inline|table)")
_FOLD_LABELS = word_set("dt h1 h2 h3 h4 h5 h6 th")
_MENU_NAME = re.compile(
    r"(?<![a-z])(nav(bar|igation)?|menu|breadcrumbs?|toc|sidebar|header|footer|aside|catlinks|pagination|"
    r"dropdown)(?![a-z])",
    re.IGNORECASE,
)
_MENU_TAGS = word_set("aside div footer header ol p section span ul")
_MENU_LINK_SHARE = 0.7


def is_unread(element: LexborNode) -> bool:
    tag, attributes = element.tag, element.attributes
    if tag in _UNREAD_TAGS or attributes.get("role") in _UNREAD_ROLES:
        return True
    # "until-found" folds a section away; it is still part of the text.
    if attributes.get("hidden", "until-found") != "until-found" or attributes.get("aria-hidden") == "true":
        return True
    classes = attributes.get("class") or ""
    has_hiding_class = not _UNREAD_CLASSES.isdisjoint(classes.split()) and not _SHOWN_IF_WIDE.search(classes)
    if has_hiding_class or _HIDING_STYLE.search(attributes.get("style") or ""):
        return True
    if tag == "button":
        # In a list of questions that fold, each question is a button inside a heading.
        return element.parent is None or element.parent.tag not in _FOLD_LABELS
    if tag == "sup":
        return element.css_first('a[href*="#"]') is not None
    if tag == "a" and (attributes.get("href") or "").startswith("#"):
        return _is_marker(element)
    # The name alone is no proof: a restaurant's "menu" and the address in a footer are content.
    is_named_menu = tag in _MENU_TAGS and _MENU_NAME.search(f"{tag} {classes} {attributes.get('id')}")
    return (
        bool(is_named_menu) and element.css_first("h1") is None and _link_share(element) >= _MENU_LINK_SHARE
    )


def _is_marker(link: LexborNode) -> bool:
    text = link.text(strip=True)
    superscript = link.css_first("sup")
    is_raised = superscript is not None and superscript.text(strip=True) == text
    return is_raised or re.fullmatch(r"\[\w{1,3}\]|[¶#↩↑^]\W?", text) is not None


def _link_share(element: LexborNode) -> float:
    linked = sum(len(link.text(strip=True)) for link in element.css("a[href]"))
    return linked / max(1, len(element.text(strip=True)))
