"""The tables on `plan`: its forecasts and choices of filter, on bursts that no fit saw."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import isnan, log10, nan
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grbz_infer.analysis.planning.exposures import Exposure, Target, weigh_exposures
from grbz_infer.arrays import Floats
from grbz_infer.bursts.filters import band_of
from grbz_infer.bursts.photometry import AB, LATEST, UNKNOWN_SYSTEM, Photometry
from grbz_infer.inference.afterglow.model import FIELDS, AfterglowModel
from grbz_infer.inference.afterglow.points import distinct_passbands, find_reddening, to_ab
from grbz_infer.inference.gridded import cell_of
from grbz_infer.times import DAY, HOUR
from train.afterglow.cases import read_cases
from train.afterglow.circulars import Reported, Sent, merged, read_messages
from train.afterglow.folds import Fitter, Split
from train.afterglow.gamma_rays import Population, fit_prior, read_population
from train.afterglow.grblc import read_grblc
from train.data.sources import DataFiles
from train.studies.pages import markdown_table, with_error, write_page

GRBLC, CIRCULARS = "grbLC", "Circulars"
MOMENTS, AHEAD = (1, 6), (1, 6, 24)
"""Hours: from the trigger to each forecast, and from there to what it predicts."""

_FOLDS, _DRAWS, _RESAMPLES = 5, 1000, 1000
_NEAR = 1.5  # the factor within which a point is so many hours ahead
_USUAL_ERROR, _USUAL_DEPTH = 0.15, 21.0
_THREE_SIGMA = 2.5 / np.log(10) / 3  # mag


class Followed(NamedTuple):
    """One burst's photometry from one source."""

    source: str
    burst: int
    whole: Reported
    known: Sequence[Reported]
    """At each of `MOMENTS`: what had been observed or, of circulars, sent."""


class Check(NamedTuple):
    """One forecast against the detection that followed."""

    source: str
    burst: int
    ahead: int
    was_seen: bool
    quantile: float
    """Of the observed magnitude among the draws."""
    given_detection: float
    """The same among the draws that this exposure would have detected."""
    half_width: float


class Choice(NamedTuple):
    """The bits of log score that each way of choosing a second filter gained."""

    source: str
    burst: int
    plan: float
    random: float
    bluest: float
    reddest: float
    expected: float


def curves_of(
    population: Population, sent: Mapping[int, Sequence[Sent]], grblc: Mapping[str, Photometry]
) -> list[Followed]:
    """Of the bursts with redshifts. Only timed points in a stated system are kept."""
    burst_of = {key: b for b in sent for key in population.keys[b]}

    def placed(burst: int, reported: Reported | None, until: float = LATEST) -> Reported:
        points, values = reported or Reported(Photometry())
        is_kept = (points.time > 0) & (points.time <= until) & (points.system != UNKNOWN_SYSTEM)
        place = dict(zip(("ra", "dec"), population.position[burst].tolist(), strict=True))
        fields = {name: values[name] for name in FIELDS if name in values}
        return Reported(points.take(is_kept & (points.flux > 0)), fields | place)

    curves = [
        Followed(GRBLC, b, placed(b, whole), [placed(b, whole, hours * HOUR) for hours in MOMENTS])
        for key, points in grblc.items()
        if key in burst_of
        for b, whole in [(burst_of[key], Reported(points))]
    ]
    for burst, own in sent.items():
        if any(each.message.points for each in own):
            *known, whole = (
                placed(burst, merged([each.message for each in own if each.delay <= until]))
                for until in (*(hours * HOUR for hours in MOMENTS), LATEST)
            )
            curves.append(Followed(CIRCULARS, burst, whole, known))
    return [curve for curve in curves if not curve.whole.points.is_limit.all()]


def _as_observed(model: AfterglowModel, reported: Reported) -> tuple[Floats, Floats]:
    """Each point's magnitude and its exposure's depth, on the scale of a forecast."""
    points, values = reported
    reddening = find_reddening(model.tables, *(values.get(n, nan) for n in ("ebv", "ra", "dec")))
    passbands, band = distinct_passbands(points)
    seen = list(map(model.templates.of, passbands))
    own, plain = (
        to_ab(each, reddening, seen, band)[0]
        for each in (points, points.replace(system=AB, ebv=nan))
    )
    mag = points.mag + own - plain
    deeper = 2.5 * np.log10(np.maximum(_THREE_SIGMA / _errors(points), 1))
    return mag, np.where(points.is_limit, mag, mag + deeper)


def _errors(points: Photometry) -> Floats:
    return np.maximum(np.nan_to_num(points.mag_err, nan=_USUAL_ERROR), 0.01)


def _target(model: AfterglowModel, points: Photometry, values: Mapping[str, float]) -> Target:
    return Target(model.weigh(points, model.fitted.population, **values).masses, points, values)


def check_forecasts(
    model: AfterglowModel, curve: Followed, rng: np.random.Generator
) -> Iterator[Check]:
    """At each moment and horizon, the detection that is nearest to it in time."""
    points = curve.whole.points
    mag, depth = _as_observed(model, curve.whole)
    for hours, known in zip(MOMENTS, curve.known, strict=True):
        later = np.where(points.is_limit, 0, points.time / HOUR - hours)
        off = abs(np.log10(np.maximum(later, 1e-9) / np.array(AHEAD)[:, None]))
        ahead = np.array(AHEAD)[is_near := off.min(axis=1) < log10(_NEAR)]
        if not len(rows := (off + 1e-9 * rng.random(len(points))).argmin(axis=1)[is_near]):
            continue
        target = _target(model, *known)
        drawn = target.forecast(model, points.passband[rows], points.time[rows], rng, _DRAWS).mags
        low, high = np.quantile(drawn, (0.16, 0.84), axis=0)
        drawn += _errors(points)[rows] * rng.standard_normal(drawn.shape)
        brighter, detected = (drawn < mag[rows]).sum(axis=0), (drawn < depth[rows]).sum(axis=0)
        figures = brighter / _DRAWS, brighter / np.maximum(detected, 1), (high - low) / 2
        for horizon, *own in zip(ahead.tolist(), *figures, strict=True):
            yield Check(curve.source, curve.burst, horizon, not known.points.is_limit.all(), *own)


def usual_depths(model: AfterglowModel, curves: Sequence[Followed]) -> dict[tuple[str, str], float]:
    """By source and band. A burst's own errors would give its brightness away."""
    depths = defaultdict(list)
    for curve in curves:
        bands = np.array([band_of(each) for each in curve.whole.points.passband])
        depth = _as_observed(model, curve.whole)[1]
        for band in set(bands.tolist()):
            depths[curve.source, band].append(np.median(depth[bands == band]))
    return {key: float(np.median(each)) for key, each in depths.items()}


def choose_filter(
    model: AfterglowModel, curve: Followed, z: float, depths: Mapping[tuple[str, str], float]
) -> Choice | None:
    """Of the first day: the band of the first detection is known, and one other is revealed."""
    points, values = curve.whole
    if (points := points.take(points.time <= DAY)).is_limit.all():
        return None
    bands = np.array([band_of(each) for each in points.passband])
    first = bands[np.where(points.is_limit, np.inf, points.time).argmin()]
    others = sorted(set(bands.tolist()) - {first})
    if len(others) < 2:
        return None
    passbands = {band: points.passband[bands == band][0] for band in others}
    others.sort(key=lambda band: model.templates.of(passbands[band]).wavelength)
    target = _target(model, points.take(bands == first), values)
    exposures = [
        Exposure(band, passbands[band], depths.get((curve.source, band), _USUAL_DEPTH))
        for band in others
    ]
    times = np.array([np.median(points.time[bands == band]) for band in others])
    best = weigh_exposures(model, target, exposures, times, draws=3 * _DRAWS).filters[0]
    cell = cell_of(np.array(z))
    revealed = (_target(model, points.take(np.isin(bands, (first, b))), values) for b in others)
    gains = np.log2([each.masses[cell] / target.masses[cell] for each in revealed])
    chosen = gains[others.index(best.filter)]
    return Choice(curve.source, curve.burst, chosen, gains.mean(), gains[0], gains[-1], best.bits)


def _resampled(values: Floats, burst: Sequence[int], rng: np.random.Generator) -> Floats:
    """(1 + resamples, columns): the means, and then those of bursts drawn anew."""
    _, own = np.unique(burst, return_inverse=True)
    counts = rng.multinomial(own.max() + 1, np.full(own.max() + 1, 1 / (own.max() + 1)), _RESAMPLES)
    weights = np.vstack([np.ones(len(own)), counts[:, own]])
    return np.asarray(weights @ values / weights.sum(axis=1, keepdims=True))


def coverage_table(checks: Sequence[Check], rng: np.random.Generator) -> str:
    """By source and horizon, and last for the bursts that had not been seen yet."""
    groups = {
        f"{source}, {ahead} h ahead": [
            c for c in checks if c.was_seen and (c.source, c.ahead) == (source, ahead)
        ]
        for source in (GRBLC, CIRCULARS)
        for ahead in AHEAD
    } | {"Both, before any detection": [c for c in checks if not c.was_seen]}
    rows = []
    for label, own in groups.items():
        if not own:
            continue
        quantile, given, half_width = np.array([check[-3:] for check in own]).T
        holds = abs(np.array([quantile, given]).T - 0.5) < 0.34
        means = 100 * _resampled(holds, [check.burst for check in own], rng)
        plain, detected = (f"{each[0]:.0f} ± {each[1:].std():.0f}%" for each in means.T)
        sides = f"{(quantile <= 0.16).mean():.0%}", f"{(quantile >= 0.84).mean():.0%}"
        rows.append([label, len(own), f"{np.median(half_width):.2f}", plain, *sides, detected])
    headers = ["Forecasts", "Half-width, mag", "68% holds", "Brighter", "Fainter"]
    return markdown_table(["", *headers, "Holds, given a detection"], rows)


def choice_table(choices: Sequence[Choice], rng: np.random.Generator) -> str:
    """The mean gain of each way of choosing."""
    rows = []
    for label in (GRBLC, CIRCULARS, "Both"):
        own = [choice for choice in choices if label in (choice.source, "Both")]
        means = _resampled(np.array([c[2:] for c in own]), [c.burst for c in own], rng).T
        plan, random, bluest, _, expected = means
        gains = (with_error(each[0], each[1:].std()) for each in (*means[:4], plan - bluest))
        low, high = np.quantile(plan[1:] / random[1:], (0.16, 0.84))
        ratio = f"{plan[0] / random[0]:.1f} ({low:.1f}-{high:.1f})"
        rows.append([label, len(own), *gains, ratio, f"{expected[0]:.2f}"])
    ways = ["`plan`", "Random", "Bluest", "Reddest", "`plan` less bluest", "`plan` over random"]
    return markdown_table(["", "Bursts", *ways, "`plan` expected"], rows)


def held_out_models(
    files: DataFiles, population: Population, seed: int
) -> Iterator[tuple[Split, AfterglowModel]]:
    """Each fold's. The prior stands in for the gamma rays, whose stack takes long to refit."""
    model = AfterglowModel()
    fitter = Fitter(model.templates, read_cases(files, population, model.templates), population.z)
    fold = np.random.default_rng(seed).permutation(len(population.z)) % _FOLDS
    for index in range(_FOLDS):
        prior = fit_prior(population, training := fold != index)
        split = Split(training, np.tile(prior, (len(fold), 1)), prior)
        yield split, model.refitted(fitter.fit(split))


def write_planning(folder: Path, output: Path, seed: int = 0) -> None:
    """Bring the pages in the `output` folder up to date."""
    files, rng = DataFiles(folder), np.random.default_rng(seed)
    population = read_population(files)
    labels = population.dataset.sample.labels
    known = {burst: labels[burst] for burst, z in enumerate(population.z) if not isnan(z)}
    curves = curves_of(population, read_messages(files, known), read_grblc(files["grblc"]))
    checks, choices = list[Check](), list[Choice]()
    for split, model in held_out_models(files, population, seed):
        depths = usual_depths(model, [curve for curve in curves if split.training[curve.burst]])
        for curve in curves:
            if not split.training[curve.burst]:
                checks += check_forecasts(model, curve, rng)
                if choice := choose_filter(model, curve, population.z[curve.burst], depths):
                    choices.append(choice)
    tables = {
        "plan coverage": coverage_table(checks, rng),
        "plan choice": choice_table(choices, rng),
    }
    write_page(output, tables, {})
