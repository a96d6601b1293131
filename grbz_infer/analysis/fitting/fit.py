"""`grbz.fit`."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from math import isnan, nan
from typing import Any

from grbz_infer.analysis.fitting.assumptions import MAX_Z, Assumptions
from grbz_infer.analysis.fitting.posterior import find_posterior
from grbz_infer.analysis.fitting.result import SedFit
from grbz_infer.bursts.checks import invalid_values
from grbz_infer.bursts.measurements import Measurement
from grbz_infer.bursts.photometry import LATEST
from grbz_infer.errors import InputError
from grbz_infer.inference.afterglow.model import AfterglowModel
from grbz_infer.inference.afterglow.points import find_reddening
from grbz_infer.inference.afterglow.tables import MAX_AV
from grbz_infer.readers.fields import read_fields, read_value
from grbz_infer.times import DAY

_shipped_model = cache(AfterglowModel)
_STRAY = 4.0  # sigma
_POOR_FIT = 3.0  # standard deviations of chi-square
_AT_THE_EDGE = 0.9
_MOST_NAMED = 5


def fit(
    photometry: Any,
    *,
    z: float | None = None,
    prior: str = "flat",
    dust: str | None = None,
    beta: float | str | Sequence[float] | None = None,
    name: str = "",
    ebv: Any = None,
    ra: Any = None,
    dec: Any = None,
    trigger_time: Any = None,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    filters: Mapping[str, Any] | None = None,
    system: str | None = None,
    seed: int = 0,
) -> SedFit:
    """Fit one transient's photometry for its redshift, its host's dust and its spectral slope.

    `photometry` is what `Estimator.predict` takes, and `name` picks one burst from a table. `z`
    fixes the redshift. `prior` is `flat` or `population`, and `dust` is `smc`, `lmc` or `mw`.
    `beta` is a prior on the slope, as `(0.8, 0.1)` or `"0.8+-0.1"`; a bare number fixes it. What
    is left out or doubtful gives a warning.
    """
    from grbz_infer.readers.catalog import add_photometry
    from grbz_infer.readers.photometry.options import PhotometryOptions

    burst = read_fields(name, {"ebv": ebv, "ra": ra, "dec": dec, "trigger_time": trigger_time})
    options = PhotometryOptions(filters, system, trigger_time, uses_late=True)
    burst, notes = add_photometry(burst, photometry, columns=columns, options=options)
    result = fit_burst(burst, z, prior, dust, beta, seed)
    result.notes[:0] = notes
    for note in result.notes:
        warnings.warn(note, stacklevel=2)
    return result


def fit_burst(
    burst: Measurement,
    z: float | None = None,
    prior: str = "flat",
    dust: str | None = None,
    beta: float | str | Sequence[float] | None = None,
    seed: int = 0,
) -> SedFit:
    """`fit`, on what a reader has already read."""
    if fault := burst.fault or next((each for _, each in invalid_values(burst.values)), None):
        raise InputError(fault.reason)
    if not burst.photometry:
        raise InputError(
            "there is no photometry to fit; give a file, or points such as r=22.1+-0.1"
        )
    model = _shipped_model()
    assumed = Assumptions.of(z, prior, dust, _slope_prior(beta), model.fitted)
    place = (burst.values.get(field, nan) for field in ("ebv", "ra", "dec"))
    reddening = find_reddening(model.tables, *place)
    posterior = find_posterior(model, burst.photometry.distinct(), reddening, assumed)
    result = SedFit(burst.name, assumed, reddening, seed, posterior)
    result.notes += _cautions(result, burst)
    return result


def _slope_prior(beta: float | str | Sequence[float] | None) -> tuple[float, float] | None:
    if beta is None:
        return None
    read = None
    if not isinstance(beta, list | tuple):
        read = read_value("beta", beta)
    elif len(beta) == 2:
        read = read_value("beta", f"{beta[0]} +/- {beta[1]}")
    if not read or isnan(read["beta"]):
        raise InputError(f"beta must be a slope with its error, such as 0.8+-0.1, not {beta!r}")
    return read["beta"], 0.0 if isnan(error := read.get("beta_err", nan)) else error


def _cautions(result: SedFit, burst: Measurement) -> Iterator[str]:
    """No point is discarded, so the user must hear of any that spoils the fit."""
    best, points = result.solutions[0], result.points

    def some(chosen: list[Any]) -> str:
        more = f" and {len(chosen) - _MOST_NAMED} more" * (len(chosen) > _MOST_NAMED)
        return ", ".join(str(each.point) for each in chosen[:_MOST_NAMED]) + more

    if unused := [each for each in points if isnan(each.model_mag)]:
        yield f"left out, as before the trigger or fainter than many other limits: {some(unused)}"
    if late := [each for each in points if each.point.time > LATEST]:
        yield f"after {LATEST / DAY:g} days a supernova or the host may add light: {some(late)}"
    if strays := [each for each in points if abs(each.sigmas) > _STRAY]:
        yield f"over {_STRAY:g} sigma from the fit, and not discarded: {some(strays)}"
    if best.chi2 > max(best.dof, 1) + _POOR_FIT * (2 * max(best.dof, 1)) ** 0.5:
        yield "the fit is poor, so its intervals are too narrow; check the systems and the times"
    if result.assumed.z is None and best.z_hi68 > _AT_THE_EDGE * MAX_Z:
        yield f"the redshift reaches the prior's end at {MAX_Z:g}: quote it as a lower limit"
    if best.av_hi68 > _AT_THE_EDGE * MAX_AV:
        yield f"A_V reaches the prior's end at {MAX_AV:g}: quote it as a lower limit"
    if result.reddening.source == "typical" and any(isnan(each.point.ebv) for each in points):
        yield "the Galactic E(B-V) is a typical one; give ebv, or ra and dec"
    if result.assumed.z is None and "redshift" in burst.values:
        yield f"the file's redshift is not used; to fix it, give z = {burst.values['redshift']:g}"
