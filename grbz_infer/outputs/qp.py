"""The full p(z) as a qp file, the photometric-redshift community's exchange format."""

from typing import IO

import numpy as np

from grbz_infer.columns import Column
from grbz_infer.distribution import Distribution
from grbz_infer.outputs.fits import table_header, write_primary, write_records, write_table
from grbz_infer.outputs.text import Progress, blocks
from grbz_infer.results import Results

GRID = np.expm1(np.linspace(0, np.log(31), 401))
"""From z = 0 to 30, even in ln(1+z)."""

_BLOCK_ROWS = 512


def write_qp(file: IO[bytes], results: Results, progress: Progress) -> None:
    """The bursts that have an estimate, and the prior of each model in an extension of its own."""
    rows = np.flatnonzero(results.ok)
    write_primary(file)
    meta = [
        Column("pdf_name", np.array(["interp"])),
        Column("pdf_version", np.array([0])),
        Column("xvals", GRID[None], "", "Redshift"),
    ]
    write_table(file, "META", meta, results.metadata())

    distribution = results.distribution
    densities = (
        distribution.take(rows[part]).pdf(GRID).astype(">f4")
        for part in blocks(len(rows), _BLOCK_ROWS, progress)
    )
    column = Column("yvals", np.empty(0), "", "p(z)")
    layout = np.dtype([("yvals", ">f4", len(GRID))])
    write_records(file, table_header("DATA", [column], layout, len(rows), {}), densities)

    ancillary = [c._replace(data=c.data[rows]) for c in results.columns() if c.name != "reason"]
    row_numbers = Column("row", rows, "", "Row of the input, from 0")
    write_table(file, "ANCIL", [row_numbers, *ancillary], {})

    priors: dict[str, Distribution] = results.priors()
    prior_columns = [
        Column("model", np.array(list(priors))),
        Column("xvals", np.tile(GRID, (len(priors), 1)), "", "Redshift"),
        Column("yvals", np.array([p.pdf(GRID) for p in priors.values()]), "", "The model's prior"),
    ]
    write_table(file, "PRIOR", prior_columns, {})
