"""The Amati and Yonetoku relations, on measured redshifts or on draws from p(z)."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from grbz_infer.analysis.emission import Emission, RestFrame, read_emission
from grbz_infer.analysis.imputation import draw_redshifts
from grbz_infer.analysis.samples import (
    MOST_IN_A_FIT,
    adopted_redshifts,
    is_called_short,
    is_photometric,
    one_row_a_burst,
    pseudo_sample,
)
from grbz_infer.arrays import Each, Floats, Indices, Mask
from grbz_infer.bursts.measurements import Fit, Measurements
from grbz_infer.errors import InputError
from grbz_infer.inference.distribution import Distribution
from grbz_infer.physics.correlations import (
    FEWEST_POINTS,
    THRESHOLD,
    Gap,
    LineFit,
    fit_line,
    fit_with_null,
)
from grbz_infer.physics.elementwise import given
from grbz_infer.physics.energetics import BOLOMETRIC, rest_frame_epeak
from grbz_infer.results import Results

RELATIONS = {"amati": ("e_iso", "erg"), "yonetoku": ("l_iso", "erg/s")}

_MOST_DRAWS, _POINTS_IN_ALL_DRAWS = 100, 1_000_000


class Coordinates(NamedTuple):
    """Bursts on a relation's axes, in log10."""

    x: Floats
    y: Floats
    sigma_x: Floats
    sigma_y: Floats


@dataclass
class Correlation:
    """A fitted relation."""

    relation: str
    inverted: bool
    fit: LineFit
    points: Coordinates
    """The bursts; for pseudo-redshifts, at one draw."""
    left_out: dict[str, int]
    """The number of bursts left out for each reason."""
    frame: RestFrame
    null: LineFit | None = None
    """For pseudo-redshifts: the same fit with p(z) shuffled among the bursts."""
    draws: int = 0
    gap: Gap | None = None
    """For pseudo-redshifts: the fit minus the null, with paired errors."""
    joined: int = 0
    """The number of input rows that were merged into another of the same burst."""
    quoted: int = 0
    """The number of bursts with their table's own Eiso or Liso, in its cosmology and band."""
    photometric: int = 0
    """The number of bursts whose measured redshift is a photometric one."""

    @property
    def axes(self) -> tuple[tuple[str, str], tuple[str, str]]:
        """The name and unit of x, then of y."""
        epeak, isotropic = ("ep_rest", "keV"), RELATIONS[self.relation]
        return (isotropic, epeak) if self.inverted else (epeak, isotropic)

    @property
    def null_distance(self) -> float:
        """The largest gap to the null in m or sigma_ext, in sigma."""
        assert self.gap is not None
        return self.gap.significance

    @property
    def differs_from_null(self) -> bool:
        """Whether the gap is one that chance gives in under 5% of catalogues."""
        return self.null_distance >= THRESHOLD

    @property
    def verdict(self) -> str:
        """For pseudo-redshifts, a sentence on whether the fit differs from its null."""
        if self.null is None:
            return ""
        if not self.differs_from_null:
            return (
                f"The fit does not differ from the shuffled null ({self.null_distance:.1f} sigma): "
                "random redshifts give the same relation, so it is no evidence for one."
            )
        return (
            f"The fit differs from the shuffled null ({self.null_distance:.1f} sigma), but p(z) "
            "comes from the same fluxes and spectra, so that is no independent evidence for it."
        )

    def to_dict(self) -> dict[str, Any]:
        """Everything but the points, ready for `json.dumps`."""
        (x_name, _), (y_name, _) = self.axes
        x = np.linspace(self.points.x.min(), self.points.x.max(), 9)
        band = {"log10_x": x, "log10_y": self.fit.line(x), "sigma_y": self.fit.band(x)}
        record = {"relation": self.relation, "redshifts": "pseudo" if self.null else "measured"}
        record |= {"x": x_name, "y": y_name}
        described = (
            record
            | self._parameters(self.fit)
            | {
                "band": {name: values.tolist() for name, values in band.items()},
                "left_out": self.left_out,
                "joined": self.joined,
                "quoted": self.quoted,
                "photometric": self.photometric,
                **self.frame.metadata(),
            }
        )
        if self.null and self.gap:
            (m, sigma_ext), (m_err, sigma_ext_err) = self.gap.values, self.gap.errors
            described |= {
                "draws": self.draws,
                "null": self._parameters(self.null),
                "gap": {
                    "m": float(m),
                    "m_err": float(m_err),
                    "sigma_ext": float(sigma_ext),
                    "sigma_ext_err": float(sigma_ext_err),
                    "significance": self.null_distance,
                },
                "differs_from_null": self.differs_from_null,
                "verdict": self.verdict,
            }
        return described

    def _parameters(self, fit: LineFit) -> dict[str, Any]:
        m_err, k_err, sigma_ext_err = fit.errors.tolist()
        return {
            "n": len(self.points.x),
            "m": fit.m,
            "m_err": m_err,
            "k": fit.k,
            "k_err": k_err,
            "sigma_ext": fit.sigma_ext,
            "sigma_ext_err": sigma_ext_err,
            # Inverted, the pivot is an Eiso or Liso, and this is the line's Epeak there.
            "e0_kev": 10 ** (fit.k if self.inverted else fit.pivot),
            "pivot": 10**fit.pivot,
            "covariance": fit.covariance.tolist(),
        }


def _points(emission: Emission, z: Floats, log_isotropic: Floats, invert: bool) -> Coordinates:
    log_epeak = np.log10(rest_frame_epeak(emission.epeak[:, 0], z))
    sigma_epeak = (emission.epeak_err / emission.epeak)[:, 0] / np.log(10)
    sigma_isotropic = (emission.brightness_err / emission.brightness)[:, 0] / np.log(10)
    if invert:
        return Coordinates(log_isotropic, log_epeak, sigma_isotropic, sigma_epeak)
    return Coordinates(log_epeak, log_isotropic, sigma_epeak, sigma_isotropic)


def _usable(
    bursts: Measurements, relation: str, cuts: dict[str, Mask], may_quote: bool = False
) -> tuple[Emission, Mask, dict[str, int]]:
    """The emission of the bursts that pass every cut, which they are, and what each cut cost.

    With `may_quote`, a burst whose table gives its Eiso or Liso needs no more than an Epeak.
    """
    if relation not in RELATIONS:
        raise InputError(f"the relation must be {' or '.join(RELATIONS)}, not {relation!r}")
    at_peak = relation == "yonetoku"
    emission = read_emission(bursts, at_peak)
    spectrum, brightness = ("peak spectrum", "peak flux") if at_peak else ("spectrum", "fluence")
    has_own_fit = given(bursts.column("peak_alpha" if at_peak else "alpha"))
    is_quoted = may_quote & (bursts.column(RELATIONS[relation][0]) > 0)
    is_quoted &= given(emission.epeak[:, 0])
    cuts = cuts | {
        f"no {spectrum}": has_own_fit | is_quoted,
        "poor fit": emission.has_spectrum | (is_quoted & ~emission.is_poor[:, 0]),
        f"no {brightness}": given(emission.brightness[:, 0]) | is_quoted,
    }
    kept, left_out = np.ones(len(bursts), bool), {}
    for reason, passes in cuts.items():
        if lost := int(np.sum(kept & ~passes)):
            left_out[reason] = lost
        kept &= passes
    if kept.sum() < FEWEST_POINTS:
        losses = "".join(f"; {reason}: {count}" for reason, count in left_out.items())
        raise InputError(
            f"too few bursts for the {relation.title()} relation: {kept.sum()} of {len(kept)} are "
            f"usable, and a fit needs {FEWEST_POINTS}{losses}"
        )
    return emission.take(kept), kept, left_out


def fit_measured(
    bursts: Measurements,
    z: Floats,
    relation: str,
    frame: RestFrame,
    invert: bool = False,
    cuts: dict[str, Mask] | None = None,
    photometric: Each = False,
) -> Correlation:
    """The relation at given redshifts. `cuts` holds the bursts that pass each further cut."""
    cuts = (cuts or {}) | {"no measured redshift": given(z)}
    emission, kept, left_out = _usable(bursts, relation, cuts, may_quote=True)
    value, error = (bursts.column(RELATIONS[relation][0] + end)[kept] for end in ("", "_err"))
    with np.errstate(all="ignore"):
        computed = emission.log_isotropic(z[kept, None], frame)[:, 0]
        has_own_fit = given(bursts.column("peak_alpha" if emission.at_peak else "alpha")[kept])
        is_quoted = ~(has_own_fit & emission.has_spectrum & given(emission.brightness[:, 0]))
        log_isotropic = np.where(is_quoted, np.log10(value), computed)
    emission = replace(
        emission,
        brightness=np.where(is_quoted[:, None], value[:, None], emission.brightness),
        brightness_err=np.where(
            is_quoted[:, None], np.nan_to_num(error[:, None]), emission.brightness_err
        ),
    )
    points = _points(emission, z[kept], log_isotropic, invert)
    fit = fit_line(*points)
    return Correlation(
        relation,
        invert,
        fit,
        points,
        left_out,
        frame,
        quoted=int(is_quoted.sum()),
        photometric=int(np.sum(kept & photometric)),
    )


def _fixed_order(emission: Emission, distribution: Distribution) -> Indices:
    """An order that the bursts alone decide, so that their draws do not depend on the file's."""
    # Rounded catalogues repeat a brightness and an Epeak, so all else that is fitted breaks ties.
    others = [column[:, 0] for column in vars(emission).values() if np.ndim(column)]
    first = (emission.epeak[:, 0], emission.brightness[:, 0])
    return np.lexsort((*distribution.interval(0.5), *others, *first))


def fit_pseudo(
    results: Results,
    relation: str,
    frame: RestFrame,
    invert: bool = False,
    cuts: dict[str, Mask] | None = None,
    fit_name: Fit = "best",
) -> Correlation:
    """The relation over many draws from p(z) and the model's uncertainty, and its shuffled null."""
    bursts = results.measurements.with_fit(fit_name)
    emission, kept, left_out = _usable(bursts, relation, cuts or {})
    rows = np.flatnonzero(kept)
    if len(rows) > MOST_IN_A_FIT:
        left_out[f"beyond an even sample of {MOST_IN_A_FIT:,}"] = len(rows) - MOST_IN_A_FIT
        by_brightness = np.lexsort((emission.epeak[:, 0], emission.brightness[:, 0]))
        chosen = by_brightness[
            (np.arange(1, 2 * MOST_IN_A_FIT, 2) * len(rows)) // (2 * MOST_IN_A_FIT)
        ]
        emission, rows = emission.take(chosen), rows[chosen]
    order = _fixed_order(emission, results.distribution.take(rows))
    emission, rows = emission.take(order), rows[order]
    log_isotropic = emission.tabulate_isotropic(frame)

    def at(z: Floats) -> Coordinates:
        return _points(emission, z, log_isotropic(z), invert)

    rng = np.random.default_rng(results.seed)
    draws = min(_POINTS_IN_ALL_DRAWS // len(rows), _MOST_DRAWS)
    redshifts = draw_redshifts(results, rows, draws, rng)
    fit, null, gap = fit_with_null(at, redshifts, rng)
    return Correlation(relation, invert, fit, at(redshifts[0]), left_out, frame, null, draws, gap)


def correlate(
    results: Results,
    relation: str,
    redshifts: str = "measured",
    *,
    invert: bool = False,
    cosmology: Any = None,
    band: tuple[float, float] | None = BOLOMETRIC,
) -> Correlation:
    """Fit the `amati` or `yonetoku` relation to scored bursts' `measured` or `pseudo` redshifts."""
    results, frame = one_row_a_burst(results), RestFrame(cosmology, band)
    collapsars = {status: ~results.has_status(status) for status in ("short", "merger")}
    collapsars["classed as short"] = ~is_called_short(results)
    if redshifts == "measured":
        # A burst that this model cannot score may still have all that the relation needs.
        is_sound = ~results.has_status("invalid_input")
        cuts = collapsars | {"missing or invalid input": is_sound}
        z, photometric = adopted_redshifts(results), is_photometric(results)
        fit = fit_measured(results.measurements, z, relation, frame, invert, cuts, photometric)
        return replace(fit, joined=results.joined)
    if redshifts != "pseudo":
        raise InputError(f"redshifts must be measured or pseudo, not {redshifts!r}")
    sample, reason = pseudo_sample(results)
    cuts = collapsars | {"not scored": results.ok, reason: sample}
    return replace(fit_pseudo(results, relation, frame, invert, cuts), joined=results.joined)
