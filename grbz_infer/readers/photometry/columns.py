"""A table's photometric columns by field, with an account of which have been read."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import compress, count, pairwise
from math import nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.errors import InputError
from grbz_infer.readers.photometry.vocabulary import FIELDS, field_of
from grbz_infer.readers.tables.cells import find_decimal_mark, is_missing, plain, to_numbers
from grbz_infer.readers.tables.meaning import Meaning, describe
from grbz_infer.readers.tables.table import RawColumn, RawTable, cell_list, cell_text

SAYS_LIMIT = re.compile(
    r"(?i)u\.?l\.?|(?:up(?:per)?[ _-]?)?lim(?:it)?|upper|no[nt]?[ _-]?det\w*|undetected|[<>≥≤]"
)

_FEW = 2000
_ODD = 0x9E3779B97F4A7C15
_LIMIT_SIGN = re.compile(r"[<>≤≥≲≳][=~]? ?")
_FOOTNOTE = re.compile(
    r"(?<=[\d)]) ?(?:\^[a-z,*]+\^?|\([a-z]\)|\[[a-z]\]|[a-z]|[*†‡]+)(?=$| ?[±+])"
)
_BRACKETED_ERROR = re.compile(r"([-+]?\d+(?:\.(\d+))?) ?\((\d*\.?\d+)\)")


class Distinct(NamedTuple):
    """A column as its distinct texts, so that each is interpreted once."""

    texts: list[str]
    code: Indices
    """Each row's place among them."""

    @staticmethod
    def of(column: RawColumn) -> "Distinct":
        """Cells that differ only in their padding may give one text twice."""
        cells = column.fetch()
        if isinstance(cells, np.ndarray) and cells.dtype.kind == "M":
            cells = cells.astype("datetime64[us]")
        if (
            isinstance(cells, np.ndarray)
            and cells.dtype.kind == "S"
            and (found := _of_bytes(cells))
        ):
            return found
        cells, place = cell_list(cells), defaultdict[Any, int](count().__next__)
        try:
            index = np.fromiter(map(place.__getitem__, cells), np.intp, len(cells))
        except TypeError:  # a list or an object in a cell
            return Distinct.of(RawColumn.of("", column.texts()))
        return Distinct(["nan" if cell != cell else cell_text(cell) for cell in place], index)

    def map(self, function: Callable[[str], Any], kind: Any = float) -> NDArray[Any]:
        """The function of each row's text."""
        return np.fromiter(map(function, self.texts), kind, len(self.texts))[self.code]

    def take(self, rows: Indices | slice) -> "Distinct":
        """Some rows, without the texts that only the others have."""
        index = self.code[rows]
        is_kept = np.bincount(index, minlength=len(self.texts)) > 0
        if is_kept.all():
            return Distinct(self.texts, index)
        return Distinct(list(compress(self.texts, is_kept)), (np.cumsum(is_kept) - 1)[index])

    def stated(self) -> list[str]:
        """The texts that are not a mark for a missing value."""
        return [text for text in self.texts if not is_missing(text)]


def _of_bytes(cells: NDArray[np.bytes_]) -> Distinct | None:
    """By a hash of each cell, in the order in which they first occur; None if two collide."""
    if np.ma.is_masked(cells) or cells.ndim != 1 or not len(cells):
        return None
    words = np.ascontiguousarray(cells, f"S{(cells.itemsize + 7) // 8 * 8}").view(np.uint64)
    words = words.reshape(len(cells), -1)
    keys = words @ np.full(words.shape[1], _ODD, np.uint64).cumprod()
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    distinct = np.unique(keys[starts[:_FEW]])  # a few filters are found faster than sorted
    code = distinct.searchsorted(keys[starts]) if len(distinct) < _FEW / 10 else None
    if code is None or (distinct.take(code, mode="clip") != keys[starts]).any():
        distinct, code = np.unique(keys[starts], return_inverse=True)
    first = np.empty(len(distinct), np.intp)
    first[code[::-1]] = starts[::-1]
    code = np.repeat(np.argsort(np.argsort(first))[code], np.diff(starts, append=len(cells)))
    first.sort()
    if words.shape[1] > 1 and (words[first].take(code, 0) != words).any():
        return None
    return Distinct([cell.decode(errors="replace").strip() for cell in cells[first].tolist()], code)


class Amounts(NamedTuple):
    """A column of numbers, and what else its cells hold."""

    values: Floats
    errors: Floats
    is_limit: Mask
    """Written with `>` or `<`."""
    is_nan: Mask
    """Written as NaN, which is not the same as left empty."""


def meanings_of(table: RawTable) -> list[Meaning]:
    """Each column as photometry's own field, if the user or its header makes it one."""
    fields = ((c, next(iter(c.chosen), "") or field_of(c.header)) for c in table.columns)
    return [describe(column, field) for column, field in fields if field in FIELDS]


def listed(words: Iterable[str], most: int = 30) -> str:
    """Some headers or cells, for a message."""
    quoted = [repr(word[:40]) for word in dict.fromkeys(words)]
    return ", ".join(quoted[:most]) + f" and {len(quoted) - most} more" * (len(quoted) > most)


class Columns:
    """Reading a column marks it as used. Rows may be left out on the way, with a note."""

    def __init__(self, table: RawTable, step: int = 1) -> None:
        self.step = step
        """The number of these rows to each of the file's."""
        self.table, self.rows = table, np.arange(table.rows)
        self.notes: list[str] = []
        self.used: dict[str, list[str]] = {}
        self.found: dict[str, list[Meaning]] = {}
        self._labels: dict[int, Distinct] = {}
        self._read: set[int] = set()
        for meaning in meanings_of(table):
            self.found.setdefault(meaning.field, []).append(meaning)
        for field, meanings in self.found.items():
            self.found[field] = [each for each in meanings if each.column.chosen] or meanings
        self._mark = find_decimal_mark(
            [
                each.column
                for field in self.found.keys() - {"filter", "telescope", "system"}
                for each in self.found[field]
            ]
        )

    def __len__(self) -> int:
        return len(self.rows)

    def all(self, field: str) -> list[Meaning]:
        """A field's columns."""
        return self.found.get(field, [])

    def one(self, field: str, among: list[Meaning] | None = None) -> Meaning | None:
        """A field's only column."""
        found = self.all(field) if among is None else among
        for first, other in pairwise(found):
            raise InputError(
                f"columns {first.column.header!r} and {other.column.header!r} could both be "
                f"{field}; leave one out, as with {other.option(field='ignore')}"
            )
        return found[0] if found else None

    def use(self, field: str, column: RawColumn) -> None:
        """Record that a column was read."""
        if id(column) not in self._read:
            self._read.add(id(column))
            self.used.setdefault(field, []).append(column.header)

    def unread(self) -> list[RawColumn]:
        """The columns that nothing has read, and that the user has not left out."""
        columns = self.table.columns
        return [c for c in columns if id(c) not in self._read and "ignore" not in c.chosen]

    def unknown(self) -> list[RawColumn]:
        """Those of them that are no field's."""
        return [c for c in self.unread() if not c.chosen and not field_of(c.header)]

    def first(self, rows: Mask) -> int:
        """The number, in the file, of the first of some rows."""
        return int(self.rows[rows.argmax()]) // self.step + 1

    def leave_out(self, rows: Mask, why: str) -> None:
        """Go on without some rows."""
        if number := int(rows.sum()):
            first = f"row {self.first(rows)}"
            what = f"{first} was" if number == 1 else f"{number:,} rows, from {first}, were"
            self.notes += [f"{what} left out: {why}"] * bool(why)
            self.rows = self.rows[~rows]

    def peek(self, column: RawColumn) -> Distinct:
        """A column's texts, without counting it as read."""
        if id(column) not in self._labels:
            self._labels[id(column)] = Distinct.of(column)
        labels = self._labels[id(column)]
        return labels if len(self) == self.table.rows else labels.take(self.rows)

    def labels(self, meaning: Meaning | None) -> Distinct:
        """A column's texts; empty ones if there is no such column."""
        if meaning is None:
            return Distinct([""], np.zeros(len(self), np.intp))
        self.use(meaning.field, meaning.column)
        return self.peek(meaning.column)

    def holds_numbers(self, column: RawColumn) -> bool:
        """Whether the cells are typed as numbers, and so hold no words."""
        cells = column.fetch()
        return isinstance(cells, np.ndarray) and cells.dtype.kind in "fiu" and cells.ndim == 1

    def numbers(self, meaning: Meaning | None) -> Floats:
        """A column's numbers; NaN if there is no such column."""
        return self.amounts(meaning).values

    def amounts(self, meaning: Meaning | None) -> Amounts:
        """The same, with any errors and limit signs in its cells."""
        nothing, never = np.broadcast_to(nan, len(self)), np.broadcast_to(False, len(self))
        if meaning is None:
            return Amounts(nothing, nothing, never, never)
        _refuse_unapplied(meaning)
        self.use(meaning.field, meaning.column)
        if self.holds_numbers(meaning.column):
            cells: Any = meaning.column.fetch()
            cells = cells if len(self) == self.table.rows else cells[self.rows]
            values = to_numbers(cells).values.astype(np.float64, copy=False)
            found = Amounts(values, nothing, never, np.ma.filled(np.isnan(cells), False))
        else:
            found = self._parse(meaning)
        if not meaning.logarithm:
            return found
        return found._replace(values=(np.e if meaning.logarithm == "ln" else 10.0) ** found.values)

    def _parse(self, meaning: Meaning) -> Amounts:
        header, (texts, index) = meaning.column.header, self.peek(meaning.column)
        values, bad, errors = to_numbers(texts, self._mark)
        errors = np.full(len(texts), nan) if errors is None else errors
        is_limit = np.zeros(len(texts), bool)
        if bad is not None:
            odd = [plain(texts[place]) for place in np.flatnonzero(bad)]
            if meaning.role == "error":  # `UL` in place of an error
                odd = [">" if SAYS_LIMIT.fullmatch(text) else text for text in odd]
            is_limit[bad] = [bool(_LIMIT_SIGN.match(text)) for text in odd]
            values[bad], is_wrong, more = to_numbers(list(map(_bare, odd)), self._mark)
            errors[bad] = nan if more is None else more
            if is_wrong is not None:
                place = np.flatnonzero(bad)[is_wrong.argmax()]
                row = self.first(index == place)
                raise InputError(f"{texts[place][:40]!r} in row {row} of {header!r} is no number")
            if marked := list(filter(_FOOTNOTE.search, odd)):
                self.notes.append(
                    f"footnote marks in {header!r} were not used: {listed(marked, 3)}"
                )
        is_nan = np.array([text.lower() == "nan" for text in texts], bool)
        return Amounts(values[index], errors[index], is_limit[index], is_nan[index])


def _bare(text: str) -> str:
    """Without a limit's sign or a footnote's mark, and with `20.15(5)` as `20.15±0.05`."""
    text = _FOOTNOTE.sub("", _LIMIT_SIGN.sub("", text, 1).removeprefix("="))
    if not (match := _BRACKETED_ERROR.fullmatch(text)):
        return text
    scale = 1 if "." in match[3] else 10 ** len(match[2] or "")
    return f"{match[1]}±{float(match[3]) / scale}"


def _refuse_unapplied(meaning: Meaning) -> None:
    """Whatever is said of a column is applied, or stops the run."""
    # A description may give each filter its own system, which the remarks then apply.
    causes = [cause for cause in meaning.conflicts if "its system" not in cause]
    for cause in causes + ["is in the rest frame"] * (meaning.frame == "rest"):
        raise InputError(f"column {meaning.column.header!r} {cause}; correct it")
