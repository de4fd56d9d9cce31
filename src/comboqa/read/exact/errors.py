"""The ways in which a question ends without a plan."""


class DeclinedError(Exception):
    """The question cannot be computed as asked. The message says why, for the person asking."""


class AmbiguousError(DeclinedError):
    """Every word is understood, but the question has two meanings. Reading its words otherwise is no cure."""


class NoCalculationError(Exception):
    """The question asks for one cell, which is the reader's job."""
