"""The exceptions and the warning."""

from __future__ import annotations

from typing import Any


class WilksError(Exception):
    """The base of every error."""

    result: Any = None
    """What was computed all the same, as for a grid in which some points failed."""


class UsageError(WilksError, ValueError, TypeError):
    """A keyword is unknown, or its value is of the wrong type or makes no sense."""


class InputError(WilksError, ValueError):
    """A file, a histogram or the model that they make is at fault."""


class MissingFileError(InputError, FileNotFoundError):
    """A file is not there."""


class FitError(WilksError, RuntimeError):
    """A fit or a Markov chain did not converge, or some points of a grid failed."""


class EngineError(WilksError, RuntimeError):
    """The engine's process could not start or has ended. The next call starts another."""


class WilksWarning(UserWarning):
    """A note on a result. The result's ``notes`` hold it too."""
