"""How far to trust an estimate: the held-out skill on bursts with its inputs and its brightness."""

from collections.abc import Iterator, Mapping
from math import inf, nan, sqrt
from typing import Any, NamedTuple

import numpy as np

from grbz_infer.arrays import Each, Indices, Mask
from grbz_infer.bursts import marks
from grbz_infer.bursts.instruments import CODE_OF
from grbz_infer.bursts.photometry import CIRCULAR
from grbz_infer.inference.evidence import PRIOR
from grbz_infer.inference.features import prepare_table
from grbz_infer.inference.flags import EXTRAPOLATED
from grbz_infer.inference.missions import OWN_PRIORS, is_found_by
from grbz_infer.inference.terms.afterglow import XRT
from grbz_infer.inference.terms.host import GALAXY
from grbz_infer.inference.terms.limits import LIMIT
from grbz_infer.manifests import DEFAULT_MODEL, SWIFT_MODEL, Manifest, read_shipped
from grbz_infer.physics.elementwise import given
from grbz_infer.results import Results

ADVICE = "Quote the interval, not z_est alone."
HEADERS = ("Bursts", "Model: inputs, brightness", "r", "Mean error in z", "In the 90% interval")
ALARM, BEYOND_DOUBT = 0.5, 3.5
"""The P(z > 4) above which a burst is called distant, and the z past which that was right."""
UNREPORTED, REPORTED = "before any redshift report", "with a redshift report by 48 hours"
_ONLY_THE_PRIOR = "a first alert, with only the prior"
_REPLAYED = (DEFAULT_MODEL, SWIFT_MODEL)
_FOLLOWED_UP = 0.2


class TrackRecord(NamedTuple):
    """Some of the scored rows, and what held-out bursts like them scored."""

    rows: Indices
    model: str
    situation: str
    figures: Mapping[str, Any] | None
    """None where no held-out burst was like them."""

    @property
    def r(self) -> float | None:
        """The correlation with the true redshifts, if it is two errors above zero."""
        figures = self.figures
        return figures["r"] if figures and figures["r"] > 2 * figures["r_err"] else None

    @property
    def ranks(self) -> bool:
        """Whether the top fifth by P(z > 4) held more of those bursts than chance, by 2 sigma."""
        if not self.figures or not (count := self.figures.get("n_high_z")):
            return False
        chance = _FOLLOWED_UP + 2 * sqrt(_FOLLOWED_UP * (1 - _FOLLOWED_UP) / count)
        return bool(self.figures["high_z_in_top_fifth"] > chance)

    def sentence(self) -> str:
        """The figures in words."""
        if self.situation == _ONLY_THE_PRIOR:
            return "This is only the prior: nothing in it tells this burst from any other."
        if not (figures := self.figures):
            return (
                f"{self.model} has no held-out figures for this case ({self.situation}). {ADVICE}"
            )
        skill = f"had r = {self.r:.2f}" if self.r else "could not tell near from far,"
        return (
            f"On {figures['n']} held-out bursts like this ({self.situation}), {self.model} {skill} "
            f"and missed by {figures['mae']:.2f} in z on average; its 90% intervals held "
            f"{figures['coverage90']:.0%}. {ADVICE}"
        )

    def cells(self) -> tuple[str, ...]:
        """The figures under `HEADERS`."""
        who = (f"{len(self.rows):,}", f"{self.model}: {self.situation}")
        if not (figures := self.figures):
            return *who, "untested", "", ""
        r = f"{self.r:.2f}" if self.r else "no skill"
        return *who, r, f"{figures['mae']:.2f}", f"{figures['coverage90']:.0%}"


def is_in_situation(situation: Mapping[str, Any], inputs: Mapping[str, Each]) -> Each:
    """Whether a burst has the situation's inputs, each within its range."""
    matches = True
    for name in situation["needs"]:
        matches = matches & given(inputs.get(name, nan))
    for name, (low, high) in situation["ranges"].items():
        matches = matches & (inputs[name] >= (low or -inf)) & (inputs[name] < (high or inf))
    return matches


def _photometry_kinds(results: Results) -> tuple[str, ...]:
    if not results.afterglow:
        return ()
    from grbz_infer.inference.afterglow.kinds import KINDS

    return KINDS


def _stages(results: Results) -> dict[str, Mask]:
    """Most skill comes with the redshift report, which a galaxy's catalogued redshift is not."""
    is_reported = (results.z_measured > 0) | ~np.isin(results.z_reported_kind, ("", "host"))
    return {UNREPORTED: ~is_reported, REPORTED: is_reported}


def _has_circulars_points(results: Results) -> Mask:
    has_points = np.zeros(len(results), bool)
    if (photometry := results.measurements.photometry) is not None:
        for row in np.flatnonzero(results.scores.photometry_kind).tolist():
            has_points[row] = bool(photometry[row]) and (photometry[row].source == CIRCULAR).all()
    return has_points


def _of_the_replay(results: Results, name: str, left: Mask) -> Iterator[TrackRecord]:
    """The bursts with a host, or with photometry from circulars. It takes them out of `left`."""
    has_host, is_followed = results.has_evidence(GALAXY.name), _has_circulars_points(results)
    if not (left & (has_host | is_followed)).any():
        return
    kinds = results.scores.photometry_kind
    for stage, is_at_stage in _stages(results).items():
        situations = read_shipped("replay")[stage]["situations"] if name in _REPLAYED else {}
        groups = {GALAXY.name: ("a host galaxy", has_host)} | {
            label: (f"{label} in circulars", is_followed & (kinds == kind))
            for kind, label in enumerate(_photometry_kinds(results), 1)
        }
        for key, (label, is_in_group) in groups.items():
            left &= ~(rows := left & is_at_stage & is_in_group)
            yield TrackRecord(np.flatnonzero(rows), name, f"{label}, {stage}", situations.get(key))


def _of_model(results: Results, manifest: Manifest) -> Iterator[TrackRecord]:
    name = manifest["name"]
    left = results.ok & (results.model == name)
    batses = left & (results.measurements.column(marks.INSTRUMENT) == CODE_OF["batse"])
    yield TrackRecord(np.flatnonzero(batses), name, "BATSE's, which no redshift has tested", None)
    left &= ~batses
    limited = left & results.has_evidence(LIMIT.name)
    yield TrackRecord(np.flatnonzero(limited), name, "with a limit on z", None)
    left &= ~limited
    bare = left & (results.scores.evidence == PRIOR)
    yield TrackRecord(np.flatnonzero(bare), name, _ONLY_THE_PRIOR, None)
    left &= ~bare
    yield from _of_the_replay(results, name, left)
    for kind, label in enumerate(_photometry_kinds(results), 1):
        assert results.afterglow
        rows = left & (results.scores.photometry_kind == kind)
        left &= ~rows
        figures = results.afterglow["validation"]["kinds"].get(label)
        yield TrackRecord(np.flatnonzero(rows), f"{name} with photometry", label, figures)
    if results.afterglow:
        absorbed = left & results.has_evidence(XRT.name)
        left &= ~absorbed
        bats = absorbed & (name == SWIFT_MODEL) & results.has_evidence("bat")
        figures = results.afterglow["validation"]["xrt_column"]["BAT"]["with"]
        yield TrackRecord(np.flatnonzero(bats), name, "BAT and an X-ray column", figures)
        yield TrackRecord(np.flatnonzero(absorbed & ~bats), name, "with an X-ray column", None)
    beyond = left & results.has_flag(EXTRAPOLATED)
    yield TrackRecord(np.flatnonzero(beyond), name, "outside the training range", None)
    left &= ~beyond
    intake = results.intakes[name]
    inputs = dict(
        zip(intake.inputs, prepare_table(results.measurements, intake).matrix.T, strict=True)
    )
    # The best-informed situations come first.
    for label, situation in manifest["validation"].get("situations", {}).items():
        rows = left & is_in_situation(situation, inputs)
        left &= ~rows
        yield TrackRecord(np.flatnonzero(rows), name, label, situation)
    yield TrackRecord(np.flatnonzero(left), name, "these inputs at this brightness", None)


def track_records(results: Results) -> list[TrackRecord]:
    """The scored rows by situation, the commonest first."""
    groups = (each for manifest in results.manifests for each in _of_model(results, manifest))
    return sorted((each for each in groups if len(each.rows)), key=lambda each: -len(each.rows))


def trust_in(results: Results, row: int) -> list[str]:
    """One burst's track record, and what the replay found of its mission's bursts and of alarms."""
    one = results.take([row])
    lines = [record.sentence() for record in track_records(one)]
    if not lines or one.model[0] not in _REPLAYED:
        return lines
    stage = next(stage for stage, holds in _stages(one).items() if holds[0])
    for mission in OWN_PRIORS:
        if is_found_by(one.measurements.given(0), mission):
            figures = read_shipped("replay")[stage]["situations"][mission]
            lines.append(
                f"Few of {mission}'s bursts have tested it: {stage}, the 90% intervals held "
                f"{figures['coverage90']:.0%} of {figures['n']}."
            )
    if one.p_z_gt_4[0] > ALARM and _has_circulars_points(one)[0]:
        record = read_shipped("replay")[stage]
        lines.append(
            f"Of {record['alarms']} held-out bursts with P(z > 4) above {ALARM:.0%}, {stage}, "
            f"{record['right_alarms']} were beyond z = {BEYOND_DOUBT:g}. That counts only bursts "
            "that got a redshift, as dusty ones seldom do."
        )
    return lines
