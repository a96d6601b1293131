"""The input's own columns, carried into the output."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Indices
from grbz_infer.bursts.columns import Column
from grbz_infer.readers.tables.headers import field_of
from grbz_infer.readers.tables.table import RawColumn, RawTable, cell_list, cell_text
from grbz_infer.readers.tables.written import plain_numbers

_EXACT_IN_FLOAT = 1 << 53


def kept_columns(tables: Sequence[RawTable], taken: Iterable[str]) -> list[Column]:
    """Every input column, with `input_` before a name that is taken in any letter case."""
    parts: dict[tuple[str, str, int], dict[int, RawColumn]] = {}
    for index, table in enumerate(tables):
        for column in table.columns:
            repeat = 0
            while index in parts.get((column.header, column.unit, repeat), ()):
                repeat += 1
            parts.setdefault((column.header, column.unit, repeat), {})[index] = column
    names = {name.lower() for name in taken}
    columns = []
    for (header, unit, _), by_table in parts.items():
        name = header or "column"
        while name.lower() in names:
            name = f"input_{name}"
        names.add(name.lower())
        description = next(iter(by_table.values())).description
        columns.append(Column(name, _stack(by_table, tables), unit, description, exact=True))
    return columns


def for_bursts(column: Column, burst: Indices) -> Column:
    """A kept column after merging: each burst has its first value."""
    data = column.array()
    cells = data.reshape(len(data), -1)[:, 0]
    is_empty = np.ma.getmaskarray(cells) | np.ma.filled((cells != cells) | (cells == ""), True)
    order = np.lexsort((is_empty, burst))[(burst < 0).sum() :]
    return column._replace(data=data[order[np.unique(burst[order], return_index=True)[1]]])


def _stack(by_table: dict[int, RawColumn], tables: Sequence[RawTable]) -> NDArray[Any]:
    arrays = {index: _typed(column) for index, column in by_table.items()}
    if len(tables) == 1:
        return arrays[0]
    if _share_a_type(list(arrays.values())):
        dtype = np.result_type(*arrays.values())
        filled = [arrays.get(i, np.ma.masked_all(t.rows, dtype)) for i, t in enumerate(tables)]
        return np.ma.asarray(np.ma.concatenate(filled))
    texts = [_texts(by_table[i]) if i in by_table else [""] * t.rows for i, t in enumerate(tables)]
    return np.array([text for part in texts for text in part], dtype=object)


def _share_a_type(arrays: Sequence[NDArray[Any]]) -> bool:
    """Whether one numeric type holds every cell. numpy makes floats of int64 with uint64."""
    if not all(array.dtype.kind in "fiub" and array.ndim == 1 for array in arrays):
        return False
    integers = (np.ma.filled(array, 0) for array in arrays if array.dtype.kind in "iu")
    return np.result_type(*arrays).kind != "f" or all(
        max(int(array.max(initial=0)), -int(array.min(initial=0))) <= _EXACT_IN_FLOAT
        for array in integers
    )


def _texts(column: RawColumn) -> list[str]:
    cells = cell_list(column.fetch())
    return list(map(str.strip if set(map(type, cells)) == {str} else _text, cells))


def _text(cell: Any) -> str:
    """A cell as text: a vector as its JSON, and bytes that are not UTF-8 as their codes."""
    if isinstance(cell, np.ndarray | list):
        return json.dumps(cell_list(cell), default=_text)
    return cell_text(cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else cell)


def _typed(column: RawColumn) -> NDArray[Any]:
    """Numbers where every cell is plainly one, and otherwise the text as it stood."""
    cells = column.fetch()
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "fiub":
        return cells
    texts = _texts(column)
    numbers = None
    if not isinstance(cells, np.ndarray) and field_of(column.header) != "name":
        numbers = plain_numbers(
            "\0".join(texts) + "\0", lambda: np.array([text or "nan" for text in texts], np.float64)
        )
    return np.array(texts, dtype=object) if numbers is None else numbers
