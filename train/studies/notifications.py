"""Choosing the listener's default condition on early bursts, and replaying later ones with it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import inf, isnan, nan
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grbz_infer.alerts.alarms import LIVE_DAYS, Occasion, owed
from grbz_infer.alerts.condition import DEFAULT_CONDITION, Condition
from grbz_infer.alerts.outbox import News
from grbz_infer.errors import GrbzError
from grbz_infer.messages.message import Message
from grbz_infer.times import mjd_of_day
from train.data.histories import History, last_sent, merged
from train.data.sources import DataFiles
from train.studies.pages import markdown_table, write_page
from train.studies.replay import Replay

CONDITIONS = [f"p_z_gt_4>{least:g}" for least in (0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.7)]
_FIRST, _SPLIT, _END = (mjd_of_day(year, 1, 1) for year in (2005, 2024, 2026))
_DISTANT, _MOST_A_YEAR, _YEAR = 4.0, 12, 365.25


class Followed(NamedTuple):
    """One burst, as a listener with a held-out model would have had it."""

    z: float
    """Spectroscopic, or NaN."""
    reported: float
    news: list[News]

    def sent(self, condition: Condition) -> Iterator[tuple[float, Occasion]]:
        """The MJD of each message, by the listener's own rule."""
        told = None
        for news in self.news:
            if occasion := owed(condition, news, told, news.changed):
                told = occasion.leaves(news)
                yield news.changed, occasion

    def lead(self, condition: Condition) -> float:
        """Hours from its first message to the redshift report; NaN if it has no message."""
        return 24 * (self.reported - next(self.sent(condition), (nan,))[0])


class Tally(NamedTuple):
    """Of some alarms."""

    raised: int
    checked: int
    right: int

    @staticmethod
    def of(bursts: Sequence[Followed]) -> "Tally":
        """From the bursts that raised them."""
        z = np.array([burst.z for burst in bursts])
        return Tally(len(z), int(np.sum(z > 0)), int(np.sum(z > _DISTANT)))

    def cells(self, years: float) -> tuple[str, str]:
        """The rate, and how many of the checked were right."""
        return f"{self.raised / years:.1f}", f"{self.right} of {self.checked}"


def write_notifications(data: Path, output: Path, seed: int) -> None:
    """Rebuild the tables of the manual. Fails if the code has another default."""
    from train.studies.replay_models import held_out_replay

    replay, _ = held_out_replay(DataFiles(data), seed)
    earlier, later = follow(replay, _FIRST, _SPLIT, is_early=True), follow(replay, _SPLIT, _END)
    write_tables(earlier, later, output)


def write_tables(earlier: Sequence[Followed], later: Sequence[Followed], docs: Path) -> None:
    """Choose from the earlier bursts alone, and show what every threshold did in both periods."""
    before, after = (_SPLIT - _FIRST) / _YEAR, (_END - _SPLIT) / _YEAR
    tallies = {text: Tally.of(_early(earlier, Condition(text))) for text in CONDITIONS}
    chosen = choose(tallies, before)
    rows = (
        (
            f"`{text}`",
            *tally.cells(before),
            *Tally.of(_early(later, Condition(text))).cells(after),
            _leads([burst for burst in later if burst.z > _DISTANT], Condition(text)),
        )
        for text, tally in tallies.items()
    )
    headers = (
        "Early alarms",
        "2005-23: a year",
        "Right",
        "2024-25: a year",
        "Right",
        "Hours ahead",
    )
    tables = {
        "default": f"It is `{chosen}`.",
        "sent": _sent_table(later, Condition(chosen), after),
        "choice": markdown_table(headers, rows),
    }
    write_page(docs, tables, {})
    if chosen != DEFAULT_CONDITION:
        raise GrbzError(f"set DEFAULT_CONDITION in grbz_infer/alerts/condition.py to {chosen!r}")
    print(f"The code's default is the chosen one, {chosen}")


def choose(tallies: Mapping[str, Tally], years: float) -> str:
    """The first that is rare enough, and right at least half the time."""
    for text, tally in tallies.items():
        if tally.raised <= _MOST_A_YEAR * years and 2 * tally.right >= tally.checked > 0:
            return text
    raise GrbzError("no threshold is both rare enough and right half the time")


def follow(replay: Replay, start: float, end: float, *, is_early: bool = False) -> list[Followed]:
    """The bursts between two MJDs. `is_early` stops at each one's redshift report."""
    chosen = [n for n, history in enumerate(replay.histories) if start <= history.trigger < end]
    rounds: dict[int, dict[int, list[Message]]] = defaultdict(dict)
    for burst in chosen:
        history = replay.histories[burst]
        for step, so_far in enumerate(_steps(history, history.reported if is_early else inf)):
            rounds[step][burst] = so_far
    news: dict[int, list[News]] = defaultdict(list)
    for steps in rounds.values():  # one step of every burst at once, as a table is much quicker
        if not any(each.measures for so_far in steps.values() for each in so_far):
            continue
        rows, found = merged(list(steps.values()))
        bursts = np.array(list(steps))[found]
        for fold in np.unique(replay.fold[bursts]).tolist():
            is_own = replay.fold[bursts] == fold
            results = replay.estimators[fold].predict_measurements(rows.take(is_own))
            for burst, result in zip(bursts[is_own].tolist(), results, strict=True):
                so_far, began = steps[burst], replay.histories[burst].trigger
                changed, corrections = last_sent(so_far[-1]), sum(m.corrects for m in so_far)
                news[burst].append(News(began, changed, corrections, result.to_dict()))
    return [Followed(_redshift(replay, n), replay.histories[n].reported, news[n]) for n in chosen]


def _steps(history: History, until: float) -> Iterator[list[Message]]:
    """The messages so far, at each that could lead to a notification."""
    ordered = sorted(history.as_sent, key=last_sent)
    for place, message in enumerate(ordered):
        if (time := last_sent(message)) >= until:
            return
        is_live = time <= history.trigger + LIVE_DAYS and message.measures
        if is_live or message.corrects or "redshift" in message.values:
            yield ordered[: place + 1]


def _redshift(replay: Replay, burst: int) -> float:
    """The lists' or, failing that, the last circular's."""
    reports = (each.values.get("redshift", nan) for each in replay.histories[burst].as_sent[::-1])
    return next((float(z) for z in (replay.z[burst], *reports) if not isnan(z)), nan)


def _early(bursts: Sequence[Followed], condition: Condition) -> list[Followed]:
    return [burst for burst in bursts if burst.lead(condition) > 0]


def _sent_table(bursts: Sequence[Followed], condition: Condition, years: float) -> str:
    sent = Counter(occasion for burst in bursts for _, occasion in burst.sent(condition))
    early = _early(bursts, condition)
    late = [burst for burst in bursts if burst.lead(condition) <= 0]
    distant = [burst for burst in bursts if burst.z > _DISTANT]
    others = sent.total() - len(early) - len(late)
    rows = [
        ("Early alarms", len(early), *Tally.of(early).cells(years)),
        ("Alarms with or after the redshift report", len(late), *Tally.of(late).cells(years)),
        ("Later messages on those bursts", others, f"{others / years:.1f}", ""),
        ("All", sent.total(), f"{sent.total() / years:.1f}", ""),
    ]
    text = f"Of the {len(distant)} bursts at z > 4, "
    if caught := _early(distant, condition):
        text += f"{len(caught)} raised an early alarm, {_leads(caught, condition)} hours ahead."
    else:
        text += "none raised an early alarm."
    return f"{markdown_table(('2024-25', 'Messages', 'A year', 'Right'), rows)}\n\n{text}"


def _leads(bursts: Sequence[Followed], condition: Condition) -> str:
    """The median and the range of the early alarms' hours before the report."""
    if not (hours := [lead for burst in bursts if 0 < (lead := burst.lead(condition)) < inf]):
        return ""
    return f"{np.median(hours):.1f}" + f" ({min(hours):.1f}-{max(hours):.1f})" * (len(hours) > 1)
