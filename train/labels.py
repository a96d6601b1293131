"""Deciding which bursts have a redshift to train on, and what it is."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from grbz_infer.mergers import MERGERS
from train.redshift_lists import Claim, bat_claims, konus_claims, read_greiner
from train.sightings import (
    Sighting,
    bat_sightings,
    closest,
    gcn_key,
    konus_sightings,
    read_grbweb,
    read_table,
)
from train.sources import DataFiles

TRUST = ("BAT", "Konus-Wind", "Greiner")
AGREEMENT = 0.05


@dataclass
class Label:
    """One burst, across all the lists."""

    sighting: Sighting
    keys: list[str]
    claims: list[Claim] = field(default_factory=list)
    z: float = float("nan")
    is_photometric: bool = False
    removed_by: str = ""
    """The rule that keeps it out of training, if one does."""
    names: list[str] = field(default_factory=list)


def _agree(first: Claim, second: Claim) -> bool:
    return abs(first.z - second.z) <= AGREEMENT * min(first.z, second.z)


def decide(claims: Sequence[Claim]) -> Claim | str:
    """The claim to believe, or the rule that leaves none.

    BAT's or Konus-Wind's doubt is final; Greiner's counts only where they are silent. Spectroscopy
    beats photometry. Among equals that disagree, two lists outvote one; a tie drops the burst.
    """
    if not claims:
        return "redshift found only in GRBweb"
    claims = sorted(claims, key=lambda claim: TRUST.index(claim.source))
    deciding = [claim for claim in claims if claim.source != "Greiner"] or claims
    if any(claim.quality == "doubtful" for claim in deciding):
        return "doubtful redshift"
    if all(claim.quality == "limit or range" for claim in deciding):
        return "redshift is a limit or a range"
    # Greiner leaves some photometric values unmarked, so his alone never outrank the others'.
    has_spectrum = any(claim.quality == "spectroscopic" for claim in deciding)
    accepted = ("spectroscopic",) if has_spectrum else ("spectroscopic", "photometric")
    firm = [claim for claim in claims if claim.quality in accepted]
    for claim in firm:
        if 2 * sum(_agree(claim, other) for other in firm) > len(firm):
            same = [other.quality for other in claims if _agree(claim, other)]
            is_photometric = same.count("photometric") >= same.count("spectroscopic")
            return claim._replace(quality="photometric") if is_photometric else claim
    return "lists disagree by over 5%"


def read_labels(files: DataFiles) -> list[Label]:
    """Every burst that any list gives a redshift, matched by trigger time."""
    grbweb, with_grbweb_redshift = read_grbweb(files["grbweb"])
    greiner, short = read_greiner(files["greiner"])
    claims = bat_claims(files["bat_redshifts"]) + greiner
    sightings = grbweb + bat_sightings(files["bat_bursts"])
    for name in ("konus1_bursts", "konus2_bursts"):
        table = read_table(files[name], "z", "t100")
        claims += konus_claims(table)
        sightings += konus_sightings(table)
        if "Type" in table:
            kinds = zip(table["GRB"].texts(), table["Type"].texts(), strict=True)
            short |= {gcn_key(burst) for burst, kind in kinds if kind == "I"}
    sighting_of = {gcn_key(seen.name): seen for seen in sightings if seen.time == seen.time}

    labels: list[Label] = []
    for key in sorted(({claim.key for claim in claims} | with_grbweb_redshift) & set(sighting_of)):
        same = closest(sighting_of[key], [label.sighting for label in labels])
        if same is None:
            labels.append(Label(sighting_of[key], [key]))
        else:
            labels[same].keys.append(key)
    for label in labels:
        label.claims = [claim for claim in claims if claim.key in label.keys]
        label.names = [name for key in label.keys for name in _spellings(key, sighting_of)]
        _settle(label, short)
    return labels


def _spellings(key: str, sighting_of: dict[str, Sighting]) -> list[str]:
    """A date alone names a burst only if it was the day's only one."""
    is_alone = key.endswith("A") and key[:6] + "B" not in sighting_of
    return [f"GRB{key}", f"GRB{key[:6]}"] if is_alone else [f"GRB{key}"]


def _settle(label: Label, short: set[str]) -> None:
    verdict = decide(label.claims)
    if isinstance(verdict, str):
        label.removed_by = verdict
        return
    label.z, label.is_photometric = verdict.z, verdict.quality == "photometric"
    if MERGERS.keys() & set(label.keys):
        label.removed_by = "known merger"
    elif short & set(label.keys):
        label.removed_by = "classed as short by Konus-Wind or Greiner"
