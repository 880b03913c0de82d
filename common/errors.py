"""The exceptions for errors that the user can correct."""


class InputError(Exception):
    """Invalid input or a corrupt stored file. The message is one line, written for the user."""


class ModelServerError(InputError):
    """A model server is unusable. Other methods would fail too, so a command stops at the first."""


class InconsistentReplyError(ModelServerError):
    """A model server gave two different answers to the same request."""
