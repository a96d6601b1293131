"""From burst fields to a model's inputs. Training and scoring both go through here."""

from array import array
from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Each, Mask
from grbz_infer.bursts import marks
from grbz_infer.bursts.checks import (
    fails_papers_cuts,
    is_faultless,
    is_poor_fit,
    measured_shape,
    value_faults,
)
from grbz_infer.bursts.conversion import bat_power_law_index, convert_brightness, uvot_detected
from grbz_infer.bursts.fields import (
    AFTERGLOW,
    PEAK_SPECTRUM,
    SHORT_T90,
    SPECTRUM,
    UVOT_LIMITS,
    UVOT_MAGNITUDES,
)
from grbz_infer.bursts.measurements import Fault, Faults, Fit, Measurements, Values
from grbz_infer.inference.flags import AMBIGUOUS_CLASS, CONVERTED, DARK, NO_SPECTRUM, POOR_FIT
from grbz_infer.physics.elementwise import any_of, given, missing, or_else, where

_ASSUMED_T90_ERROR = 0.25  # relative; usual for GBM bursts that last a few seconds

FAILS_PAPERS_CUTS = {
    prefix: Fault(
        "missing_input",
        f"{prefix}epeak is from a poor fit by the paper's cuts: an error above 100%, or beta >= -2",
    )
    for prefix in ("", "peak_")
}
"""Such bursts are fainter, so the paper's models are not calibrated for them."""
_WRONG_SIGN = Fault("invalid_input", "alpha must be negative: it is minus BAT's photon index")


class Usual(NamedTuple):
    """An input's centre and spread among all long bursts. An Epeak's spread is that of its ln."""

    field: str
    centre: float
    spread: float

    def expected(self, value: Each, error: Each) -> Each:
        """The true value's mean, given its measurement: a loose one says little, and counts so."""
        is_energy = self.field.endswith("epeak")
        noise = (error / value if is_energy else error) / self.spread
        weight = 1 / (1 + noise * noise)
        if is_energy:
            return self.centre * (value / self.centre) ** weight
        return self.centre + (value - self.centre) * weight


@dataclass(frozen=True)
class Intake:
    """What a model takes in."""

    inputs: tuple[str, ...]
    requires: tuple[tuple[str, ...], ...]
    """A burst needs one field from each of these groups."""
    band: tuple[float, float]
    fit: Fit
    usual: tuple[Usual, ...] = ()
    """For the inputs whose errors it takes in."""

    @cached_property
    def requirements(self) -> list[tuple[tuple[str, ...], Fault]]:
        """Each required group, with the fault of a burst that has none of it."""
        return [(group, Fault("missing_input", _say_missing(group))) for group in self.requires]

    @cached_property
    def takes_bats_index(self) -> bool:
        """Whether alpha is the index of a plain power law in BAT's band."""
        return "alpha" in self.inputs and "epeak" not in self.inputs

    @cached_property
    def takes_uvot(self) -> bool:
        """Whether the `uvot_*` fields are inputs, as in 0.1.0's `swift`, and not photometry."""
        return "uvot_detected" in self.inputs

    def left_to_terms(self, values: Values) -> Values:
        """Without the evidence that the stack takes itself, which must not count twice."""
        return (
            {n: v for n, v in values.items() if n not in AFTERGLOW} if self.takes_uvot else values
        )

    @cached_property
    def spectra(self) -> list[tuple[str, tuple[str, ...]]]:
        """The prefix and the fields of each spectral fit that the model reads."""
        both = (("", SPECTRUM), ("peak_", PEAK_SPECTRUM))
        return [(prefix, names) for prefix, names in both if names[-1] in self.inputs]


class Prepared(NamedTuple):
    """One burst, or many, ready for a model."""

    inputs: list[Each]
    flags: Each
    wrong: Faults
    """What no other evidence can make up for."""
    lacking: Faults


def _say_missing(group: tuple[str, ...]) -> str:
    if len(group) == 1:
        return f"{group[0]} is missing"
    return f"one of {', '.join(group[:-1])} or {group[-1]} is needed"


def _in_single_precision(values: Values) -> Values:
    """That is all that FITS catalogues hold, so every format is rounded to it."""
    if isinstance(next(iter(values.values()), nan), np.ndarray):
        return {n: v.astype(np.float32, copy=False).astype(np.float64) for n, v in values.items()}
    return dict(zip(values, array("f", values.values()), strict=True))


def as_matrix(inputs: list[Each], rows: int) -> NDArray[np.float32]:
    """The inputs as the graph takes them."""
    columns = np.empty((len(inputs), rows), np.float32)
    for index, column in enumerate(inputs):
        columns[index] = column
    return np.ascontiguousarray(columns.T)


def prepare(values: Values, intake: Intake) -> Prepared:
    """Check the values, convert them to the model's conventions and hide poor fits from it."""
    values = _in_single_precision(values)
    wrong, faults = list(value_faults(values)), []
    for group, fault in intake.requirements:
        lacking = True
        for name in group:
            lacking = lacking & missing(values.get(name, nan))
        if any_of(lacking):
            faults.append((lacking, fault))

    changed, converted = convert_brightness(values, intake.band)
    converted = converted | (values.get(marks.CONVERTED, nan) > 0)
    any_poor, no_spectrum = False, True
    for prefix, names in intake.spectra:
        if values.keys().isdisjoint(names):
            continue
        alpha, beta, epeak = shape = measured_shape(values, prefix)
        no_spectrum = no_spectrum & missing(alpha) & missing(epeak)
        poor = is_poor_fit(values, prefix)
        any_poor = any_poor | poor
        has_beta = given(values.get(names[1], nan))
        if intake.fit == "comp":  # the cutoff part of a Band fit stands in for a Comptonized one
            converted = converted | has_beta
        if names[-1:] in intake.requires:  # the paper's models take every fit that it took
            if any_of(cut := fails_papers_cuts(values, prefix)):
                faults.append((cut, FAILS_PAPERS_CUTS[prefix]))
            continue
        converted = converted | where(poor, False, has_beta & missing(beta))
        hidden = poor | missing(epeak)
        for name, value in zip(names, shape, strict=True):
            changed[name] = where(hidden, nan, value)

    if intake.takes_bats_index:
        alpha, epeak = values.get("alpha", nan), values.get("epeak", nan)
        changed["alpha"] = bat_power_law_index(alpha, epeak)
        if any_of(is_rising := (alpha > 0) & missing(epeak)):
            wrong.append((is_rising, _WRONG_SIGN))
        no_spectrum = missing(alpha)
        converted = converted | (given(alpha) & given(epeak))
    for usual in intake.usual:
        if (error := values.get(f"{usual.field}_err")) is not None and usual.field in changed:
            value, is_loose = changed[usual.field], error > 0
            if intake.takes_bats_index:  # a curved fit's slope is far better known than its alpha
                is_loose = is_loose & missing(values.get("epeak", nan))
            changed[usual.field] = where(is_loose, usual.expected(value, error), value)
    is_dark = False
    if intake.takes_uvot:
        changed["uvot_detected"] = uvot_detected(values)
        is_dark = changed["uvot_detected"] == 0
        for magnitude, limit in zip(UVOT_MAGNITUDES, UVOT_LIMITS, strict=True):
            # A detection outranks a limit from another exposure.
            changed[limit] = where(given(values.get(magnitude, nan)), nan, values.get(limit, nan))

    t90 = values.get("t90", nan)
    may_be_short = t90 - or_else(values.get("t90_err", nan), _ASSUMED_T90_ERROR * t90) <= SHORT_T90
    flags = (
        NO_SPECTRUM * no_spectrum
        + POOR_FIT * any_poor
        + CONVERTED * converted
        + AMBIGUOUS_CLASS * may_be_short
        + DARK * is_dark
    )
    inputs = [changed[n] if n in changed else values.get(n, nan) for n in intake.inputs]
    return Prepared(inputs, flags, wrong, faults)


class PreparedTable(NamedTuple):
    """Many bursts, ready for a model."""

    matrix: NDArray[np.float32]
    flags: NDArray[np.uint8]
    faults: list[tuple[Mask, Fault]]
    ok: Mask


def prepare_table(bursts: Measurements, intake: Intake) -> PreparedTable:
    """`prepare` for a table, with the inputs as one matrix."""
    rows = len(bursts)
    with np.errstate(all="ignore"):  # invalid rows may hold anything
        inputs, flags, wrong, lacking = prepare(bursts.with_fit(intake.fit).values, intake)
        matrix = as_matrix(inputs, rows)
    faults = [
        (np.broadcast_to(mask, rows), fault) for mask, fault in (*bursts.faults, *wrong, *lacking)
    ]
    ok = np.broadcast_to(is_faultless(faults), rows)
    return PreparedTable(matrix, np.broadcast_to(flags, rows).astype(np.uint8), faults, ok)
