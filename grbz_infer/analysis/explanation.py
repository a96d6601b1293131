"""In plain words: what one burst's p(z) rests on, what was left out, and what each piece did."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import nan

import numpy as np

from grbz_infer.bursts import marks
from grbz_infer.bursts.checks import has_loose_tail, poor_fit_reasons, sound_rows
from grbz_infer.bursts.fields import (
    BRIGHTNESS,
    FIELDS,
    LIMITS,
    MEASURED,
    PEAK_SPECTRUM,
    SPECTRUM,
)
from grbz_infer.bursts.instruments import INSTRUMENTS
from grbz_infer.bursts.measurements import Measurements, energy_band, instrument_code, peak_window
from grbz_infer.bursts.photometry import Photometry
from grbz_infer.estimator import Estimator
from grbz_infer.inference.afterglow.model import Weighed
from grbz_infer.inference.distribution import Distribution
from grbz_infer.inference.features import Intake, prepare
from grbz_infer.inference.missions import OWN_PRIORS, is_found_by
from grbz_infer.inference.product import Product
from grbz_infer.inference.terms import CLUES, TERM_FIELDS, afterglow
from grbz_infer.inference.terms.term import Case, Term
from grbz_infer.manifests import DEFAULT_MODEL, SWIFT_MODEL
from grbz_infer.messages.collation import alone
from grbz_infer.messages.message import Message, by_reason
from grbz_infer.physics.elementwise import given
from grbz_infer.results import Result, Results

_STEPS = {
    "the duration and brightness": ("t90", *BRIGHTNESS),
    "the spectrum": SPECTRUM,
    "the peak spectrum": PEAK_SPECTRUM,
} | {clue.title: clue.fields for clue in CLUES}
_KEY = ("t90", "epeak", "fluence", "redshift", *LIMITS)
_CONVENTIONS = ("emin", "emax", "peak_window", "ebv")


def _amount(field: str, value: float) -> str:
    return f"{value:.4g} {FIELDS[field].unit}".strip()


def _source(values: Mapping[str, float], field: str) -> str:
    """The instrument, if the reader knew it. A spectrum's is noted on its Epeak."""
    lent = "epeak" if field in SPECTRUM else "peak_epeak" if field in PEAK_SPECTRUM else field
    code = values.get(f"{lent}_from", values.get(marks.INSTRUMENT))
    return f", from {INSTRUMENTS[int(code)].title}" if code else ""


def _conversion(values: Mapping[str, float], field: str, taken: float, intake: Intake) -> str:
    if np.isclose(taken, values[field], rtol=1e-5, atol=0):
        return ""
    if intake.takes_bats_index and field == "alpha" and "epeak" in values:
        return f"; its slope in BAT's band is {taken:.3g}"
    if field not in BRIGHTNESS:
        return f"; its error draws it towards the usual value, to {_amount(field, taken)}"
    window = "" if field == "fluence" else f" on {peak_window(values, field):g} s"
    stated = "{:g}-{:g} keV".format(*energy_band(values, field)) + window
    wanted = "{:g}-{:g} keV".format(*intake.band) + " on 1.024 s" * bool(window)
    return f"; converted from {stated} to {_amount(field, taken)} in {wanted}"


def _why_unused(values: Mapping[str, float], field: str, result: Result, intake: Intake) -> str:
    if field == "redshift":
        return "a measured redshift is reported, and never enters p(z)"
    if field not in intake.inputs:
        return f"{result.model} does not take it"
    prefix = "peak_" * (field in PEAK_SPECTRUM)
    if field.endswith("beta") and has_loose_tail(values, prefix):
        return "its error is above 1, so the fit is read as Comptonized"
    if field in (*SPECTRUM, *PEAK_SPECTRUM):
        reasons = (reason for reason, holds in poor_fit_reasons(values, prefix).items() if holds)
        use = ", and serves at most to convert a band" * ("converted" in result.flags)
        return f"the fit is poor, as {next(reasons, 'it has no Epeak')}{use}"
    return "the detection in that filter outranks it"


def _inputs(values: Mapping[str, float], result: Result, intake: Intake) -> Iterator[str]:
    prepared = prepare(values, intake)
    taken = dict(zip(intake.inputs, prepared.inputs, strict=True))
    if prepared.lacking:
        yield f"The prior stands in for the gamma rays, as {prepared.lacking[0][1].reason}."
    else:
        title = INSTRUMENTS[int(instrument_code(values))].title
        yield f"The {result.model} model scores the gamma rays, as measured by {title}."
    for mission in OWN_PRIORS:
        if is_found_by(values, mission) and result.model in (DEFAULT_MODEL, SWIFT_MODEL):
            yield f"{mission} found the burst, so p(z) starts from that mission's own prior."
    used, unused = [], []
    for field in (name for name in MEASURED if name in values and name not in _CONVENTIONS):
        line = f"  {field} = {_amount(field, values[field])}"
        if field in TERM_FIELDS and field in intake.left_to_terms(values):
            continue
        if prepared.lacking and field != "redshift":
            unused.append(f"{line}: the model cannot run without the rest")
        elif given(taken.get(field, nan)):
            used.append(
                line + _source(values, field) + _conversion(values, field, taken[field], intake)
            )
        else:
            unused.append(f"{line}: {_why_unused(values, field, result, intake)}")
    for heading, lines in (("Used:", used), ("Left out:", unused)):
        yield from [heading, *lines] if lines else []


def _author(values: Mapping[str, float], message: Message | None) -> str:
    """A measurement's instrument, its circular, or both."""
    code = int(instrument_code(values))
    if not (number := message and message.circular_id):
        return INSTRUMENTS[code].title
    return f"{INSTRUMENTS[code].title}, GCN {number:g}" if code else f"GCN {number:g}"


def _merged(results: Results, row: int) -> Iterator[str]:
    """The gamma-ray measurements and redshifts that a merged burst had to choose from."""
    rows, burst_of, _ = results.origin
    if burst_of is None:
        return
    own, lines = rows.take(burst_of == row), []
    messages = [None] * len(own) if own.messages is None else own.messages.tolist()
    for index, is_sound in enumerate(sound_rows(own)):
        values = own.given(index)
        if stated := [f"{name} = {_amount(name, values[name])}" for name in _KEY if name in values]:
            lines.append(
                f"  {_author(values, messages[index])}: {', '.join(stated)}"
                + " (invalid)" * (not is_sound)
            )
    if len(lines) > 1:
        yield "Merged, by taking the best-informed measurement and filling its gaps:"
        yield from lines
    if results.measurements.column(marks.DISAGREES)[row] > 0:
        yield "The burst's measurements disagree: on its class, its redshift or what stands."


def _unread(results: Results, row: int) -> Iterator[str]:
    """What the burst's messages hold that looks like evidence, and was not used."""
    rows, burst_of, _ = results.origin
    if rows.messages is not None:
        own = [alone(rows.messages[row])] if burst_of is None and rows.messages[row] else []
        own = own if burst_of is None else list(filter(None, rows.messages[burst_of == row]))
        lines = [
            f"  {f'GCN {message.circular_id}: ' * bool(message.circular_id)}{line}"
            for message in own
            for line in by_reason(message.unread)
        ]
        yield from ["Left out of the messages:", *lines] if lines else []


def _cases(estimator: Estimator, results: Results, row: int) -> dict[Term, Case]:
    stack, burst = results.gamma_ray_distribution.take([row]), np.array([row])
    intake = results.intakes[results[row].model]
    return Product(stack, results.measurements.take(burst), intake, estimator).cases


def explain_photometry(
    estimator: Estimator, results: Results, row: int
) -> tuple[Photometry, Weighed] | None:
    """One scored row's points and what they made of its p(z); None if it has none."""
    case = _cases(estimator, results, row).get(afterglow.TERM)
    return afterglow.weigh_photometry(case) if case else None


def _step(label: str, distribution: Distribution) -> str:
    low, high = distribution.interval(0.68)
    figures = f"{distribution.median():.2f} (68%: {low:.2f} to {high:.2f})"
    return f"  {label:<36}z = {figures}, P(z > 4) = {distribution.sf(4):.1%}"


def _steps(estimator: Estimator, burst: Measurements, prior: Distribution) -> Iterator[str]:
    yield "How far each piece moved p(z):"
    yield _step("the prior", prior)
    later = {field for fields in _STEPS.values() for field in fields}
    for label, fields in _STEPS.items():
        later -= set(fields)
        if any(given(burst.column(field)[0]) for field in fields):
            so_far = {name: v for name, v in burst.values.items() if name not in later}
            step = estimator.predict_measurements(replace(burst, values=so_far))[0]
            if step.status == "ok":
                yield _step(f"with {label}", step)


def explain(estimator: Estimator, results: Results, row: int) -> list[str]:
    """The lines of the account of one row of the estimator's results."""
    result = results[row]
    if result.status != "ok":
        return [
            f"There is no estimate: {result.reason}.",
            *_merged(results, row),
            *_unread(results, row),
        ]
    intake = results.intakes[result.model]
    burst = replace(
        results.measurements.take(np.array([row])).with_fit(intake.fit), alternatives={}
    )
    values = burst.given(0)
    lines = [*_merged(results, row), *_inputs(values, result, intake)]
    for term, case in _cases(estimator, results, row).items():
        lines += term.explain(case)
    lines += _unread(results, row)
    if "extrapolated" in result.flags:
        lines.append("An input lies outside the training range, so p(z) is widened.")
    is_explained = values.get(marks.DISAGREES) or any("Conflict:" in line for line in lines)
    if "conflict" in result.flags and not is_explained:
        lines.append("The pieces disagree: one rules out nearly all that the others allow.")
    return [*lines, *_steps(estimator, burst, results.priors()[result.model])]
