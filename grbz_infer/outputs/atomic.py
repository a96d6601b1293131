"""Files that appear whole or not at all."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from grbz_infer.errors import OutputError

_unfinished: dict[Path, Callable[[], object]] = {}
"""The files being written, and how to close each: Windows cannot remove an open file."""


def check_target(path: Path, overwrite: bool, inputs: Iterable[str] = ()) -> None:
    """Refuse, before any work is done, a path that cannot or must not be written."""
    try:
        existing = path.stat()
    except FileNotFoundError:
        if not path.parent.is_dir():
            raise OutputError(f"cannot write {path}: there is no folder {path.parent}") from None
        return
    except OSError as error:  # such as a loop of links, or a name that is too long
        raise _unwritable(path, error) from error
    for source in inputs:
        with suppress(OSError):
            if os.path.samestat(os.fstat(0) if source == "-" else Path(source).stat(), existing):
                raise OutputError(f"{path} is the input, which is never overwritten")
    if not path.is_file():
        raise OutputError(f"cannot write {path}: it is not a regular file")
    if not overwrite:
        raise OutputError(f"{path} already exists; add --overwrite to replace it")


@contextmanager
def atomic_write(path: Path, overwrite: bool = False) -> Iterator[IO[bytes]]:
    """A file that takes the path's place only if the block finishes."""
    check_target(path, overwrite)
    target = path.resolve()
    partial = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.part")
    try:
        _unfinished[partial] = lambda: None  # a signal may come as soon as the file exists
        partial.touch(exist_ok=False)  # astropy refuses a file that was opened with mode x
        with partial.open("wb") as file:
            _unfinished[partial] = file.raw.close
            if target.exists():
                partial.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        check_target(path, overwrite)  # it may have appeared meanwhile
        partial.replace(target)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        with suppress(OSError):
            partial.unlink()
        del _unfinished[partial]


def remove_unfinished() -> None:
    """Remove the files being written, for a process that is about to end without unwinding."""
    for partial, close in list(_unfinished.items()):
        with suppress(OSError):
            close()
        with suppress(OSError):
            partial.unlink()


def _unwritable(path: Path, error: OSError) -> OutputError:
    return OutputError(f"cannot write {path}: {(error.strerror or str(error)).lower()}")
