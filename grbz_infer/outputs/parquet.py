"""Parquet, with units, descriptions and provenance where astropy looks for them."""

from collections.abc import Sequence
from typing import IO, Any

import numpy as np
import pyarrow
import pyarrow.compute
import pyarrow.parquet
from astropy.table.meta import get_yaml_from_table

from grbz_infer.bursts.columns import Column, Labels, to_astropy
from grbz_infer.outputs.text import Progress


def _arrow_array(column: Column) -> Any:
    data = column.data
    if isinstance(data, Labels):
        return pyarrow.array(data.labels, pyarrow.string()).take(data.codes)
    if data.dtype.kind in "UO":
        return pyarrow.array(data.tolist(), pyarrow.string())
    native = data.astype(data.dtype.newbyteorder("="), copy=False)
    if data.ndim > 1:
        return pyarrow.FixedSizeListArray.from_arrays(np.ravel(native), native[0].size)
    return pyarrow.array(native)


def write_parquet(
    file: IO[bytes], columns: Sequence[Column], metadata: dict[str, Any], progress: Progress
) -> None:
    """One table. astropy's own writer takes only a path, and turns masks into extra columns."""
    arrays = {column.name: _arrow_array(column) for column in columns}
    empty = to_astropy([column.without_rows(vectors_as_text=False) for column in columns], metadata)
    described = {"table_meta_yaml": "\n".join(get_yaml_from_table(empty))}
    for name, array in arrays.items():
        if pyarrow.types.is_string(array.type):
            longest = pyarrow.compute.max(pyarrow.compute.utf8_length(array)).as_py()
            described[f"table::len::{name}"] = str(longest or 1)
    provenance = {key: str(value) for key, value in metadata.items()}
    pyarrow.parquet.write_table(pyarrow.table(arrays, metadata=described | provenance), file)
    progress(len(columns[0].data))
