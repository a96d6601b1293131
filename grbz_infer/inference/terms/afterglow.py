"""The afterglow as a term: its photometry, and its X-ray absorbing column."""

from collections.abc import Iterator
from math import nan
from typing import TYPE_CHECKING

import numpy as np

from grbz_infer.arrays import Singles
from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import AFTERGLOW
from grbz_infer.bursts.measurements import has_any
from grbz_infer.errors import InputError
from grbz_infer.inference.flags import CONFLICT, DARK, IN_TRAINING
from grbz_infer.inference.gridded import Gridded
from grbz_infer.inference.terms.term import Case, Clue, Contribution, Term
from grbz_infer.physics.elementwise import any_of, given

if TYPE_CHECKING:  # every start loads this module, and few need these
    from grbz_infer.bursts.photometry import Photometry
    from grbz_infer.inference.afterglow.model import Weighed

PHOTOMETRY = Clue(
    "photometry",
    "the photometry",
    (marks.POINTS, *AFTERGLOW),
    "multiplied by the likelihood of the afterglow's photometry: a power law, reddened by dust in "
    "the host and in the Galaxy (Schlegel et al. 1998; Schlafly & Finkbeiner 2011, unless the "
    "reddening was given) and absorbed by the intergalactic medium (Inoue et al. 2014), calibrated "
    "on bursts with redshifts (Dainotti et al. 2024; the Swift GRB table)",
)
XRT = Clue(
    "xrt",
    "the X-ray column",
    ("nh_excess",),
    "multiplied by the likelihood of the excess X-ray absorbing column (Grupe et al. 2007), fitted "
    "to values in the GCN Circulars",
)
_MOST_POINTS = 14
_REDDENING = {
    "given": "as given",
    "map": "from the map",
    "typical": "a typical value; give ebv, or ra and dec",
}


def _weigh_row(case: Case, row: int, masses: Singles) -> "tuple[Photometry, Weighed]":
    from grbz_infer.bursts.photometry import Photometry
    from grbz_infer.bursts.uvot import uvot_photometry
    from grbz_infer.inference.afterglow.model import FIELDS

    bursts, values = case.bursts, case.bursts.given(row)
    parts = [uvot_photometry(values)]
    if bursts.photometry is not None and bursts.photometry[row]:
        parts.append(bursts.photometry[row].distinct())
    points = parts[0] if len(parts) == 1 else Photometry.concatenate(parts)
    known = {name: values[name] for name in FIELDS if name in values}
    return points, case.likelihoods.afterglow.weigh(points, masses.astype(np.float64), **known)


def weigh_photometry(case: Case) -> "tuple[Photometry, Weighed] | None":
    """All of one burst's points, and what they make of its p(z); None if it has none."""
    has_points = any_of(has_any(case.bursts.values, PHOTOMETRY.fields))
    return _weigh_row(case, 0, case.masses()[0]) if has_points else None


def _weigh(case: Case) -> Contribution:
    from grbz_infer.inference.afterglow.kinds import KINDS

    bursts, masses, model = case.bursts, case.masses(), case.likelihoods.afterglow
    flags, kind = np.zeros(len(bursts), np.uint16), np.zeros(len(bursts), np.uint8)
    refused = {}
    for row in range(len(bursts)):
        try:
            _, weighed = _weigh_row(case, row, masses[row])
        except InputError as error:  # one burst's must not stop a catalogue or a stream
            refused[row] = str(error)
            continue
        masses[row] = weighed.masses
        flags[row] = CONFLICT * bool(weighed.conflict) + DARK * (weighed.kind == KINDS[0])
        if weighed.has_weight:
            kind[row] = 1 + KINDS.index(weighed.kind)
            flags[row] |= IN_TRAINING * model.known.one(bursts.names[row]).in_training
    used = {PHOTOMETRY.name: kind > 0, XRT.name: given(bursts.column("nh_excess"))}
    return Contribution(Gridded(masses), used, flags, kind, refused)


def _explain(case: Case) -> Iterator[str]:
    values = case.bursts.given(0)
    if "nh_excess" in values:
        yield from ["X-ray column:", f"  nh_excess = {values['nh_excess']:.4g} cm-2"]
    if not (photometry := weigh_photometry(case)):
        return
    points, weighed = photometry
    account, each_point = weighed.explain(), list(points)
    yield "Photometry:" if weighed.has_weight else "Photometry, which hardly moves p(z):"
    for fate in dict.fromkeys(account.fates):
        own = [index for index, each in enumerate(account.fates) if each == fate]
        yield from (f"  {each_point[index]}: {fate}" for index in own[:_MOST_POINTS])
        if len(own) > _MOST_POINTS:
            yield f"  and {len(own) - _MOST_POINTS:,} more points: {fate}"
    if reddening := account.reddening:
        yield f"  Galactic E(B-V) = {reddening.ebv:.3f}, {_REDDENING[reddening.source]}"
    if weighed.conflict:
        yield f"  Conflict: {weighed.conflict}."
    for peak in account.peaks if weighed.has_weight else ():
        low, high = peak.z_range
        is_excluded = high < values.get("z_min", nan) or low > values.get("z_max", nan)
        wrong = ""
        if account.sed and peak.wrong is not None:
            what = "limit" if account.sed.is_limit[peak.wrong] else "detection"
            wrong = f" It also needs the {what} in {account.sed.filter[peak.wrong]} to be wrong."
        yield (
            f"  The solution at z = {low:.2f} to {high:.2f} ({peak.probability:.0%}) needs, at "
            f"z = {peak.z:.2f}, host dust of A_V = {peak.av:.2f} ({peak.dust_law}) and a spectral "
            f"slope of {peak.slope:.2f}.{wrong}" + " It lies outside the limits on z." * is_excluded
        )


TERM = Term("afterglow", (PHOTOMETRY, XRT), _weigh, _explain)
