"""Our own results read back: a table of any release and format, or a qp file."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats, Indices
from grbz_infer.errors import InputError
from grbz_infer.inference.gridded import EDGES, Gridded
from grbz_infer.readers.tables.cells import find_decimal_mark, to_numbers
from grbz_infer.readers.tables.places import read_places
from grbz_infer.readers.tables.table import RawColumn, RawTable

_QUANTILES = {"z_lo90": 0.05, "z_lo68": 0.16, "z_est": 0.5, "z_hi68": 0.84, "z_hi90": 0.95}
_BELOW, _ABOVE = {"p_z_lt_0p5": 0.5}, {"p_z_gt_2": 2.0, "p_z_gt_4": 4.0, "p_z_gt_6": 6.0}
_NEEDED = (*_QUANTILES, "status")
_WORDS = ("name", "status", "model", "evidence", "z_reported_kind")
_HEADERS = {*_QUANTILES, *_BELOW, *_ABOVE, *_WORDS, "z_measured", "z_reported", "xvals", "yvals"}
_BLOCK_ROWS = 1024


class Stored(NamedTuple):
    """The rows of result files. A column that an earlier release lacked is NaN or empty."""

    names: NDArray[np.str_]
    status: NDArray[np.str_]
    model: NDArray[np.str_]
    evidence: NDArray[np.str_]
    z_reported_kind: NDArray[np.str_]
    z_measured: Floats
    z_reported: Floats
    trigger_time: Floats
    points_z: Floats
    points_below: Floats
    """(rows, points): the probability below each of `points_z`."""
    gridded_rows: Indices
    grids: Gridded
    """The whole p(z) of the rows that came from a qp file."""


def _key(header: str) -> str:
    """FITS tools and spreadsheets change a header's case."""
    return header.strip().lower().replace(" ", "_")


def knows(header: str) -> bool:
    """Whether it is a column that results are read from."""
    return _key(header) in _HEADERS


def _by_key(table: RawTable) -> dict[str, RawColumn]:
    """Of two columns the first, as kept input columns come after ours."""
    return {_key(column.header): column for column in reversed(table.columns)}


def holds_results(file: Sequence[object]) -> bool:
    """Whether a file's tables are our results, whatever else they hold."""
    return any(
        isinstance(table, RawTable) and {"z_est", "status"} <= _by_key(table).keys()
        for table in file
    )


def _columns(table: RawTable) -> list[NDArray[Any]]:
    """The fields of `Stored`, up to the grids."""
    own = _by_key(table)
    if lacking := [header for header in _NEEDED if header not in own]:
        raise InputError(
            f"{table.source}: these results have lost {', '.join(lacking)}, which p(z) is rebuilt "
            "from; give the file as it was written"
        )
    mark, nothing = find_decimal_mark([own[each] for each in _QUANTILES]), np.zeros(table.rows)

    def numbers(header: str) -> Floats:
        if header not in own:
            return nothing + np.nan
        values, unreadable, _ = to_numbers(own[header].fetch(), mark)
        if unreadable is not None:
            raise InputError(
                f"{table.source}: row {unreadable.argmax() + 1:,} of {header} is no number"
            )
        return np.asarray(values, np.float64)

    words = [np.array(own[h].texts() if h in own else [""] * table.rows) for h in _WORDS]
    times = nothing + np.nan
    if "trigger_time" in own:
        times = read_places("trigger_time", own["trigger_time"].fetch(), words[0])
    points = [(numbers(header), nothing + level) for header, level in _QUANTILES.items()]
    points += [(nothing + z, numbers(header)) for header, z in _BELOW.items()]
    points += [(nothing + z, 1 - numbers(header)) for header, z in _ABOVE.items()]
    z, below = np.transpose(points, (1, 2, 0))
    quantiles, z_est = z[:, : len(_QUANTILES)], numbers("z_est")
    is_sound = ((quantiles >= 0) & (quantiles < np.inf)).all(axis=1)
    is_sound &= (np.diff(quantiles) >= 0).all(axis=1) & ~((below < 0) | (below > 1)).any(axis=1)
    if len(broken := np.flatnonzero((words[1] == "ok") & ~is_sound)):
        raise InputError(
            f"{table.source}: row {broken[0] + 1:,} has the status ok, but its percentiles and "
            "probabilities are missing or out of order"
        )
    z, below = np.where(np.isnan(below), z_est[:, None], z), np.nan_to_num(below, nan=0.5)
    return [*words, numbers("z_measured"), numbers("z_reported"), times, z, below]


def _masses(tables: Sequence[RawTable], rows: int) -> NDArray[np.float32]:
    """A qp file's densities on our grid; no rows for any other file. Its prior comes after them."""
    holding = {key: c for table in reversed(tables) for key, c in _by_key(table).items()}
    if not {"xvals", "yvals"} <= holding.keys():
        return np.zeros((0, len(EDGES) - 1), np.float32)
    z, densities = (np.asarray(holding[header].fetch()) for header in ("xvals", "yvals"))
    is_whole = densities.shape == (rows, z.shape[-1]) and (densities >= 0).all()
    if not (is_whole and densities.any(axis=1).all()):
        raise InputError(f"{tables[0].source}: it does not hold one p(z) for each of its bursts")
    # Each density holds from halfway to the point before it to halfway to the next.
    edges = np.concatenate([z[0, :1], (z[0, 1:] + z[0, :-1]) / 2, z[0, -1:]])
    overlaps = np.diff(np.expm1(EDGES).clip(edges[:-1, None], edges[1:, None])).astype(np.float32)
    blocks = np.array_split(densities, 1 + rows // _BLOCK_ROWS)
    return np.vstack([block.astype(np.float32) @ overlaps for block in blocks])


def read_results(files: Sequence[Sequence[object]]) -> Stored:
    """From the tables of each file, as `open_catalog` gives them."""
    parts, masses, gridded_rows, count = [], [], [], 0
    for file in files:
        if not holds_results(file):
            raise InputError(
                "these are not all results of grbz-infer, with the columns z_est and status; "
                "score any catalogue first"
            )
        tables = [table for table in file if isinstance(table, RawTable)]
        for table in (table for table in tables if holds_results([table])):
            parts.append(_columns(table))
            masses.append(_masses(tables, table.rows))
            gridded_rows.append(count + np.arange(len(masses[-1])))
            count += table.rows
    columns: list[Any] = [np.concatenate(each) for each in zip(*parts, strict=True)]
    return Stored(*columns, np.concatenate(gridded_rows), Gridded(np.vstack(masses)))  # type: ignore[call-arg]
