"""Errors whose message is written for the user."""

from importlib import import_module
from typing import Any


class GrbzError(Exception):
    """A failure that the user can act on. The command line prints it and exits with 2."""


class InputError(GrbzError, ValueError):
    """The input cannot be read, or could be read in more than one way."""


class UnknownBurstError(InputError, KeyError):
    """No burst has the name."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put it in quotes


class ModelError(GrbzError):
    """The model is unknown or damaged."""


class OutputError(GrbzError):
    """The output cannot be written."""


def import_extra(module: str, extra: str, purpose: str) -> Any:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise missing_extra(module, extra, purpose) from error


def missing_extra(module: str, extra: str, purpose: str) -> GrbzError:
    """The error that says how to install an optional dependency."""
    return GrbzError(
        f"{purpose} needs {module.partition('.')[0]}: "
        f'run pip install ".[{extra}]" in a clone of grbz-infer'
    )
