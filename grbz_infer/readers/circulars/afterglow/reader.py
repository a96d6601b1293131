"""A circular's subject and body in, the afterglow's photometry out."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from math import isnan, log10, nan

from grbz_infer.bursts.photometry import CIRCULAR, MAX_EBV, Point
from grbz_infer.messages.message import Message
from grbz_infer.readers.circulars.afterglow import remarks
from grbz_infer.readers.circulars.afterglow.attribution import introduces_other_objects
from grbz_infer.readers.circulars.afterglow.finding_chart import OPENING, read_finding_chart
from grbz_infer.readers.circulars.afterglow.layout import Table, find_tables, unwrapped
from grbz_infer.readers.circulars.afterglow.notation import (
    COULD_HOLD_MAGNITUDE,
    Stated,
    plain_lines,
    stated_sigma,
    stated_system,
)
from grbz_infer.readers.circulars.afterglow.sentences import Prose
from grbz_infer.readers.circulars.afterglow.tables import read_rows
from grbz_infer.readers.circulars.afterglow.teams import Team, find_team
from grbz_infer.readers.circulars.afterglow.times import burst_day

_NAMES_A_BURST = re.compile(r"GRB|XRF|\bEP ?\d{6}|EP-WXT|\bsb\d{8}|[Tt]rigger|GCN|[Bb]urst")
_NOT_PHOTOMETRY = re.compile(
    r"LIGO|IceCube|\bSGR|\bFRB|Konus|GBM (?:[Oo]bs|[Dd]et|[Ff]inal)"
    r"|XRT (?:[Pp]os|[Rr]ef|[Tt]eam|aft)"
    r"|BAT [Rr]ef|IPN [Tt]ri|CZTI|CALET|Suzaku|GECAM|HXMT|GRBAlpha|/GRM|AGILE|Fermi.LAT [Dd]et"
    r"|pseudo-z|[Rr]adio|Global MASTER-Net|ToO obs"
    r"|[Ff]ield (?:[Cc]alib|[Pp]hotom)|[Pp]re-[Bb]urst|[Aa]rchival|[Ss]upernova|\bSN ?(?:\d|\b)"
)
_CLUES = (
    "mag",
    "Mag",
    "ptical",
    "UVOT",
    "hotometr",
    "etract",
    "orrect",
    "infrared",
    "NIR",
    "-band",
)
_OF_THE_HOST = re.compile(r"host|galax")
_OF_THE_AFTERGLOW = re.compile(r"afterglow|counterpart")
_RULE = re.compile(r"[-=_+|:*#~'. —]*")
_SAME_TIME_OF_DAY = 5 / (24 * 60)
_SAME_MAGNITUDE = 0.5


def read_afterglow(subject: str, body: str) -> Message | None:
    """The authors' own magnitudes and limits of the afterglow. A doubtful one is left out."""
    if not (lines := _lines_worth_reading(subject, body)):
        return None
    text = " ".join(lines)
    lower = text.lower()
    points = _points(subject, lines, text, lower)
    if remarks.rejects_its_source(lower):
        points = [point for point in points if point.is_limit]
    if not points:
        return None
    ebv = remarks.stated_reddening(text)
    left = 0.0 if remarks.is_corrected(lower) else ebv
    return Message(
        values={"ebv": ebv} if ebv < MAX_EBV else {},
        points=tuple(
            Point.of_mag(
                each.filter,
                _at_three_sigma(each),
                nan if each.is_limit else each.error or nan,
                is_limit=each.is_limit,
                system=each.system,
                time=each.epoch.time,
                mjd=each.epoch.mjd,
                ebv=left,
                source=CIRCULAR,
            )
            for each in points
        ),
    )


def _lines_worth_reading(subject: str, body: str) -> list[str]:
    if subject and not _NAMES_A_BURST.search(subject):
        return []
    if OPENING in body and "UVOT" not in subject:
        body = body[body.index(OPENING) :]
    elif _NOT_PHOTOMETRY.search(subject) or not any(
        clue in subject or clue in body for clue in _CLUES
    ):
        return []
    body = body.partition("[GCN OPS NOTE")[0] or body  # it may quote what an edit replaced
    return unwrapped([line for line in plain_lines(body) if not _RULE.fullmatch(line)])


def _at_three_sigma(point: Stated) -> float:
    if not point.is_limit or isnan(point.sigma):
        return point.mag
    return point.mag + 2.5 * log10(point.sigma / 3)


def _points(subject: str, lines: Sequence[str], text: str, lower: str) -> list[Stated]:
    if OPENING in text and "UVOT" not in subject:
        return read_finding_chart(text)
    if not COULD_HOLD_MAGNITUDE.search(text):
        return []
    team = find_team(subject)
    points = list(_stated(lines, text, team, burst_day(f"{subject} {text}")))
    if not points:
        return read_finding_chart(text) if OPENING in text else []
    if len({point.filter for point in points}) == 1 and remarks.is_unfiltered(lower):
        points = [point for point in points if point.has_filter_cell]
    if _OF_THE_HOST.search(subject.lower()) and not _OF_THE_AFTERGLOW.search(subject.lower()):
        return []
    if remarks.has_several_candidates(lower):
        return []
    if any(point.is_limit for point in points) and remarks.may_miss_the_afterglow(lower):
        points = [point for point in points if not point.is_limit]
    sigma = remarks.usual_sigma(lower)
    systems = {
        key: remarks.system_of(point, text, team)
        for key, point in {(point.filter, point.system): point for point in points}.items()
    }
    return [
        point._replace(system=system, sigma=sigma if isnan(point.sigma) else point.sigma)
        for point in _consistent(_comparable(points))
        if (system := systems[point.filter, point.system])
    ]


def _stated(lines: Sequence[str], text: str, team: Team, day: float) -> Iterator[Stated]:
    """The points of the tables, and of the prose between them."""
    prose, start = Prose(team, day), 0
    only_filter = cache(partial(remarks.only_filter, text))
    for table in find_tables(lines):
        yield from prose.read(lines[start : table.top])
        yield from _tabulated(table, prose, only_filter)
        start = table.end
    yield from prose.read(lines[start:])


def _tabulated(table: Table, prose: Prose, only_filter: Callable[[], str]) -> Iterator[Stated]:
    """A table's points, with what its headings and the sentence before it say of them all."""
    introduction, header = prose.introduction(), table.header
    if header.is_of_other_objects or introduces_other_objects(introduction, header.has_times):
        return
    points = list(read_rows(table, introduction, prose.team, prose.day, only_filter))
    system = stated_system(table.headings) or stated_system(introduction)
    levels = (stated_sigma(table.headings), stated_sigma(introduction))
    is_one_epoch = len({point.filter for point in points}) == len(points)
    epoch = prose.epoch() if points and not header.has_times and is_one_epoch else None
    for point in points:
        sigma = next((each for each in (point.sigma, *levels) if not isnan(each)), nan)
        yield point._replace(
            system=point.system or system, sigma=sigma, epoch=prose.completed(epoch or point.epoch)
        )


def _comparable(points: Sequence[Stated]) -> list[Stated]:
    """Points without a time count as simultaneous, so those of later times of day are left out."""
    undated = [
        p for p in points if isnan(p.epoch.time) and isnan(p.epoch.mjd) and p.epoch.clock >= 0
    ]
    later = {p for p in undated if abs(p.epoch.clock - undated[0].epoch.clock) > _SAME_TIME_OF_DAY}
    return [point for point in points if point not in later]


def _consistent(points: Sequence[Stated]) -> Iterator[Stated]:
    """Without repeats, and without values of one filter and time that contradict each other."""
    groups: dict[tuple[str, str], dict[float, Stated]] = defaultdict(dict)
    # A table often repeats a sentence, with a better time.
    stated = {(p.filter, p.mag, p.error) for p in points if p.has_filter_cell and p.error > 0}
    for point in points:
        if point.has_filter_cell or (point.filter, point.mag, point.error) not in stated:
            groups[point.filter, repr(point.epoch[:2])].setdefault(point.mag, point)
    for group in groups.values():
        detections = [point for point in group.values() if not point.is_limit]
        mags = [point.mag for point in detections]
        if not detections:
            yield from group.values()
        elif max(mags) - min(mags) <= _SAME_MAGNITUDE:
            yield from detections
