"""A table row in words, as the reader is shown it."""

from collections.abc import Sequence

Fields = Sequence[tuple[str, str]]


def row_text(fields: Fields) -> str:
    """Each cell after its header. A cell without a header, such as the row's name, stands alone."""
    return "; ".join([f"{label}: {text}" if label else text for label, text in fields])
