"""A table row in words, as the reader is shown it."""

from collections.abc import Sequence

Fields = Sequence[tuple[str, str]]


def row_text(fields: Fields) -> str:
    """`Revenue, Cargo; 2018: 1,237; 2017: 1,114`. Cells without a header, such as a row's name, stand alone.

    Whole sentences ("The 2018 is ...") are longer, and the reader does no better on them.
    """
    pieces: list[str] = []
    follows_name = False
    for label, text in fields:
        if label:
            pieces.append(f"{label}: {text}")
        elif follows_name:
            pieces[-1] += f", {text.rstrip(':')}"
        else:
            pieces.append(text.rstrip(":"))
        follows_name = not label
    return "; ".join(pieces)
