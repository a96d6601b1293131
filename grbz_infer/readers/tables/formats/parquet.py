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
    wanted = list(filter(interest.among(schema.names).wants, schema.names))
    # A constant column takes almost no room until it is read.
    check_size(rows * len(wanted), packed=len(data))
    described = {}
    if yaml := (schema.metadata or {}).get(b"table_meta_yaml"):
        from astropy.table.meta import get_header_from_yaml

        header = get_header_from_yaml(yaml.decode().splitlines())
        described = {
            c["name"]: (c.get("unit", ""), c.get("description", "")) for c in header["datatype"]
        }
    table = file.read(wanted)
    cells = {name: arrow_cells(table[name]) for name in wanted}
    columns = [RawColumn.of(n, cells.get(n, ()), *described.get(n, ())) for n in schema.names]
    return RawTable(columns, rows)


def arrow_cells(column: Any) -> Cells:
    """One of pyarrow's columns. Integers stay integers, masked where they are null."""
    if str(column.type).startswith(("int", "uint")) and column.null_count:
        return np.ma.array(column.fill_null(0).to_numpy(), mask=column.is_null().to_numpy())
    is_numeric = str(column.type).startswith(("int", "uint", "float", "double", "halffloat"))
    return np.asarray(column.to_numpy()) if is_numeric else list(column.to_pylist())
