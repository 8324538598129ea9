"""The exceptions that callers are expected to handle."""


class InputError(ValueError):
    """The user's file or settings cannot be used. The message names the cause and the remedy."""


class CancelledError(Exception):
    """Training stopped because its `should_stop` callback said so."""
