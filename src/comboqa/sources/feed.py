"""Text handed to a parser that wants UTF-8 bytes."""

from collections.abc import Iterable


class Feed:
    """Gives out at most one piece a read. When the pieces are lines, `pieces` is the parser's line."""

    def __init__(self, pieces: Iterable[str]) -> None:
        self.pieces = 0
        self._coming = iter(pieces)
        self._piece = b""
        self._given = 0

    def read(self, size: int) -> bytes:
        while self._given >= len(self._piece):
            piece = next(self._coming, None)
            if piece is None:
                return b""
            self._piece, self._given = piece.encode(), 0
            self.pieces += 1
        self._given += size
        return self._piece[self._given - size : self._given]
