"""Rest-frame Epeak, Eiso and Liso at a measured redshift or over p(z), with 68% intervals.

A quantity's logarithm is a function of z plus a normal measurement error. The interval holds the
central 68% of that sum, taken on a fixed lattice of points, so it has no random part.
"""

from collections.abc import Callable
from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer.analysis.emission import Emission, RestFrame, read_emission
from grbz_infer.analysis.samples import adopted_redshifts, is_photometric
from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.bursts.checks import sound_rows
from grbz_infer.bursts.columns import Column, bit_labels, to_astropy
from grbz_infer.inference.flags import NO_SPECTRUM, POOR_FIT, flag_names
from grbz_infer.inference.parallel import map_blocks
from grbz_infer.physics.elementwise import given
from grbz_infer.physics.energetics import BOLOMETRIC, rest_frame_epeak
from grbz_infer.results import Results

QUANTITIES = {
    "ep_rest": ("keV", "Rest-frame peak energy"),
    "e_iso": ("erg", "Isotropic-equivalent energy"),
    "l_iso": ("erg/s", "Isotropic-equivalent peak luminosity"),
}
_LEVELS = np.array([0.002, 0.03, 0.16, 0.32, 0.5, 0.68, 0.84, 0.97, 0.998])
"""The quantiles of p(z) at which a quantity is computed; it is interpolated between them."""
_MEDIAN = 4
_BLOCK_ROWS = 1024
PHOTOMETRIC_SCATTER = 0.07
"""In ln(1+z): the rms of the Swift GRB table's photometric redshifts about later spectra."""

# A Fibonacci lattice, with a size that puts points exactly on the 16th and 84th percentiles.
_POINTS, _GENERATOR = 249, 154
_UNIFORM = np.arange(1, _POINTS + 1) / (_POINTS + 1)
_NORMAL = np.array([NormalDist().inv_cdf(u) for u in _UNIFORM])
_DEVIATES = _NORMAL[np.arange(_POINTS) * _GENERATOR % _POINTS]
_SIGMAS = np.array([NormalDist().inv_cdf(p) for p in _LEVELS])
_POSITIONS = np.interp(_NORMAL, _SIGMAS, range(len(_LEVELS)))
_INTERVAL = [round(level * (_POINTS + 1)) - 1 for level in (0.16, 0.84)]


def _with_interval(log_values: Floats, sigma: Floats) -> Floats:
    """(3, bursts): the value at the median redshift, and the 68% interval."""
    below = _POSITIONS.astype(int)
    lattice = log_values[:, below] + np.diff(log_values)[:, below] * (_POSITIONS - below)
    lattice = np.sort(lattice + sigma * _DEVIATES, axis=1)
    return np.asarray(10 ** np.vstack([log_values[:, _MEDIAN], lattice[:, _INTERVAL].T]))


def _measurement_error(emission: Emission, z: Floats, frame: RestFrame) -> Floats:
    """Of log10 Eiso or Liso. Catalogues give no covariances, so the parts add in quadrature."""
    variance = (emission.brightness_err / emission.brightness / np.log(10)) ** 2
    signs = np.array([-1, 1])
    # Each step stays where the spectrum is defined.
    steps = {
        "alpha": np.maximum(emission.alpha + signs * emission.alpha_err, (emission.alpha - 2) / 2),
        "beta": np.minimum(emission.beta + signs * emission.beta_err, emission.alpha - 0.01),
        "epeak": emission.epeak * np.exp(signs * emission.epeak_err / emission.epeak),
    }
    for name, stepped in steps.items():
        if getattr(emission, f"{name}_err").any():
            changes: dict[str, Any] = {name: stepped}
            ends = replace(emission, **changes).log_k_corrected(z * np.ones(2), frame.band)
            variance = variance + (np.diff(ends) / 2) ** 2
    return np.asarray(np.sqrt(variance))


def _fill(
    results: Results,
    rows: Indices,
    adopted: Floats,
    frame: RestFrame,
    table: Floats,
    flags: NDArray[np.uint16],
) -> None:
    z = np.where(given(adopted), adopted, results.distribution.take(rows).ppf(_LEVELS))
    bursts = results.measurements.take(rows)
    whole, peak = read_emission(bursts, at_peak=False), read_emission(bursts, at_peak=True)

    has_peak = (given(whole.epeak) & ~whole.is_poor)[:, 0]
    epeak = whole.take(has_peak)
    log_epeak = np.log10(rest_frame_epeak(epeak.epeak, z[has_peak]))
    table[0][:, rows[has_peak]] = _with_interval(
        log_epeak, epeak.epeak_err / epeak.epeak / np.log(10)
    )
    for index, emission in ((1, whole), (2, peak)):
        usable = emission.has_spectrum
        own, own_z = emission.take(usable), z[usable]
        with np.errstate(all="ignore"):
            sigma = _measurement_error(own, own_z[:, [_MEDIAN]], frame)
            table[index][:, rows[usable]] = _with_interval(own.log_isotropic(own_z, frame), sigma)
        flags[rows[~usable]] |= np.where(
            emission.is_poor[~usable, 0], POOR_FIT, NO_SPECTRUM
        ).astype(np.uint16)


def has_redshift(results: Results) -> Mask:
    """The scored bursts, and any other with a measured redshift and no impossible value."""
    rows: Mask = ~results.ok & given(adopted_redshifts(results))
    rows[rows] = sound_rows(results.measurements.take(rows))
    return rows | results.ok


def energetics_columns(
    results: Results,
    frame: RestFrame,
    threads: int | None = None,
    progress: Callable[[int], object] = lambda rows: None,
) -> list[Column]:
    """The result columns, then the nine of the energetics.

    A burst without a usable spectrum gets NaN, and `no_spectrum` or `poor_fit` is added to its
    flags in these columns.
    """
    table = np.full((len(QUANTITIES), 3, len(results)), np.nan)
    scored, flags = np.flatnonzero(has_redshift(results)), results.scores.flags.copy()

    adopted = adopted_redshifts(results)[scored, None]
    scatter = PHOTOMETRIC_SCATTER * is_photometric(results)[scored, None]

    def fill(block: slice) -> None:
        z = adopted[block]
        quantiles = np.maximum(z + (1 + z) * np.expm1(scatter[block] * _SIGMAS), z / 10)
        _fill(results, scored[block], quantiles, frame, table, flags)

    for block, _ in map_blocks(fill, len(scored), _BLOCK_ROWS, threads):
        progress(len(scored[block]))
    parts = (("", ""), ("_lo68", ", 16th percentile"), ("_hi68", ", 84th percentile"))
    flagged = bit_labels(flags, flag_names)
    return [c._replace(data=flagged) if c.name == "flags" else c for c in results.columns()] + [
        Column(name + suffix, values, unit, description + remark)
        for (name, (unit, description)), triple in zip(QUANTITIES.items(), table, strict=True)
        for (suffix, remark), values in zip(parts, triple, strict=True)
    ]


def energetics(
    results: Results, cosmology: Any = None, band: tuple[float, float] | None = BOLOMETRIC
) -> Any:
    """An astropy Table of the result columns with `ep_rest`, `e_iso` and `l_iso`.

    They are at the measured or photometric redshift where there is one, and over p(z) otherwise.
    `cosmology` is any astropy cosmology. `band` is in the rest frame, in keV; None leaves out the
    k-correction.
    """
    frame = RestFrame(cosmology, band)
    return to_astropy(energetics_columns(results, frame), results.metadata() | frame.metadata())
