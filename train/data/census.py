"""Every real burst once, from the missions' catalogues, the lists and the circulars."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import nan
from typing import NamedTuple

import numpy as np

from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import PLACE, POSITION
from grbz_infer.bursts.identity import SAME_BURST_SECONDS, position_errors
from grbz_infer.bursts.instruments import CODE_OF
from grbz_infer.bursts.known import aliases
from grbz_infer.bursts.measurements import Measurement, Measurements
from grbz_infer.bursts.names import bare_name, gcn_key, name_kind, named_day
from grbz_infer.messages.collation import as_rows, collate
from grbz_infer.messages.corrections import NOT_A_GRB
from grbz_infer.messages.message import Message
from grbz_infer.physics.elementwise import or_else
from grbz_infer.readers.catalog import read_catalog
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.trigger_times import find_trigger_time
from grbz_infer.times import CLOCK, DAY, day_fraction
from train.data.catalogues import CATALOGUES, GBM, SWIFT
from train.data.sightings import read_grbweb
from train.data.sources import DataFiles

BAT, GRBWEB, LISTS = "BAT", "GRBweb", "lists"

_TRANSIENT = re.compile(r"EP(\d{6})[A-Z]")
_TRIGGER = re.compile(r"(?:Swift|Fermi|EP) \d+|sb\d{8}")
_SECOND_TRIGGER = re.compile(r"-\d$")
_REPORTS_A_BURST = re.compile(
    r"\b(?:ipn|hete|(?:beppo)?sax|batse|rxte|asm|integral|ibas|konus|suzaku|wam|agile|superagile|maxi"
    r"|calet|polar|astrosat|czti|hxmt|gecam|grbalpha|vzlusat|glowbug|lat|guano|nustar|rhessi|grid"
    r"|eirsat|spirit|ninjasat|lomonosov|bdrg|h\d{4}|einstein probe|wxt|ep)\b",
    re.IGNORECASE,
)
_OF_NO_DETECTION = re.compile(r"optical|limit|non-?detection|radio|infrared", re.IGNORECASE)
_OF_ANOTHER_SOURCE = re.compile(
    r"\bsgr(?!b)|magnetar|galactic (?:source|transient)|\b(?:swift|igr|xte|on maxi) ?j\d{4}"
    r"|\bis (?:\w+ ){0,2}(?:not an? (?:\w+ )?(?:grb|burst)|an? (?:\S+ )?flare)|\bnot grbs?$"
    r"|cosmic.ray|tidal disr|\btde\b|cataclysmic|\bcv\b|dwarf nova"
    r"|stellar flare|flar(?:e|ing) star",
    re.IGNORECASE,
)
_OF_A_COUNTERPART = re.compile(r"afterglow|optical|xrt (?:position|source)", re.IGNORECASE)
_IN_DOUBT = re.compile(r"possibl[ey] (?:\w+ )?(?:burst|grb)|\(\?\)|\d[A-Z]?\?|candidate grb", re.I)
_GBMS_ROBOTS = re.compile(r"real-time locali|final locali|balrog|master", re.IGNORECASE)
_CLOCK = re.compile(rf"(?<![\d:+-]){CLOCK}")
_SAME_PULSE, _SAME_TRIGGER = 3.0, 60.0  # s
_CATALOGUES_VOTES = 1000
_MANY = 4  # circulars; so many teams do not make the same slip
_ONE_OF_EACH = Measurements.of([Measurement("", {marks.INSTRUMENT: c}) for c in CODE_OF.values()])


class Burst(NamedTuple):
    """What is on record of one event."""

    votes: Counter[str]
    """How often each of its names is used."""
    catalogues: dict[str, dict[str, float]]
    """The values that each gives it."""
    messages: list[Message]
    """As they were settled."""

    @property
    def names(self) -> list[str]:
        """GCN's, as most circulars spell it; then Einstein Probe's, Fermi's and the triggers."""
        return sorted(self.votes, key=lambda n: (_rank(n), -(self.votes[n] % _CATALOGUES_VOTES)))

    @property
    def is_catalogued(self) -> bool:
        """Whether a mission's catalogue, or a list of redshifts, has it."""
        return bool(self.catalogues.keys() - {GRBWEB})

    @property
    def day(self) -> float:
        """The MJD of the date in its name."""
        return named_day("".join(self.names[:1]).removeprefix("EP"))


class Census(NamedTuple):
    """The real bursts, the oldest first."""

    bursts: list[Burst]
    rows: Measurements
    """All that is known of each, merged, under its best name."""
    left_out: dict[str, list[str]]
    """The events that each rule removed."""


def _only_places(names: Sequence[str], places: Sequence[Sequence[float]] = ()) -> Measurements:
    values = [dict(zip(PLACE, place, strict=False)) for place in places] or [{}] * len(names)
    return Measurements.of(list(map(Measurement, names, values)))


def read_catalogues(files: DataFiles) -> dict[str, Measurements]:
    """The missions' tables, and the times and places of GRBweb's bursts that have a GCN name."""
    tables = {name: read(files)[0] for name, read in CATALOGUES.items()}
    bat = read_catalog(files["bat_bursts"], must_score=False).measurements
    bat = replace(bat, names=np.array([_SECOND_TRIGGER.sub("", name) for name in bat.names]))
    days = np.array(list(map(named_day, bat.names)))
    tables[BAT] = bat = bat.take(abs(bat.column("trigger_time") - days - 0.5) < 1)  # or misnamed
    # The Swift table's own times are typed by hand.
    exact = dict(zip(map(gcn_key, bat.names), bat.column("trigger_time"), strict=True))
    times = np.array([exact.get(gcn_key(name), nan) for name in tables[SWIFT].names])
    tables[SWIFT].values["trigger_time"] = or_else(times, tables[SWIFT].column("trigger_time"))
    for rows in tables.values():
        rows.values["position_err"] = position_errors(rows)
    listed = read_grbweb(files["grbweb"])[0]
    return tables | {GRBWEB: _only_places([s.name for s in listed], [s[1:] for s in listed])}


def _spelt(name: str) -> str | None:
    """A name as it is shown; None for one that a robot made from the time, or any other label."""
    bare = bare_name(name)
    if kind := name_kind(bare):
        return f"GRB{bare}" if kind == "fermi" else f"GRB {bare}"
    if _TRANSIENT.fullmatch(bare):
        return bare[:-1] + bare[-1].lower()
    return name if _TRIGGER.fullmatch(name) else None


def _rank(name: str) -> int:
    kind = "transient" if _TRANSIENT.fullmatch(name.upper()) else name_kind(bare_name(name))
    return {"gcn": 0, "date": 0, "transient": 1, "fermi": 2}.get(kind or "", 3)


def _votes(
    tabled: Sequence[str], sent: Sequence[Message], settled: Sequence[Message]
) -> Counter[str]:
    """A catalogue says whose a name is, and the circulars' subjects how it is spelt."""
    votes = Counter(_spelt(name) for each in settled[:1] for name in (each.name, *each.aliases))
    votes.update(name for each in sent if (name := _spelt(each.name)) in votes)
    votes.update(dict.fromkeys(map(_spelt, tabled), _CATALOGUES_VOTES))
    return Counter({name: count for name, count in votes.items() if name})


def _sort(
    tables: Mapping[str, Measurements],
    archive: Sequence[Message],
    usual: Mapping[str, str],
) -> tuple[list[Burst], Measurements]:
    """Every event that has a name, and its merged row."""
    for number, rows in enumerate(tables.values()):
        rows.values[marks.CATALOGUE] = np.full(len(rows), float(number))
    joined = Measurements.concatenate([*tables.values(), as_rows(archive)])
    collated = collate(joined, usual)
    source = [name for name, rows in tables.items() for _ in range(len(rows))]
    own = defaultdict(list)
    for row, burst in enumerate(collated.burst_of.tolist()):
        own[burst].append(row)

    # GRBweb's places have no errors, and some are wrong: they only fill gaps.
    is_gathered = np.isin(np.arange(len(joined)), np.flatnonzero(np.equal(source, GRBWEB)))
    for field in POSITION:
        collated.rows.values[field] = np.where(is_gathered, nan, collated.rows.column(field))
    merged = collated.merged()
    errors = merged.values["position_err"]
    errors[np.isin(errors, position_errors(_ONE_OF_EACH))] = nan  # they only ranked the positions
    assert collated.rows.messages is not None
    bursts = []
    for number in range(len(merged)):
        tabled = [row for row in own[number] if row < len(source)]
        sent = [row for row in own[number] if row >= len(source)]
        messages = [collated.rows.messages[row] for row in sent]
        as_sent = [archive[row - len(source)] for row in sent]
        votes = _votes(joined.names[tabled].tolist(), as_sent, messages)
        catalogues = {source[row]: joined.given(row) for row in tabled}
        bursts.append(Burst(votes, catalogues, messages))
        if np.isnan(merged.values["ra"][number]):
            for field in ("ra", "dec"):
                merged.values[field][number] = catalogues.get(GRBWEB, {}).get(field, nan)
    return bursts, merged


def _detections(burst: Burst) -> list[Message]:
    """The circulars in which a gamma-ray or X-ray monitor's team reports it."""
    return [
        each
        for each in burst.messages
        if (each.instrument and each.measures)
        or (_REPORTS_A_BURST.search(each.subject) and not _OF_NO_DETECTION.search(each.subject))
    ]


def why_left_out(burst: Burst, gbm_until: float) -> str:
    """The rule, if any, by which an event is not known to be a real burst."""
    subjects = [each.subject for each in burst.messages]
    if GBM in burst.catalogues:  # the team's last word, after any circular
        return ""
    if any(each.fault == NOT_A_GRB for each in burst.messages):
        return "retracted, or found to be no GRB"
    if burst.is_catalogued:
        return ""
    if burst.day != burst.day:
        return "never given a burst's name"
    if not burst.messages:
        return "only in GRBweb"
    if any(_OF_ANOTHER_SOURCE.search(s) and not _OF_A_COUNTERPART.search(s) for s in subjects):
        return "in no catalogue, and put down to another kind of source"
    if (
        not (found := _detections(burst))
        and GRBWEB not in burst.catalogues
        and len(subjects) < _MANY
    ):
        return "no monitor's team reported it, as with a mistyped name"
    if burst.day < gbm_until and all(map(_GBMS_ROBOTS.search, subjects)):
        return "an automatic alert of GBM's that its catalogue dropped"
    if found and all(_IN_DOUBT.search(each.subject) for each in found):
        return "only ever a possible burst"
    return ""


def _told_times(burst: Burst, bodies: Mapping[float, str]) -> Iterator[float]:
    """The trigger times in the circulars of monitors whose figures are not read."""
    for each in _detections(burst):
        circular = Circular(
            each.subject, bodies[each.circular_id or 0], each.circular_id, each.sent
        )
        time = find_trigger_time(circular, f"GRB {burst.names[0].removeprefix('GRB').strip()}")
        if time is not None and time // 1 == burst.day:
            yield time


def _fill_times(bursts: Sequence[Burst], merged: Measurements, bodies: Mapping[float, str]) -> None:
    times = merged.values["trigger_time"]
    for number in np.flatnonzero(np.isnan(times)).tolist():
        if bursts[number].day > 0:
            times[number] = next(_told_times(bursts[number], bodies), nan)


def _other_names(
    bursts: Sequence[Burst], merged: Measurements, bodies: Mapping[float, str]
) -> Iterator[tuple[str, str]]:
    """Pairs of bare names that are one burst's, though collation could not know it."""
    times, is_placed = merged.column("trigger_time"), merged.column("ra") >= 0
    first = [bare_name(each.names[0]) if each.day > 0 else "" for each in bursts]
    lettered = {bare_name(name): n for n, each in enumerate(bursts) for name in each.votes}
    is_catalogued = np.array([each.is_catalogued for each in bursts])
    for number, (burst, name) in enumerate(zip(bursts, first, strict=True)):
        gaps = abs(times - times[number]) * DAY
        # A day's first burst was often named with and without its letter.
        other = lettered.get(f"{name}A", number) if name_kind(name) == "date" else number
        if other != number and not gaps[other] > SAME_BURST_SECONDS:
            yield name, f"{name}A"
        elif name and not burst.is_catalogued:
            # Many monitors give no position to match by, or their time in words that are not read.
            reach = _SAME_PULSE if is_placed[number] and times[number] > 0 else _SAME_TRIGGER
            for each in _detections(burst) if np.isnan(times[number]) else ():
                if clock := _CLOCK.search(bodies[each.circular_id or 0]):
                    gaps = np.fmin(gaps, abs(times - burst.day - day_fraction(clock)) * DAY)
            for other in np.flatnonzero((gaps < reach) & is_catalogued)[:1]:
                yield name, first[other]


def _give_names_once(bursts: Sequence[Burst]) -> None:
    """A name that was used for two stays with the one it was used for most, and a date with A."""
    owner: dict[str, Burst] = {}
    for burst in bursts:
        for name, count in burst.votes.items():
            if name not in owner or count > owner[name].votes[name]:
                owner[name] = burst
    for burst in bursts:
        first = burst.names[0]
        is_later_that_day = name_kind(bare_name(first)) == "gcn" and not first.endswith("A")
        for name in burst.names:
            if owner[name] is not burst or (is_later_that_day and name == first[:-1]):
                del burst.votes[name]


def take_census(
    catalogues: Mapping[str, Measurements],
    archive: Sequence[Message],
    listed: Sequence[str],
    bodies: Mapping[float, str],
) -> Census:
    """`listed` names the bursts of the redshift lists, and `bodies` has each circular's text."""
    tables, usual = {**catalogues, LISTS: _only_places(listed)}, dict(aliases())
    bursts, merged = _sort(tables, archive, usual)
    _fill_times(bursts, merged, bodies)
    same = {usual.get(a, a): usual.get(b, b) for a, b in _other_names(bursts, merged, bodies)}
    usual = {name: same.get(known, known) for name, known in usual.items()} | same
    bursts, merged = _sort(tables, archive, usual)
    _fill_times(bursts, merged, bodies)

    gbm_until = float(np.nanmax(tables[GBM].column("trigger_time")))
    times, kept, left_out = merged.column("trigger_time"), [], defaultdict(list)
    for number, burst in enumerate(bursts):
        if rule := why_left_out(burst, gbm_until):
            left_out[rule].append("".join(burst.names[:1]))
        else:
            kept.append(number)
    _give_names_once([bursts[number] for number in kept])
    kept = [number for number in kept if bursts[number].day > 0]
    kept.sort(key=lambda n: (or_else(times[n], bursts[n].day), bursts[n].names[0]))
    rows = merged.take(np.array(kept, np.intp))
    rows.names = np.array([bursts[number].names[0] for number in kept])
    return Census([bursts[number] for number in kept], rows, dict(left_out))
