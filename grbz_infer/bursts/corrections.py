"""What messages take back: an earlier version, a name, a value, or the burst itself.

Each rule goes by the circulars' numbers and dates, and none by the order in which they came.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isnan

from grbz_infer.bursts.fields import LIMITS
from grbz_infer.bursts.measurements import Fault
from grbz_infer.bursts.names import bare_name, name_kind, stated_names
from grbz_infer.bursts.reports import Point, Report

WITHDRAWN = Fault("skipped", "what was reported of the burst has been withdrawn")
NOT_A_GRB = Fault("skipped", "the event has been retracted, or found not to be a GRB")

_REDSHIFTS = ("redshift", "redshift_err", "quoted_redshift", *LIMITS)
_NOTICED_WITHIN = 2.0  # days, for a wrong name


@dataclass(slots=True)
class Claim:
    """One message's row, while corrections are applied to it."""

    row: int
    name: str
    values: dict[str, float]
    report: Report
    fault: Fault | None = None
    """Set if a correction has left it with nothing."""

    def withdraw(self, fault: Fault = WITHDRAWN) -> None:
        """Take back all that it measured."""
        self.values, self.fault = {}, fault
        self.report = self.report._replace(points=())

    def rename(self, name: str) -> None:
        """Give it to another burst. A trigger's date may have come from the wrong name."""
        if _dates(name) != _dates(self.name):
            self.values.pop("trigger_time", None)
        self.name = name


def _dates(name: str) -> list[str]:
    return [bare.removeprefix("EP")[:6] for bare in stated_names(name)]


def latest_versions(claims: Sequence[Claim]) -> list[Claim]:
    """Without the versions of a circular that an edit replaced."""
    latest: dict[tuple[bool, float], Claim] = {}
    for claim in claims:
        number = claim.report.circular_id
        key = (False, claim.row) if number is None else (True, number)
        if key not in latest or claim.report.replaces(latest[key].report):
            latest[key] = claim
    return list(latest.values())


def correct_names(claims: Sequence[Claim]) -> list[Claim]:
    """Rename misnamed circulars, given oldest first. Returns those that only may be misnamed."""
    numbered, doubtful = _by_number(claims), []
    for claim in claims:
        report = claim.report
        if not claim.name:  # a bare retraction is of the burst whose circular it cites
            claim.name = next((numbered[n].name for n in report.cited if n in numbered), "")
        if report.misnamed:
            for cited in (numbered[number] for number in report.misnamed if number in numbered):
                if not report.wrong_name or _has_name(cited, report.wrong_name):
                    cited.rename(claim.name)
        elif report.wrong_name and (suspect := _last_misnamed(claims, report)):
            if report.instrument:
                suspect.rename(claim.name)
            else:
                doubtful.append(suspect)
    return doubtful


def _by_number(claims: Sequence[Claim]) -> Mapping[float | None, Claim]:
    return {claim.report.circular_id: claim for claim in claims}


def _has_name(claim: Claim, name: str) -> bool:
    return stated_names(claim.name) == stated_names(name)


def _last_misnamed(claims: Sequence[Claim], correction: Report) -> Claim | None:
    """The wrong name may be a real burst's, so only the same team's last circular is suspect."""
    for claim in reversed(claims):
        report = claim.report
        if (
            report.instrument == correction.instrument
            and report.rank < correction.rank
            and _has_name(claim, correction.wrong_name)
        ):
            age = correction.sent - report.sent if correction.sent and report.sent else 0
            return claim if age <= _NOTICED_WITHIN else None
    return None


def correct_values(claims: Sequence[Claim]) -> None:
    """Apply one burst's corrections, given oldest first. A cited number of another's is a typo."""
    numbered = _by_number(claims)
    for claim in [claim for claim in claims if claim.report.corrects]:
        report = claim.report
        for number in numbered.keys() & report.withdraws:
            _withdraw(numbered[number], claim)
        for earlier in (other for other in claims if other.report.rank < report.rank):
            if report.retracts_afterglow:
                limits = tuple(point for point in earlier.report.points if point.is_limit)
                earlier.report = earlier.report._replace(points=limits)
            if report.corrects_redshift:
                earlier.values = {k: v for k, v in earlier.values.items() if k not in _REDSHIFTS}
        if report.is_not_grb:
            _deny(claims, claim)


def _withdraw(cited: Claim, correction: Claim) -> None:
    """New magnitudes leave a redshift standing, and a false afterglow leaves the gamma rays."""
    old, new = cited.report.points, correction.report.points
    if wrong := correction.report.wrong_fields:
        cited.values = {k: v for k, v in cited.values.items() if not _is_among(k, wrong)}
    elif old and (any(not point.is_limit for point in new) or cited.report.instrument):
        # One filter's slip spoils no other. Several point to a fault that they all share.
        filters = {point.filter for point in new}
        kept = (point for point in old if len(filters) == 1 and point.filter not in filters)
        cited.report = cited.report._replace(points=tuple(kept))
        correction.report = correction.report._replace(points=tuple(_timed(p, old) for p in new))
    else:
        cited.withdraw()


def _is_among(name: str, fields: Sequence[str]) -> bool:
    """Whether it is one of the fields, or an error or a mark of one, such as `t90_rough`."""
    return name in fields or name.rpartition("_")[0] in fields


def _timed(point: Point, replaced: Sequence[Point]) -> Point:
    """A corrected magnitude that states no time has that of the one point that it replaces."""
    same = [other for other in replaced if other.filter == point.filter]
    if len(same) == 1 and isnan(point.time) and isnan(point.mjd):
        return point._replace(time=same[0].time, mjd=same[0].mjd)
    return point


def _deny(claims: Sequence[Claim], denial: Claim) -> None:
    """The event is no GRB, unless later circulars show that it is, or that another has its name."""
    rank = denial.report.rank
    earlier = [claim for claim in claims if claim.report.rank <= rank]
    later = [claim for claim in claims if claim.report.rank > rank]
    since = max(claim.report.sent or claim.values.get("trigger_time", 0) for claim in earlier)
    # A mistyped trigger number must not undo a burst that has been measured.
    witnesses = later if _is_grbs(denial.name) else claims
    if since and any(claim.values.get("trigger_time", 0) > since for claim in later):
        for claim in earlier:
            claim.withdraw()
    elif not any(map(_shows_a_grb, witnesses)):
        for claim in claims:
            claim.withdraw(NOT_A_GRB)


def _shows_a_grb(claim: Claim) -> bool:
    return "redshift" in claim.values or ("fluence" in claim.values and _is_grbs(claim.name))


def _is_grbs(name: str) -> bool:
    return name_kind(bare_name(name)) is not None
