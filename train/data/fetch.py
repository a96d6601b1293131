"""Downloading the public files."""

from collections.abc import Iterable
from http.client import HTTPException
from pathlib import Path
from urllib.request import Request, urlopen

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress

from grbz_infer.errors import GrbzError, InputError
from grbz_infer.outputs.atomic import atomic_write
from grbz_infer.readers.limits import check_size
from grbz_infer.version import __version__
from train.data.sources import Source, find

_BLOCK_BYTES = 1 << 16


def fetch(
    sources: Iterable[Source], folder: Path, *, refresh: bool = False, timeout: float = 60.0
) -> None:
    """Download what the folder lacks. One failure does not stop the other files."""
    failures = []
    console = Console(stderr=True, markup=False, highlight=False)
    with Progress("{task.description}", BarColumn(), DownloadColumn(), console=console) as progress:
        for source in sources:
            if not refresh and (present := find(source, folder)):
                console.print(f"{present.relative_to(folder)} is already there")
                continue
            if source.by_hand:
                console.print(f"{source.path} has no direct address: export it from {source.url}")
                continue
            try:
                _download(source, folder / source.path, timeout, progress)
            except (GrbzError, OSError) as error:
                failures.append(f"{source.path} ({error})")
    if failures:
        raise InputError(f"could not download {'; '.join(failures)}")


def _download(source: Source, path: Path, timeout: float, progress: Progress) -> None:
    request = Request(source.url, headers={"User-Agent": f"grbz-infer/{__version__}"})
    content = bytearray()
    try:
        with urlopen(request, timeout=timeout) as response:
            promised = int(response.headers.get("Content-Length") or 0) or None
            task = progress.add_task(source.path, total=promised)
            while block := response.read(_BLOCK_BYTES):
                content += block
                check_size(len(content))
                progress.update(task, completed=len(content))
    except (OSError, HTTPException) as error:
        raise InputError(f"{source.url}: {error}") from error
    if promised and len(content) != promised:
        raise InputError(f"the connection closed after {len(content)} of {promised} bytes")
    if source.expects not in content[:_BLOCK_BYTES]:
        raise InputError(f"{source.url} answered with something other than the file")
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path, overwrite=True) as file:
        file.write(content)
