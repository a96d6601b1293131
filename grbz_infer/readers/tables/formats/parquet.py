"""Parquet, with any units that astropy stored in it."""

from typing import Any

import numpy as np

from grbz_infer.errors import import_extra
from grbz_infer.readers.limits import check_shape, check_size
from grbz_infer.readers.tables.table import Cells, Interest, RawColumn, RawTable


def read_parquet(data: bytes, interest: Interest) -> RawTable:
    """The file's table."""
    parquet = import_extra("pyarrow.parquet", "parquet", "Parquet")
    import pyarrow

    file = parquet.ParquetFile(pyarrow.BufferReader(data))
    schema, rows = file.schema_arrow, file.metadata.num_rows
    check_shape(rows, len(schema))
    groups = (file.metadata.row_group(index) for index in range(file.num_row_groups))
    check_size(sum(group.total_byte_size for group in groups))
    wanted = [name for name in schema.names if interest.wants(name)]
    check_size(rows * len(wanted))  # a constant column takes almost no room until it is read
    table = file.read(wanted)
    units = _astropy_units(schema.metadata or {})

    def cells(name: str) -> Cells:
        if name not in wanted:
            return ()
        column = table[name]
        if pyarrow.types.is_floating(column.type) or pyarrow.types.is_integer(column.type):
            return np.asarray(column.to_numpy())
        return list(column.to_pylist())

    return RawTable([RawColumn.of(n, cells(n), units.get(n, "")) for n in schema.names], rows)


def _astropy_units(metadata: dict[bytes, bytes]) -> dict[str, Any]:
    if b"table_meta_yaml" not in metadata:
        return {}
    from astropy.table.meta import get_header_from_yaml

    header = get_header_from_yaml(metadata[b"table_meta_yaml"].decode().splitlines())
    return {column["name"]: column.get("unit", "") for column in header["datatype"]}
