"""Each row's flux or limit, from magnitudes, fluxes and the many ways of marking a limit."""

import re
from math import log, nan
from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats, Mask
from grbz_infer.bursts.photometry import (
    LIMIT_SIGMAS,
    MAGNITUDES,
    MAX_ERROR,
    MICROJANSKY,
    flux_of,
)
from grbz_infer.errors import InputError
from grbz_infer.physics.elementwise import given, or_else
from grbz_infer.readers.photometry.columns import SAYS_LIMIT, Amounts, Columns
from grbz_infer.readers.photometry.remarks import Remarks
from grbz_infer.readers.tables.cells import is_missing
from grbz_infer.readers.tables.headers import squeeze
from grbz_infer.readers.tables.meaning import Meaning
from grbz_infer.readers.tables.units import microjanskys_in

_YES = re.compile(r"(?i)1(?:\.0*)?|t|true|y|yes")
_NO = re.compile(r"(?i)0(?:\.0*)?|f|false|n|no")
_SAYS_SEEN = re.compile(r"(?i)=|det(?:ect\w*)?")
_IN_MAGNITUDES = re.compile(r"(?i)mags?|magnitudes?|mag ?\(\s*\)")
_NOT_MEASURED = 90.0  # 99, 99.99 and the like
_NO_ERROR = 9.9  # 9.99, 99 or inf
_PER_MAGNITUDE = log(10) / 2.5
_SIGNIFICANT = 2.5  # sigmas, from which a flux that is called a limit is not a measured one


class Fluxes(NamedTuple):
    """As in `Point`. A row with neither a flux nor a limit has NaN."""

    flux: Floats
    flux_err: Floats
    is_limit: Mask
    is_absolute: Mask
    """Whether it was given in Jy, and so needs no system."""
    ebv: Floats


def _answers(columns: Columns, meaning: Meaning | None, limit_means: bool | None = None) -> Floats:
    """A column of yes and no as 1 and 0, and NaN where it is empty."""

    def answer(text: str) -> float:
        if limit_means is not None and (SAYS_LIMIT.fullmatch(text) or _SAYS_SEEN.fullmatch(text)):
            return bool(SAYS_LIMIT.fullmatch(text)) == limit_means
        if _YES.fullmatch(text) or _NO.fullmatch(text):
            return bool(_YES.fullmatch(text))
        if meaning and not is_missing(text):
            raise InputError(
                f"column {meaning.column.header!r} must say yes or no, or 1 or 0, not "
                f"{text[:40]!r}; correct it, or add {meaning.option(field='ignore')}"
            )
        return nan

    return columns.labels(meaning).map(answer)


def _is_depth(columns: Columns, meaning: Meaning) -> bool:
    """Whether a column of limits holds their values, rather than flags."""
    if columns.holds_numbers(meaning.column):
        values = columns.numbers(meaning)
        return bool(((values > 0) & (values != 1)).any())
    texts = columns.peek(meaning.column).stated()
    return any(re.search(r"[1-9]", t) and not _YES.fullmatch(t.lstrip("-")) for t in texts)


def _flags(columns: Columns) -> tuple[Mask, bool, dict[str, Meaning | None]]:
    """The rows that are called limits, whether any column could, and the columns of depths."""
    is_limit, depths = np.zeros(len(columns), bool), {}
    for field in ("mag_limit", "flux_limit"):
        own = [each for each in columns.all(field) if _is_depth(columns, each)]
        depths[field] = columns.one(field, own)
        for meaning in (each for each in columns.all(field) if each is not depths[field]):
            is_limit |= _answers(columns, meaning, limit_means=True) == 1
    for meaning in columns.all("detected"):
        is_limit |= _answers(columns, meaning, limit_means=False) == 0
    for column in (each for each in columns.unknown() if not columns.holds_numbers(each)):
        labels = columns.peek(column)
        if any(map(SAYS_LIMIT.fullmatch, labels.texts)):
            columns.use("mag_limit", column)
            is_limit |= labels.map(lambda text: bool(SAYS_LIMIT.fullmatch(text)), bool)
    return is_limit, not columns.used.keys().isdisjoint(("detected", *depths)), depths


def _errors(columns: Columns, meanings: list[Meaning]) -> Amounts:
    """At 1 sigma. Those on two sides are averaged."""
    if len(meanings) != 2 or not any(
        re.search(r"(?i)2$|lo|hi|up|plus|minus|pos|neg|^E_", each.column.header)
        for each in meanings
    ):
        meanings = (
            list(filter(None, [columns.one(meanings[0].field, meanings)])) if meanings else []
        )
    sides = [columns.amounts(each) for each in meanings] or [columns.amounts(None)]
    values = [side.values / each.sigmas for side, each in zip(sides, meanings, strict=False)]
    if len(values) == 2:
        values = [or_else((abs(values[0]) + abs(values[1])) / 2, or_else(*map(abs, values)))]
    return sides[0]._replace(values=values[0]) if values else sides[0]


def _require(columns: Columns, values: Floats, is_wrong: Mask, rule: str) -> None:
    if is_wrong.any():
        raise InputError(f"row {columns.first(is_wrong)} has {values[is_wrong][0]:g}, but {rule}")


def _magnitudes(columns: Columns, meaning: Meaning | None) -> Amounts:
    found = columns.amounts(meaning)
    if meaning is None:
        return found
    header = meaning.column.header
    as_flux = f"--column 'flux={header}" + " (uJy)" * (not meaning.units) + "'"
    for unit in (unit for unit in meaning.units if not _IN_MAGNITUDES.fullmatch(unit)):
        remedy = f"add {as_flux}" if microjanskys_in(unit) > 0 else "correct the header"
        raise InputError(f"column {header!r} cannot be in {unit!r}; {remedy}")
    is_none = abs(found.values) >= _NOT_MEASURED
    is_none &= (abs(found.values) < 100) | np.isinf(found.values) | (found.values == 999)
    mag = np.where(
        is_none | (found.values == 0) & (meaning.field == "mag_limit"), nan, found.values
    )
    rule = "a magnitude must be between {:g} and {:g}".format(*MAGNITUDES)
    rule += f"; for fluxes add {as_flux}" * (meaning.field == "mag" and columns.step == 1)
    _require(columns, mag, (mag < MAGNITUDES[0]) | (mag > MAGNITUDES[1]), rule)
    return found._replace(values=mag)


def _from_magnitudes(
    columns: Columns, depth: Meaning | None, is_limit: Mask, is_marked: bool
) -> tuple[Floats, Floats, Mask, Mask]:
    """Fluxes, their errors, the limits, and the rows whose magnitude is the corrected one."""
    observed = _magnitudes(columns, columns.one("mag"))
    corrected = _magnitudes(columns, columns.one("mag_corrected"))
    mag, limit = or_else(corrected.values, observed.values), _magnitudes(columns, depth).values
    is_limit = is_limit | observed.is_limit | corrected.is_limit
    errors = _errors(columns, columns.all("mag_err"))
    error = or_else(errors.values, or_else(corrected.errors, observed.errors))
    if not given(error).any() and (snr := columns.one("snr")):
        ratio = columns.numbers(snr)
        error = 1 / _PER_MAGNITUDE / np.where(ratio > 0, ratio, nan)
    is_limit |= errors.is_limit | (np.isnan(error) & (mag == limit))
    is_unsure = errors.is_nan & np.isnan(error) & given(mag) & ~is_limit
    if (is_marked and depth is None) or is_limit.any():
        is_unsure = is_unsure & False  # the table has another way to mark its limits
    elif is_unsure.any():
        columns.notes.append(
            f"an error of NaN was taken to mark a limit, as in row "
            f"{columns.first(is_unsure)}; a column detected can say otherwise"
        )
    is_limit = is_limit | is_unsure | (error >= _NO_ERROR) | (np.isnan(mag) & given(limit))
    error = np.where(is_limit | np.isnan(mag), nan, error)
    rule = "some catalogues write that error for a limit: write >22.5, or leave the error empty"
    _require(columns, error, (error == 0) & (error > 0).any(), rule)
    rule = f"mag_err must be 0 to {MAX_ERROR:g}"
    _require(columns, error, (error < 0) | (error > MAX_ERROR), rule)
    flux = flux_of(or_else(mag, limit))
    error = np.where(error == 0, nan, error * flux * _PER_MAGNITUDE)
    return flux, error, is_limit, given(corrected.values)


def _unit_of(meaning: Meaning) -> float:
    """In microjanskys; NaN if it has none that is a flux density's."""
    in_header = re.findall(r"(?i)(?:micro|[mnuμµ])?jy", meaning.column.header)[-1:]
    factors = {microjanskys_in(unit) for unit in meaning.units or in_header} or {nan}
    if len(factors) > 1:
        raise InputError(f"column {meaning.column.header!r} has two units; correct one")
    return factors.pop()


def _from_fluxes(
    columns: Columns, depth: Meaning | None, is_flagged: Mask, wanted: Mask
) -> tuple[Floats, Floats, Mask, Mask, Mask]:
    """Fluxes, errors, the limits, those that the error alone gives, and the rows in Jy."""
    meaning, sides = columns.one("flux"), columns.all("flux_err")
    if not (owner := meaning or depth):
        raise InputError("it has no magnitude or limit")
    if not sides and not columns.all("mag"):  # a bare `error`
        sides = [each for each in columns.all("mag_err") if "mag" not in each.column.header.lower()]
    unit = or_else(columns.labels(columns.one("flux_unit")).map(microjanskys_in), _unit_of(owner))
    scale = or_else(unit / MICROJANSKY, flux_of(columns.numbers(columns.one("zp"))))
    found, limit = columns.amounts(meaning), columns.numbers(depth)
    error = or_else(_errors(columns, sides).values, found.errors)
    if (wanted & np.isnan(scale) & given(or_else(found.values, or_else(error, limit)))).any():
        remedy = "convert them to Jy" if owner.units else f"give it, as with {owner.option('uJy')}"
        raise InputError(
            f"column {owner.column.header!r} has no unit of flux density; {remedy}, or add a "
            "column zp with the zero point"
        )
    error = error * (or_else(_unit_of(sides[0]) / MICROJANSKY, scale) if sides else scale)
    flux = found.values * scale
    limit = limit * (or_else(_unit_of(depth) / MICROJANSKY, scale) if depth else scale)
    # A measured flux says more than the limit that was made of it.
    is_limit = found.is_limit | np.isinf(error) | (is_flagged & ~(flux < _SIGNIFICANT * error))
    is_noise = np.isnan(or_else(flux, limit)) & given(error)  # as SkyPortal writes a non-detection
    is_limit |= np.isnan(flux)
    flux = or_else(flux, or_else(limit, LIMIT_SIGMAS * error))
    return flux, np.where(is_limit, nan, error), is_limit, is_noise, given(unit)


def _limit_sigmas(columns: Columns, depths: list[Meaning], remarks: Remarks) -> Floats:
    """The level of each row's limit."""
    keys = "".join(squeeze(each.column.header) for each in depths)
    owners = (*depths, *columns.all("mag_limit"), *columns.all("flux_limit"))
    stated = [each.sigmas for each in owners if each.sigmas != 1]
    stated += [5.0] * bool(re.search("five|m5|5sig", keys))
    level = or_else(stated[0] if stated else remarks.limit_sigmas, LIMIT_SIGMAS)
    own = columns.numbers(columns.one("limit_sigma"))
    _require(columns, own, own <= 0, "a limit's level must be positive")
    if "diffmaglim" in keys and not (stated or given(remarks.limit_sigmas) or given(own).any()):
        remedy = depths[0].option("5 sigma")
        columns.notes.append(f"its limits were taken as 3 sigma; if they are ZTF's, add {remedy}")
    return np.asarray(or_else(own, level))


def _without_dust(
    columns: Columns, is_corrected: Mask, remarks: Remarks
) -> tuple[Floats | None, Floats]:
    """Any magnitudes of extinction to remove now, and the E(B-V) that is left to the model."""
    said = or_else(_answers(columns, columns.one("corrected")), float(remarks.ebv == 0))
    is_done = is_corrected | (said == 1)
    ebv = or_else(columns.numbers(columns.one("ebv")), remarks.ebv if remarks.ebv else nan)
    if not (meaning := columns.one("extinction")):
        return None, np.where(is_done, 0.0, ebv)
    extinction = np.where(is_done, 0.0, columns.numbers(meaning))
    _require(columns, extinction, extinction < 0, "an extinction cannot be negative")
    if extinction.any():
        columns.notes.append(
            f"{meaning.column.header!r} was taken off the magnitudes as the Galaxy's extinction; "
            "if they are corrected already, say so in a column corrected"
        )
    return or_else(extinction, 0.0), np.where(given(extinction), 0.0, ebv)


def read_brightness(columns: Columns, remarks: Remarks) -> Fluxes:
    """A row's magnitude if it has one, else its flux, else its depth."""
    is_flagged, is_marked, depths = _flags(columns)
    flux = error = np.full(len(columns), nan)
    is_limit = is_corrected = is_noise = is_absolute = np.zeros(len(columns), bool)
    has_magnitudes = bool(columns.all("mag") or columns.all("mag_corrected"))
    if has_magnitudes:
        flux, error, is_limit, is_corrected = _from_magnitudes(
            columns, depths["mag_limit"], is_flagged, is_marked
        )
    if (columns.all("flux") or depths["flux_limit"]) and (wanted := np.isnan(flux)).any():
        found = _from_fluxes(columns, depths["flux_limit"], is_flagged, wanted)
        mine = (flux, error, is_limit, is_noise, is_absolute)
        flux, error, is_limit, is_noise, is_absolute = (
            np.where(wanted, theirs, own) for theirs, own in zip(found, mine, strict=True)
        )
    if not has_magnitudes and depths["mag_limit"]:
        limit = flux_of(_magnitudes(columns, depths["mag_limit"]).values)
        is_depth = np.isnan(flux) & given(limit)
        flux, is_limit, is_absolute = (
            or_else(flux, limit),
            is_limit | is_depth,
            is_absolute & ~is_depth,
        )
    sigmas = _limit_sigmas(columns, list(filter(None, depths.values())), remarks)
    flux = np.where(is_limit & ~is_noise, flux * (LIMIT_SIGMAS / sigmas), flux)
    extinction, ebv = _without_dust(columns, is_corrected, remarks)
    if extinction is not None:
        flux, error = flux * flux_of(-extinction), error * flux_of(-extinction)
    return Fluxes(flux, error, is_limit, is_absolute, ebv)
