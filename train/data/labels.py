"""Deciding which bursts have a redshift to train on, and what it is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import cast

from grbz_infer.bursts.fields import SAME_REDSHIFT
from grbz_infer.bursts.names import bare_name, gcn_key, named_day
from train.data import objections
from train.data.archive import Archive, Archived, read_circulars
from train.data.catalogues import CATALOGUES, GBM, KONUS_I, KONUS_II
from train.data.detections import detections, is_short, locate
from train.data.mergers import MERGERS
from train.data.redshift_lists import Claim, bat_claims, konus_claims, read_greiner
from train.data.sightings import (
    Sighting,
    as_arrays,
    bat_sightings,
    closest,
    read_grbweb,
    read_table,
)
from train.data.sources import DataFiles

PRECEDENCE = ("BAT", "Konus-Wind", "Greiner")
# Copies of Greiner's table may have lost its marks from here on, so circulars must bear it out.
_CHECKED_FROM = named_day("210101")
_DOUBTFUL = "doubtful redshift"
_TWO_SOLUTIONS = "a circular gives the photometric redshift a second solution"
_HEDGED = "one list's redshift, of which its circulars are unsure"


@dataclass
class Label:
    """One burst, across all the lists."""

    sighting: Sighting
    keys: list[str]
    claims: list[Claim] = field(default_factory=list)
    z: float = float("nan")
    is_photometric: bool = False
    is_short: bool = False
    """Whether it is classed as short, whatever its T90."""
    removed_by: str = ""
    """The rule that keeps it out of every model, if one does."""
    names: list[str] = field(default_factory=list)
    circulars: list[Archived] = field(default_factory=list, repr=False)
    other_sightings: list[Sighting] = field(default_factory=list, repr=False)
    """Under the same name. BAT triggered on 221009A an hour after GBM did."""

    @property
    def is_merger(self) -> bool:
        """Whether it is a known merger."""
        return not MERGERS.keys().isdisjoint(self.keys)

    @property
    def reported(self) -> tuple[float, str] | None:
        """`z_reported` and its kind: a photometric redshift, or one that is only in doubt."""
        if self.is_photometric or self.removed_by == _TWO_SOLUTIONS:
            return cast(Claim, decide(self.claims)).z, "photometric"
        if self.removed_by not in (_DOUBTFUL, _HEDGED):
            return None
        claims = sorted(self.claims, key=lambda claim: PRECEDENCE.index(claim.source))
        values = [claim.reported for claim in claims if claim.reported]
        agreed = (v for v in values if 2 * sum(_agree(v[0], z) for z, _ in values) > len(values))
        return next(agreed, None)

    def add_name(self, name: str) -> None:
        """Know the burst by a catalogue's spelling too."""
        if bare_name(name) not in map(bare_name, self.names):
            self.names.append(f"GRB{bare_name(name)}")


def _agree(first: float, second: float) -> bool:
    return abs(first - second) <= SAME_REDSHIFT * min(first, second)


def decide(claims: Sequence[Claim]) -> Claim | str:
    """The claim to believe, or the rule that leaves none.

    BAT's or Konus-Wind's doubt is final; Greiner's counts only where they are silent. Spectroscopy
    beats photometry. Among equals that disagree, two lists outvote one; a tie drops the burst.
    """
    if not claims:
        return "redshift found only in GRBweb"
    claims = sorted(claims, key=lambda claim: PRECEDENCE.index(claim.source))
    deciding = [claim for claim in claims if claim.source != "Greiner"] or claims
    if any(claim.quality == "doubtful" for claim in deciding):
        return _DOUBTFUL
    if all(claim.quality == "limit or range" for claim in deciding):
        return "redshift is a limit or a range"
    # Greiner leaves some photometric values unmarked, so his alone never outrank the others'.
    has_spectrum = any(claim.quality == "spectroscopic" for claim in deciding)
    accepted = ("spectroscopic",) if has_spectrum else ("spectroscopic", "photometric")
    firm = [claim for claim in claims if claim.quality in accepted]
    for claim in firm:
        if 2 * sum(_agree(claim.z, other.z) for other in firm) > len(firm):
            same = [other.quality for other in claims if _agree(claim.z, other.z)]
            is_photometric = same.count("photometric") >= same.count("spectroscopic")
            return claim._replace(quality="photometric") if is_photometric else claim
    return "lists disagree by over 5%"


def match(labels: Sequence[Label], sightings: list[Sighting]) -> dict[int, int]:
    """The label of each matched sighting. A burst that triggered twice keeps its nearer trigger.

    A sighting without a time is matched by its name, if that has its letter.
    """
    untimed = {bare_name(s.name): row for row, s in enumerate(sightings) if s.time != s.time}
    found, timed = {}, as_arrays(sightings)
    for index, label in enumerate(labels):
        rows = (closest(seen, timed) for seen in (label.sighting, *label.other_sightings))
        row = next((row for row in rows if row is not None), None)
        if row is None:
            row = next((untimed[key] for key in label.keys if key in untimed), None)
        if row is not None:
            found[row] = index
    return found


def read_labels(files: DataFiles) -> list[Label]:
    """Every burst that any list gives a redshift, and every merger, matched by trigger time."""
    grbweb, with_grbweb_redshift = read_grbweb(files["grbweb"])
    greiner, short = read_greiner(files["greiner"])
    claims = bat_claims(files["bat_redshifts"]) + greiner
    sightings = grbweb + bat_sightings(files["bat_bursts"])
    for part, name in ((KONUS_I, "konus1_bursts"), (KONUS_II, "konus2_bursts")):
        table = read_table(files[name], "z", "t100")
        claims += konus_claims(table)
        sightings += CATALOGUES[part](files)[1]
        if "Type" in table:
            kinds = zip(table["GRB"].texts(), table["Type"].texts(), strict=True)
            short |= {gcn_key(burst) for burst, kind in kinds if kind == "I"}
    sighting_of = {gcn_key(seen.name): seen for seen in sightings if seen.time == seen.time}
    archive = Archive(read_circulars(files["circulars"]))

    labels: list[Label] = []
    for key in sorted({claim.key for claim in claims} | with_grbweb_redshift | MERGERS.keys()):
        seen = sighting_of.get(key) or locate(key, list(detections([key], archive.about([key]))))
        same = closest(seen, as_arrays([label.sighting for label in labels]))
        if same is None:
            labels.append(Label(seen, [key]))
        else:
            labels[same].keys.append(key)

    in_grbweb = {gcn_key(seen.name): seen for seen in grbweb}
    shoals = objections.read_shoals(files["shoals"])
    for label in labels:
        label.claims = [claim for claim in claims if claim.key in label.keys]
        label.other_sightings = [in_grbweb[key] for key in label.keys if key in in_grbweb]
        transients = _transients(label, archive)
        label.names = [*(f"GRB{key}" for key in label.keys), *transients]
        label.circulars = archive.about([*label.keys, *transients])
        label.is_short = not short.isdisjoint(label.keys) or (
            _is_checked(label)
            and is_short(label.circulars, list(detections(label.keys, label.circulars)))
        )
        _settle(label, claims, shoals)
    keys = {*(gcn_key(seen.name) for seen in sightings), *archive.by_name}
    _add_names(labels, sightings, CATALOGUES[GBM](files)[1], keys)
    return labels


def _is_checked(label: Label) -> bool:
    return named_day(label.keys[0]) >= _CHECKED_FROM


def _transients(label: Label, archive: Archive) -> list[str]:
    """The burst's Einstein Probe names. A letter says nothing across missions.

    Under a GRB name that no circular uses, Greiner lists that day's transient of that redshift.
    """
    if archive.about(label.keys):
        return [name for key in label.keys for name in archive.aliases(key)]
    return [
        name
        for name in archive.transients(label.keys[0][:6])
        if any(objections.stating(claim.z, archive.about([name])) for claim in label.claims)
    ]


def _settle(
    label: Label, claims: Sequence[Claim], shoals: dict[str, tuple[float, float] | None]
) -> None:
    verdict = decide(label.claims)
    if isinstance(verdict, str):
        label.removed_by = verdict
    elif objection := _objection(label, verdict, claims, shoals):
        label.removed_by = objection
    else:
        label.z, label.is_photometric = verdict.z, verdict.quality == "photometric"
    if label.is_merger:
        label.removed_by = "known merger"


def _objection(
    label: Label,
    accepted: Claim,
    claims: Sequence[Claim],
    shoals: dict[str, tuple[float, float] | None],
) -> str | None:
    """The rule, if any, by which another source overturns the redshift that the lists accept."""
    z = accepted.z
    if any(objections.shoals_objects(z, shoals[key]) for key in label.keys if key in shoals):
        return "SHOALS gives only a limit, or another redshift"
    if accepted.quality == "photometric" and objections.has_second_solution(label.circulars):
        return _TWO_SOLUTIONS
    if any(
        claim.source != accepted.source and _agree(claim.z, accepted.z) for claim in label.claims
    ):
        return None
    is_unchecked = accepted.source == "Greiner" and _is_checked(label)
    # A list that draws on later papers may know better than the first report.
    rests_on_circulars = is_unchecked or accepted.cites_only_circulars
    if rests_on_circulars and objections.is_hedged(z, label.circulars):
        return _HEDGED
    if objections.is_misfiled(accepted, claims):
        return "one list's redshift, which another gives to a burst of the same week"
    if is_unchecked and not objections.stating(z, label.circulars):
        return "Greiner's redshift, which no circular gives"
    return None


def _add_names(
    labels: Sequence[Label], sightings: list[Sighting], fermi: list[Sighting], keys: set[str]
) -> None:
    """The catalogues' spellings, Fermi's name, and the date alone where that is not ambiguous."""
    label_of = {key: label for label in labels for key in label.keys}
    for seen in sightings:
        if label := label_of.get(gcn_key(seen.name)):
            label.add_name(seen.name)
    matched = match(labels, fermi)
    for row, index in matched.items():
        labels[index].add_name(fermi[row].name)
    bursts_on = Counter(key[:6] for key in keys | label_of.keys())
    bursts_on.update(bare_name(s.name)[:6] for row, s in enumerate(fermi) if row not in matched)
    for key, label in label_of.items():
        subjects = " ".join(circular.subject for circular in label.circulars).upper()
        is_gcns_name = key[:6] in subjects and key not in subjects
        if key.endswith("A") and (bursts_on[key[:6]] == 1 or is_gcns_name):
            label.add_name(key[:6])
