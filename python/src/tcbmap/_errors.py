"""The failures that no built-in exception describes."""


class Error(ValueError):
    """The base of this package's own exceptions."""


class NotTcbError(Error):
    """The file is not a TCB table."""


class UnsupportedError(Error):
    """A format version, a column or a feature that this build does not have."""


class CorruptError(Error):
    """The file is damaged."""


class SealError(Error):
    """A key or a MAC is missing or wrong."""


class LimitError(Error):
    """The job would pass the memory limit, or a limit of the format."""


class SchemaError(Error):
    """A schema is malformed or contradicts the file."""


class StaleError(Error):
    """The file was overwritten under the table, or replaced after something was planned on it."""
