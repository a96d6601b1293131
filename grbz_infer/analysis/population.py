"""A catalogue's redshift distribution, luminosity function and rate, by multiple imputation.

Measured redshifts stay as they are, and the others are drawn from p(z), each time under another of
the models that the labels allow. That is valid if getting a redshift depends only on what the
model sees of a burst.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grbz_infer.analysis.emission import RestFrame
from grbz_infer.analysis.evolution import K_RANGE
from grbz_infer.analysis.flux_limit import FEWEST_BURSTS, MOST_MISSING, FluxLimited, flux_limited
from grbz_infer.analysis.imputation import draw_redshifts, has_inputs
from grbz_infer.analysis.intervals import Estimate, json_numbers
from grbz_infer.analysis.luminosity import Luminosities, fit_luminosities, relative_star_formation
from grbz_infer.analysis.samples import (
    MOST_IN_A_FIT,
    adopted_redshifts,
    is_called_short,
    is_photometric,
    one_row_a_burst,
    training_redshifts,
)
from grbz_infer.analysis.stored import StoredBursts
from grbz_infer.arrays import Floats, Mask
from grbz_infer.bursts.columns import Column, to_astropy
from grbz_infer.bursts.fields import BRIGHTNESS
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.errors import InputError
from grbz_infer.physics.elementwise import given
from grbz_infer.physics.energetics import BOLOMETRIC
from grbz_infer.readers.catalog import open_catalog
from grbz_infer.readers.result_files import Stored, read_results
from grbz_infer.results import Results

Z_EDGES = (0, 0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 6, 10, 30)
FEWEST_FOR_A_DISTRIBUTION = 10

HIGHER_LIMITS = (1.5, 2.0)
"""Times the flux limit. A trigger's threshold is not sharp, and the answer moves with the limit."""

_FEWEST_DRAWS_AT_A_HIGHER_LIMIT = 20
_MOST_DRAWS, _FEWEST_DRAWS, _POINTS_IN_ALL_DRAWS = 200, 50, 4_000_000
_Z_RANGE = (1e-3, 29.9)
_MOST_BINS = 1000  # more than there are measured redshifts
_FEWEST_LABELS_IN_A_BIN = 3


@dataclass
class Findings:
    """What one set of bursts says: all of them, or those with a measured redshift."""

    n: int
    share: Estimate | None = None
    median: Estimate | None = None
    luminosities: Luminosities | None = None
    refused: str = ""
    """Why a part is missing."""

    def to_dict(self) -> dict[str, Any]:
        """Ready for `json.dumps`."""
        nothing = Estimate(np.nan, np.nan, np.nan)
        return {
            "n": self.n,
            **(self.share or nothing).to_dict("share"),
            **(self.median or nothing).to_dict("median_z"),
            "flux_limited": self.luminosities.to_dict() if self.luminosities else None,
            "refused": self.refused or None,
        }


@dataclass(repr=False)
class Population:
    """The findings from every long burst, and beside them from the measured redshifts alone."""

    z_edges: Floats
    imputed: Findings
    measured: Findings
    names: NDArray[np.str_]
    is_measured: Mask
    redshifts: Floats
    """(imputations, bursts), in the order of `names`: compute any other statistic on each row."""
    sample: FluxLimited | None
    evolution: float | None
    """k, if it was assumed."""
    exposure: float | None
    frame: RestFrame
    labels: int
    """The number of redshifts that the models were trained on."""
    dated_models: tuple[str, ...] = ()
    """Those that drew redshifts, and whose folder holds no uncertainty of its own."""
    drawn_from: str = "catalogue"
    """Or, without the bursts' inputs: `p(z)`, or the `percentiles` of a result table."""
    absent_models: tuple[str, ...] = ()
    """Those that result files name, and for which another model had to stand in."""
    left_out: dict[str, int] = field(default_factory=dict)
    joined: int = 0
    """The number of input rows that were merged into another of the same burst."""
    photometric: int = 0
    """The number of the measured redshifts that are photometric."""

    def __repr__(self) -> str:
        return f"<Population of {self.imputed.n:,} bursts, {self.measured.n:,} with a measured z>"

    @property
    def rate_unit(self) -> str:
        """What the rate is in."""
        return "relative to z = 1-2" if self.exposure is None else "per Gpc3 per yr"

    @property
    def star_formation(self) -> Floats:
        """The star-formation rate in each bin of z, relative to z = 1-2."""
        return relative_star_formation(self.z_edges, self.frame.cosmology)

    @property
    def verdict(self) -> str:
        """A sentence on what the pseudo-redshifts added, and what they assume."""
        drawn, imputed, measured = self.imputed.n - self.measured.n, self.imputed, self.measured
        if not drawn:
            return (
                "Every burst has a measured redshift, so pseudo-redshifts added nothing, and any "
                "bias in which bursts got one remains."
            )
        assert imputed.median is not None
        effect = f"give a median z of {imputed.median.value:.2f}"
        if measured.median:
            effect += f", against {measured.median.value:.2f} for the {measured.n:,} measured alone"
        return (
            f"Pseudo-redshifts for {drawn:,} of the bursts {effect}; they add only what "
            f"{self.labels:,} training redshifts imply for such bursts, and assume that bursts "
            "which look the same lie as far whether or not they got a redshift."
        )

    def to_dict(self) -> dict[str, Any]:
        """Everything but the imputed redshifts, ready for `json.dumps`."""
        limit = self.sample and {
            "value": self.sample.limit,
            "unit": self.sample.unit,
            "band_kev": list(self.sample.band),
            "is_default": self.sample.is_default,
            "typical_spectra": int(np.sum(~self.sample.has_spectrum)),
        }
        return {
            "n": self.imputed.n,
            "z_edges": self.z_edges.tolist(),
            **self.imputed.to_dict(),
            "measured": self.measured.to_dict(),
            "flux_limit": limit,
            "assumed_k": self.evolution,
            "exposure_yr": self.exposure,
            "rate_unit": self.rate_unit,
            "star_formation": json_numbers(self.star_formation),
            "imputations": len(self.redshifts),
            "models_without_uncertainty": list(self.dated_models),
            "drawn_from": self.drawn_from,
            "absent_models": list(self.absent_models),
            "left_out": self.left_out,
            "joined": self.joined,
            "photometric": self.photometric,
            "verdict": self.verdict,
            **self.frame.metadata(),
        }

    def to_table(self) -> Any:
        """An astropy Table of `columns`."""
        return to_astropy(self.columns(), self.metadata())

    def metadata(self) -> dict[str, Any]:
        """What a table of the bins records beside them."""
        fit, recorded = self.imputed.luminosities, dict[str, Any](self.frame.metadata())
        if fit and self.sample:
            recorded["fluxlim"] = f"{self.sample.limit:g} {self.sample.unit}"
            recorded |= {"k": json_numbers(fit.k.value), "loglref": fit.log_l_reference}
        return recorded

    def columns(self) -> list[Column]:
        """A row for each bin of z: the shares and the rates."""
        columns = [Column("z_lo", self.z_edges[:-1]), Column("z_hi", self.z_edges[1:])]
        nothing = Estimate(*np.full((3, len(self.z_edges) - 1), np.nan))
        unit = "" if self.exposure is None else "Gpc-3 yr-1"
        for prefix, found in (("", self.imputed), ("measured_", self.measured)):
            rate = found.luminosities.rate if found.luminosities else nothing
            for name, band, own in (("share", found.share or nothing, ""), ("rate", rate, unit)):
                names = band.to_dict(prefix + name)
                columns += [Column(n, v, own) for n, v in zip(names, band, strict=True)]
        return [*columns, Column("star_formation", self.star_formation)]


def bin_counts(redshifts: Floats, z_edges: Floats) -> Floats:
    """(catalogues, bins), from (catalogues, bursts). A bin holds its lower edge."""
    return np.diff([(redshifts < edge).sum(axis=1) for edge in z_edges], axis=0).T * 1.0


def _distribution(redshifts: Floats, z_edges: Floats, rng: np.random.Generator) -> Findings:
    if (count := redshifts.shape[1]) < FEWEST_FOR_A_DISTRIBUTION:
        needed = f"a distribution needs {FEWEST_FOR_A_DISTRIBUTION}"
        return Findings(count, refused=f"{count} bursts have a measured redshift, and {needed}")
    share = Estimate.of_shares(bin_counts(redshifts, z_edges) / count, count)
    resampled = Estimate.of(np.array([np.median(rng.choice(z, count)) for z in redshifts]))
    return Findings(count, share, resampled._replace(value=np.median(redshifts, axis=1).mean()))


def analyse(
    bursts: Measurements,
    z_measured: Floats,
    redshifts: Floats,
    labels: Floats,
    frame: RestFrame,
    rng: np.random.Generator,
    z_edges: ArrayLike = Z_EDGES,
    flux_limit: float | None = None,
    evolution: float | None = None,
    exposure: float | None = None,
    unscored: Measurements | None = None,
) -> Population:
    """From (imputations, bursts) redshifts, and the `labels` of the models that drew them."""
    z_edges, is_measured = np.asarray(z_edges, np.float64), given(z_measured)
    redshifts = np.where(is_measured, z_measured, redshifts.clip(*_Z_RANGE))
    imputed = _distribution(redshifts, z_edges, rng)
    measured = _distribution(redshifts[:, is_measured], z_edges, rng)
    behind = np.histogram(np.union1d(labels, z_measured[is_measured]), z_edges)[0]
    is_labelled, sample = behind >= _FEWEST_LABELS_IN_A_BIN, None

    def fit(
        part: FluxLimited, z: Floats, years: float | None, like: Luminosities | None
    ) -> Luminosities:
        z = z[:, part.rows].clip(*_Z_RANGE)
        return fit_luminosities(part, z, frame, z_edges, is_labelled, rng, evolution, years, like)

    def thinned(part: FluxLimited, whole: FluxLimited) -> tuple[FluxLimited, float | None]:
        """The bursts to fit, and the exposure of which they would be a fair share."""
        if len(part.rows) > MOST_IN_A_FIT:
            part = part.take(np.sort(rng.choice(len(part.rows), MOST_IN_A_FIT, replace=False)))
        return part, exposure and exposure * len(part.rows) / len(whole.rows)

    try:
        sample = flux_limited(bursts, flux_limit)
        if unscored is not None:
            _require_scored(sample, unscored)
        part, years = thinned(sample, sample)
        at_limit, higher = fit(part, redshifts, years, None), dict[float, Luminosities | None]()
        fewer = redshifts[: max(len(redshifts) // 4, _FEWEST_DRAWS_AT_A_HIGHER_LIMIT)]
        for brighter in map(part.above, HIGHER_LIMITS):
            higher[brighter.limit] = None
            if len(brighter.rows) >= FEWEST_BURSTS:
                with suppress(InputError):
                    higher[brighter.limit] = fit(brighter, fewer, years, at_limit)
        imputed.luminosities = at_limit.holding(higher)
    except InputError as error:
        imputed.refused, measured.refused = str(error), measured.refused or str(error)
    if sample and imputed.luminosities and not (measured.refused or is_measured.all()):
        part = sample.take(np.flatnonzero(is_measured[sample.rows]))
        try:
            if len(part.rows) < FEWEST_BURSTS:
                raise InputError(
                    f"{len(part.rows)} bursts above the limit have a measured redshift, and "
                    f"{FEWEST_BURSTS} are needed"
                )
            part, years = thinned(part, sample)
            measured.luminosities = fit(part, redshifts, years, imputed.luminosities)
        except InputError as error:
            measured.refused = str(error)
    if is_measured.all():  # the same bursts, which must not differ by the bootstrap's noise
        measured = imputed
    return Population(
        z_edges, imputed, measured, bursts.names, is_measured, redshifts, sample, evolution,
        exposure, frame, len(labels),
    )  # fmt: skip


def _require_scored(sample: FluxLimited, unscored: Measurements) -> None:
    lost = int(np.sum(unscored.column(sample.field) >= sample.limit))
    if lost > MOST_MISSING * (lost + len(sample.rows)):
        raise InputError(
            f"{lost:,} bursts above the limit have no estimate, so the other {len(sample.rows):,} "
            "are no complete sample"
        )


def checked_edges(z_edges: ArrayLike) -> Floats:
    """The edges of the bins in z as an array, unless no study could have them."""
    edges = np.asarray(z_edges, np.float64)
    if edges.ndim != 1 or len(edges) < 2 or not np.all(np.diff(edges) > 0):
        raise InputError("the edges of the redshift bins must be two or more rising numbers")
    if len(edges) > _MOST_BINS + 1:
        raise InputError(f"{len(edges) - 1:,} redshift bins are over the limit of {_MOST_BINS:,}")
    if edges[0] < 0 or edges[-1] > Z_EDGES[-1]:
        raise InputError(f"the edges of the redshift bins must be from 0 to {Z_EDGES[-1]}")
    return edges


def check_survey(
    flux_limit: float | None = None, evolution: float | None = None, exposure: float | None = None
) -> None:
    """Refuse settings that no catalogue could support."""
    for name, value in (("flux limit", flux_limit), ("exposure", exposure)):
        if value is not None and not 0 < value < inf:
            raise InputError(f"the {name} must be a positive number, not {value:g}")
    if evolution is not None and not K_RANGE[0] <= evolution <= K_RANGE[1]:
        raise InputError("the evolution must be from {:g} to {:g}".format(*K_RANGE))


def _require_enough(long: int, total: int, left_out: dict[str, int]) -> None:
    if long < FEWEST_FOR_A_DISTRIBUTION:
        losses = "".join(f"; {status}: {count}" for status, count in left_out.items())
        raise InputError(
            f"too few bursts for a population: {long} of {total} are long and scored, "
            f"and {FEWEST_FOR_A_DISTRIBUTION} are needed{losses}"
        )


def _imputed(z_measured: Floats, draw: Callable[[Mask, int], Floats]) -> Floats:
    """(imputations, bursts), from a function of the bursts to draw and the number of draws."""
    count = int(np.clip(_POINTS_IN_ALL_DRAWS // len(z_measured), _FEWEST_DRAWS, _MOST_DRAWS))
    redshifts, is_drawn = np.zeros((count, len(z_measured))), np.isnan(z_measured)
    redshifts[:, is_drawn] = draw(is_drawn, count)
    return redshifts


def _of_results(results: Results, study: Callable[..., Population]) -> Population:
    results = one_row_a_burst(results)
    left_out = {status: n for status, n in results.status_counts().items() if status != "ok"}
    is_short = is_called_short(results)
    is_long = results.ok & ~is_short
    # Photometry may name bursts that are not the catalogue's.
    is_timed = is_long & given(results.measurements.column("t90"))
    counted = is_timed if is_timed.sum() >= FEWEST_FOR_A_DISTRIBUTION else is_long
    others = {"classed as short": results.ok & is_short, "without a T90": is_long & ~counted}
    left_out |= {reason: int(each.sum()) for reason, each in others.items() if each.any()}
    _require_enough(len(rows := np.flatnonzero(counted)), len(results), left_out)
    # An order that the bursts alone decide, so that their draws do not depend on the file's.
    keys = [results.measurements.column(name) for name in ("t90", *BRIGHTNESS)]
    keys += [adopted := adopted_redshifts(results), results.z_hi90, results.z_est]
    rows = rows[np.lexsort([key[rows] for key in keys])]

    rng, z_measured = np.random.default_rng(results.seed), adopted[rows]
    redshifts = _imputed(z_measured, lambda own, n: draw_redshifts(results, rows[own], n, rng))
    is_unscored = ~(counted | is_short | results.has_status("short") | results.has_status("merger"))
    bursts, unscored = results.measurements.take(rows), results.measurements.take(is_unscored)
    labels = training_redshifts(results.manifests)
    drawing = set(results.model[rows[np.isnan(z_measured)]].tolist())
    dated = tuple(
        m["name"] for m in results.manifests if m["name"] in drawing and "uncertainty" not in m
    )
    return replace(
        study(bursts, z_measured, redshifts, labels, rng=rng, unscored=unscored),
        dated_models=dated,
        drawn_from="catalogue" if has_inputs(results) else "p(z)",
        left_out=left_out,
        joined=results.joined,
        photometric=int(is_photometric(results)[rows].sum()),
    )


def _of_stored(
    stored: Stored, study: Callable[..., Population], model: Any, seed: int
) -> Population:
    long, rng = StoredBursts(stored), np.random.default_rng(seed)
    _require_enough(len(rows := long.rows), long.total, long.left_out)
    models = long.models(model)
    redshifts = _imputed(long.z_adopted, lambda own, n: long.draw(rows[own], models, n, rng))
    labels = training_redshifts(each.manifest for each in models.values())
    return replace(
        study(Measurements(stored.names[rows], {}), long.z_adopted, redshifts, labels, rng=rng),
        drawn_from="p(z)" if np.isin(rows, stored.gridded_rows).all() else "percentiles",
        absent_models=tuple(name for name, each in models.items() if name != each.name),
        left_out=long.left_out,
        joined=long.joined,
        photometric=int(long.is_photometric.sum()),
    )


def population(
    results: Results | Any,
    *,
    flux_limit: float | None = None,
    evolution: float | None = None,
    exposure: float | None = None,
    z_edges: ArrayLike = Z_EDGES,
    cosmology: Any = None,
    band: tuple[float, float] | None = BOLOMETRIC,
    model: str | os.PathLike[str] | None = None,
    seed: int = 0,
) -> Population:
    """The redshift distribution of scored long bursts, and their luminosities and rate.

    `flux_limit` is in the unit and band of the catalogue's peak flux. `evolution` assumes a k
    in place of the fitted one. `exposure` is in years of the whole sky: the catalogue's span,
    times its duty cycle and the share of the sky in view.

    A result file, a qp file, a table of result columns or a list of them gives the distribution
    alone. Only these use `model`, the folder of your own model that made them, and `seed`.
    """
    z_edges, frame = checked_edges(z_edges), RestFrame(cosmology, band)
    check_survey(flux_limit, evolution, exposure)
    study = partial(
        analyse, frame=frame, z_edges=z_edges,
        flux_limit=flux_limit, evolution=evolution, exposure=exposure,
    )  # fmt: skip
    if isinstance(results, Results):
        return _of_results(results, study)
    stored = results if isinstance(results, Stored) else read_results(open_catalog(results).files)
    return _of_stored(stored, study, model, seed)
