"""Reading a table's columns as fields, with their units, and noting which were used."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.bursts.checks import unreadable
from grbz_infer.bursts.fields import LIMITS
from grbz_infer.bursts.measurements import Fault
from grbz_infer.errors import InputError
from grbz_infer.physics.elementwise import Floats, Mask
from grbz_infer.readers.limits import MAX_NAME_LENGTH
from grbz_infer.readers.tables.cells import (
    find_decimal_mark,
    means_unknown,
    redshift_limits,
    to_numbers,
)
from grbz_infer.readers.tables.headers import parse_header
from grbz_infer.readers.tables.places import read_places
from grbz_infer.readers.tables.plausibility import check_plausible
from grbz_infer.readers.tables.table import RawColumn, RawTable
from grbz_infer.readers.tables.units import unit_factor

_UNIT_LIKE = re.compile(
    r"\d|/|sec|erg|[kmg]ev|log|^(?:m?s|min|h|hours?|d|days?|ev)$", re.IGNORECASE
)


class Reading:
    """The state of turning one table into bursts."""

    def __init__(self, table: RawTable, numeric_columns: Iterable[RawColumn]) -> None:
        self.table = table
        self.faults: list[tuple[Mask, Fault]] = list(table.faults)
        self.used: dict[str, list[str]] = {}
        self.implied: dict[str, Floats] = {}
        """Errors and limits that were written in the cells of other fields."""
        self._decimal_mark = find_decimal_mark(list(numeric_columns))

    def numbers(
        self, column: RawColumn, field: str, *, chosen: bool = False, is_fit: bool = False
    ) -> NDArray[Any]:
        """A column in the field's unit.

        `chosen` says that the user named the column, so words in its brackets need not be a unit.
        `is_fit` says that it is a publisher's fit, which may have failed and hold anything.
        """
        cells = column.fetch()
        values, bad, errors = to_numbers(cells, self._decimal_mark)
        if bad is not None and field == "redshift":  # a limit or a guess is no measured redshift
            texts = column.texts()
            self.imply_limits({int(row): texts[row] for row in np.flatnonzero(bad)})
        elif bad is not None:
            if np.isnan(values).all() and not field.endswith("_err"):
                example = column.texts()[int(bad.argmax())][:40]
                raise InputError(f"column {column.header!r} holds no numbers, but {example!r}")
            self.faults.append((bad, unreadable(field)))
        factor = self._unit_factor(column, field, chosen)
        if factor not in (None, 1.0):
            values = values.astype(np.float64) * factor
        if errors is not None:
            self.implied[f"{field}_err"] = errors * (factor or 1.0)
        if field == "redshift" or field in LIMITS:
            values[means_unknown(field, values)] = np.nan
        if not is_fit:
            check_plausible(field, column.header, values, has_unit=factor is not None)
        self.note(field, column)
        return values

    def imply_limits(self, cells: Mapping[int, str]) -> None:
        """Take the limits that some rows' redshift cells state."""
        for row, text in cells.items():
            for limit, value in redshift_limits(text).items():
                if limit not in self.implied:
                    self.implied[limit] = np.full(self.table.rows, np.nan)
                self.implied[limit][row] = value

    def places(
        self, columns: Mapping[str, RawColumn], names: NDArray[np.str_]
    ) -> dict[str, Floats]:
        """Any of `trigger_time`, `ra` and `dec`."""
        found = {}
        for field, column in columns.items():
            unit = column.unit or next(iter(parse_header(column.header).notes), "")
            found[field] = read_places(field, column.fetch(), names, unit)
            self.note(field, column)
        return found

    def names(self, column: RawColumn | None) -> NDArray[np.str_]:
        """The bursts' names, as text."""
        if column is None:
            return np.full(self.table.rows, "")
        self.note("name", column)
        cells = column.fetch()
        if type(cells) is np.ndarray and cells.ndim == 1 and cells.dtype.kind in "US":
            cells = np.strings.strip(cells)
            longest = int(np.strings.str_len(cells).max(initial=1))
            if cells.dtype.kind == "U" or (cells.view(np.uint8) < 128).all():
                self._check_name_length(column, longest)
                return cells.astype(f"U{longest}")
        texts = column.texts()
        self._check_name_length(column, max(map(len, texts), default=0))
        return np.array(texts, dtype=str)

    def note(self, field: str, column: RawColumn) -> None:
        """Record that a column was used for a field."""
        self.used.setdefault(field, []).append(column.header)

    @staticmethod
    def _check_name_length(column: RawColumn, longest: int) -> None:
        if longest > MAX_NAME_LENGTH:
            raise InputError(
                f"column {column.header!r} has a name longer than the limit of "
                f"{MAX_NAME_LENGTH} characters"
            )

    @staticmethod
    def _unit_factor(column: RawColumn, field: str, chosen: bool) -> float | None:
        notes = [n for n in parse_header(column.header).notes if not chosen or _UNIT_LIKE.search(n)]
        stated = [" ".join(notes)] * bool(notes) + [column.unit] * bool(column.unit.strip())
        try:
            factors = [unit_factor(unit, field) for unit in stated]
        except InputError as error:
            remedy = "" if chosen else f", or choose a column with --column {field}=COLUMN"
            raise InputError(
                f"column {column.header!r}: {error}. Correct the unit{remedy}"
            ) from error
        if len(factors) == 2 and abs(factors[0] / factors[1] - 1) > 1e-9:
            raise InputError(
                f"column {column.header!r} has two units, {stated[0]!r} and {stated[1]!r}: "
                "remove the wrong one"
            )
        return factors[0] if factors else None
