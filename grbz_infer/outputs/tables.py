"""Choosing a writer by a file's extension."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, Any

from grbz_infer.bursts.columns import Column
from grbz_infer.errors import OutputError, import_extra
from grbz_infer.outputs.text import Progress, write_csv, write_ecsv, write_jsonl

Writer = Callable[[IO[bytes], Sequence[Column], dict[str, Any], Progress], None]


def writer_for(path: Path) -> Writer:
    """The writer of the format that a path's extension names."""
    match path.suffix.lower():
        case ".fits" | ".fit" | ".fts":
            from grbz_infer.outputs.fits import write_fits

            return write_fits
        case ".csv":
            return write_csv
        case ".ecsv":
            return write_ecsv
        case ".jsonl" | ".ndjson":
            return write_jsonl
        case ".vot" | ".votable" | ".xml":
            from grbz_infer.outputs.votable import write_votable

            return write_votable
        case ".parquet" | ".parq" | ".pq":
            import_extra("pyarrow.parquet", "parquet", "Parquet")
            from grbz_infer.outputs.parquet import write_parquet

            return write_parquet
    raise OutputError(
        f"cannot tell a format from the name {path}; "
        "end it in .fits, .ecsv, .csv, .vot, .parquet or .jsonl"
    )
