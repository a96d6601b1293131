"""The full p(z) as a qp file, the photometric-redshift community's exchange format."""

from typing import IO

import numpy as np
from numpy.typing import NDArray

from grbz_infer.bursts.columns import Column
from grbz_infer.inference.distribution import Distribution
from grbz_infer.outputs.fits import table_header, write_primary, write_records, write_table
from grbz_infer.outputs.text import Progress, blocks
from grbz_infer.physics.elementwise import Mask
from grbz_infer.results import Results

GRID = np.expm1(np.linspace(0, np.log(31), 401))
"""From z = 0 to 30, even in ln(1+z)."""

_BLOCK_ROWS = 512


def _densities(distribution: Distribution, is_gridded: Mask) -> NDArray[np.float32]:
    """A gridded p(z) may have a sharp edge or peak between two points, so it is averaged there."""
    densities = distribution.pdf(GRID)
    if is_gridded.any():
        edges = np.concatenate([GRID[:1], (GRID[1:] + GRID[:-1]) / 2, GRID[-1:]])
        densities[is_gridded] = np.diff(distribution.take(is_gridded).cdf(edges)) / np.diff(edges)
    return np.asarray(densities, ">f4")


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

    distribution, is_gridded = results.distribution, np.isin(rows, results.scores.gridded_rows)
    densities = (
        _densities(distribution.take(rows[part]), is_gridded[part])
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
