"""Columns on their way to a file or a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


@dataclass
class Labels:
    """Text with few distinct values, held as a code for each row."""

    labels: Sequence[str]
    codes: NDArray[Any]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: slice | NDArray[Any]) -> "Labels":
        return Labels(self.labels, self.codes[rows])

    def expand(self, dtype: type = str) -> NDArray[Any]:
        """An entry for each row."""
        return np.take(np.array(self.labels, dtype=dtype), self.codes)


def bit_labels(bits: NDArray[Any], names: Callable[[int], Sequence[str]]) -> Labels:
    """Sets of bits as their names, separated by commas."""
    counts = enumerate(np.bincount(bits, minlength=1))
    return Labels([",".join(names(code)) if rows else "" for code, rows in counts], bits)


class Column(NamedTuple):
    """A named column, with what a file can say about it."""

    name: str
    data: NDArray[Any] | Labels
    unit: str = ""
    description: str = ""
    exact: bool = False
    """Whether text formats keep every digit. Our own estimates have no more than seven."""

    def without_rows(self, vectors_as_text: bool = True) -> "Column":
        """The column's description alone. Text formats hold a vector as its JSON."""
        is_vector = not isinstance(self.data, Labels) and self.data.ndim > 1
        return self._replace(
            data=np.array([], str) if is_vector and vectors_as_text else self.data[:0]
        )

    def array(self) -> NDArray[Any]:
        """The data as one array."""
        return self.data.expand() if isinstance(self.data, Labels) else self.data


def to_astropy(columns: Sequence[Column], metadata: dict[str, Any]) -> Any:
    """The columns as an astropy Table."""
    from astropy.table import Table
    from astropy.units import Unit

    arrays = [column.array() for column in columns]
    table = Table(
        [array.astype(str) if array.dtype == object else array for array in arrays],
        names=[column.name for column in columns],
        meta=metadata,
        copy=False,
    )
    for column in columns:
        table[column.name].unit = Unit(column.unit, parse_strict="silent") if column.unit else None
        table[column.name].description = column.description or None
    return table
