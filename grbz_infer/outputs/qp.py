"""The full p(z) as a qp file, the photometric-redshift community's exchange format."""

import io
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Mask
from grbz_infer.bursts.columns import Column
from grbz_infer.inference.distribution import Distribution
from grbz_infer.outputs.fits import table_hdu
from grbz_infer.outputs.text import Progress, blocks
from grbz_infer.results import Results

GRID = np.expm1(np.linspace(0, np.log(31), 401))
"""From z = 0 to 30, even in ln(1+z)."""

_BLOCK_ROWS = 512
_FITS_RECORD = 2880  # bytes; an empty primary header takes one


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
    meta = [
        Column("pdf_name", np.array(["interp"])),
        Column("pdf_version", np.array([0])),
        Column("xvals", GRID[None], "", "Redshift"),
    ]
    table_hdu("META", meta, results.metadata()).writeto(file)

    distribution, is_gridded = results.distribution, np.isin(rows, results.scores.gridded_rows)
    # At 1.6 kB a burst, the densities are the one table that is not held in memory.
    header = table_hdu(
        "DATA", [Column("yvals", np.zeros((1, len(GRID)), "f4"), "", "p(z)")], {}
    ).header
    header["NAXIS2"] = len(rows)
    file.write(header.tostring().encode())
    for part in blocks(len(rows), _BLOCK_ROWS, progress):
        file.write(_densities(distribution.take(rows[part]), is_gridded[part]).tobytes())
    file.write(bytes(-file.tell() % _FITS_RECORD))

    ancillary = [c._replace(data=c.data[rows]) for c in results.columns() if c.name != "reason"]
    row_numbers = Column("row", rows, "", "Row of the input, from 0")
    _append(file, table_hdu("ANCIL", [row_numbers, *ancillary], {}))

    priors: dict[str, Distribution] = results.priors()
    prior_columns = [
        Column("model", np.array(list(priors))),
        Column("xvals", np.tile(GRID, (len(priors), 1)), "", "Redshift"),
        Column("yvals", np.array([p.pdf(GRID) for p in priors.values()]), "", "The model's prior"),
    ]
    _append(file, table_hdu("PRIOR", prior_columns, {}))


def _append(file: IO[bytes], hdu: Any) -> None:
    """astropy writes only whole files, so the primary header that it puts first is left out."""
    hdu.writeto(whole := io.BytesIO())
    file.write(whole.getbuffer()[_FITS_RECORD:])
