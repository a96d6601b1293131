"""Making standard output and standard error take any text."""

import codecs
import io
import os
import sys
from pathlib import Path

_ERROR_HANDLER = "grbz-infer"
# Escaped, our own signs and rich's would run into the digits beside them.
_IN_ASCII = str.maketrans({"±": "+/-", "…": "...", "°": "deg"})


def prepare_streams() -> None:
    """Stand in for a stream that the caller closed, and spell what a console cannot show."""
    codecs.register_error(_ERROR_HANDLER, _in_ascii)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115
        stream: io.TextIOWrapper = getattr(sys, name)
        stream.reconfigure(errors=_ERROR_HANDLER)


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_IN_ASCII)
    return text.encode("ascii", "backslashreplace").decode(), error.end


def printable(text: str) -> str:
    """Text without the control characters that a terminal would obey."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
