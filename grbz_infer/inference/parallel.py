"""Working through rows a block at a time, on several threads."""

import os
from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")

_MOST_DEFAULT_THREADS = 8


def default_threads() -> int:
    """The cores that this process may use, which Slurm and taskset restrict."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, _MOST_DEFAULT_THREADS)


def map_blocks(
    function: Callable[[slice], T], rows: int, block_rows: int, threads: int | None
) -> Iterator[tuple[slice, T]]:
    """Each block of rows, in order, with the function's result for it."""
    blocks = [slice(start, start + block_rows) for start in range(0, rows, block_rows)]
    threads = min(threads or default_threads(), len(blocks))
    if threads <= 1:
        yield from zip(blocks, map(function, blocks), strict=True)
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        yield from zip(blocks, pool.map(function, blocks), strict=True)
    finally:
        pool.shutdown(cancel_futures=True)
