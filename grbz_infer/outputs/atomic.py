"""Files that appear whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from grbz_infer.errors import OutputError


def check_target(path: Path, overwrite: bool, inputs: Iterable[str] = ()) -> None:
    """Refuse, before any work is done, a path that cannot or must not be written."""
    if not path.exists():
        if not path.parent.is_dir():
            raise OutputError(f"cannot write {path}: there is no folder {path.parent}")
        return
    for source in inputs:
        with suppress(OSError):
            if os.path.samestat(os.fstat(0) if source == "-" else Path(source).stat(), path.stat()):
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
        with partial.open("xb") as file:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        check_target(path, overwrite)  # it may have appeared meanwhile
        partial.replace(target)
    except OSError as error:
        raise OutputError(
            f"cannot write {path}: {(error.strerror or str(error)).lower()}"
        ) from error
    finally:
        with suppress(OSError):
            partial.unlink()
