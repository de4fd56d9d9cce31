"""Failures that a user can act on. Each message says what was given, what was expected and what to do."""


class ComboQAError(Exception):
    """The work could not be done. The command line prints the message and exits with status 1."""


class UsageError(ComboQAError):
    """The call itself was wrong. The command line exits with status 2."""


class UnreadableFileError(ComboQAError):
    """One file cannot be read. The message is the cause alone; whoever catches it names the file."""


class DownloadError(ComboQAError):
    """A model is not on this machine, and cannot be fetched just now."""


class GenerationError(ComboQAError):
    """The language model gave no text this time. The question can still be answered from the sources."""
