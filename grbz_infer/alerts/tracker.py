"""Following each burst through its messages."""

import hashlib
import sqlite3
from dataclasses import dataclass, fields
from math import nan
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from grbz_infer.alerts.ledger import Entry, Ledger, as_rows
from grbz_infer.bursts.checks import invalid_values
from grbz_infer.bursts.collation import circulars_used, collate, measures_something
from grbz_infer.bursts.fields import PLACE
from grbz_infer.bursts.measurements import Fault, Measurement
from grbz_infer.bursts.names import stated_names
from grbz_infer.bursts.reports import Report
from grbz_infer.errors import InputError, OutputError, UnknownBurstError
from grbz_infer.estimator import Estimator
from grbz_infer.readers.alert import Alert
from grbz_infer.readers.messages import read_alert
from grbz_infer.results import Result, Results

_REPEAT = Fault("skipped", "the message has been read before, and adds nothing")
_OUTDATED = Fault("skipped", "a later version of the circular has been read")
_NOTHING_NEW = Fault("skipped", "the message adds nothing to what is known of the burst")
_RESULT_FIELDS = [field.name for field in fields(Result)]


@dataclass(slots=True)
class Tracked(Result):
    """A burst's result so far, with when and where it was, and the circulars that it rests on."""

    trigger_time: float = nan
    """MJD."""
    ra: float = nan
    dec: float = nan
    circulars: tuple[float, ...] = ()

    @staticmethod
    def of_burst(results: Results, burst: int) -> "Tracked":
        """One of the bursts of some merged messages."""
        rows, burst_of, _ = results.origin
        place = (float(results.measurements.column(name)[burst]) for name in PLACE)
        return _extended(
            results[burst], *place, circulars_used(rows, np.asarray(burst_of) == burst)
        )


def _extended(result: Result, *more: Any) -> Tracked:
    return Tracked(*(getattr(result, name) for name in _RESULT_FIELDS), *more)


class Update(NamedTuple):
    """What came of one message."""

    result: Tracked
    is_repeat: bool = False
    """Whether this version of it, or a later one, had been read."""


class Tracker:
    """Remembers messages, and gives each burst one p(z) from all of them. Threads may share one.

    The order in which the messages come does not change the final answer.
    """

    def __init__(self, estimator: Estimator | None = None, ledger: Ledger | None = None) -> None:
        self.estimator = estimator or Estimator()
        self._ledger = ledger or Ledger.temporary()
        self._lock = Lock()

    def update(self, message: Any) -> Tracked:
        """Take in what `Estimator.predict_alert` takes, and give its burst's result so far.

        A message that adds nothing gives the status `skipped`, and a `reason`.
        """
        return self.follow(read_alert(message)).result

    def __getitem__(self, name: str) -> Tracked:
        """A burst's result so far, by any of its names."""
        with self._lock:
            entries = self._ledger.about(name)
        if not entries:
            raise UnknownBurstError(f"no burst is named {name!r}")
        results = self.estimator.predict_measurements(as_rows(entries), merge=True)
        return Tracked.of_burst(results, results.row_named(name))

    def follow(self, alert: Alert) -> Update:
        """`update`, on a message that has been read."""
        entry = entry_of(alert)
        try:
            with self._lock:
                return self._follow(entry)
        except InputError as error:
            return Update(self._alone(entry, Fault("invalid_input", str(error))))
        except sqlite3.Error as error:
            raise OutputError(f"cannot keep the bursts on disk: {error}") from error

    def _follow(self, entry: Entry) -> Update:
        if not entry.keys and "trigger_time" not in entry.values:
            return Update(self._with_others(entry, []))  # nothing could ever join it
        held = self._ledger.get(entry.id)
        if held and not entry.report.replaces(held.report):
            return Update(self._alone(entry, _OUTDATED), is_repeat=True)
        if held and held.digest == entry.digest:
            if held.report.edited != entry.report.edited:
                self._ledger.put(entry)
            return Update(self._alone(entry, _own_fault(entry) or _REPEAT), is_repeat=True)

        replaces = bool(held and (_tells(held) or held.report.aliases))
        tells = replaces or _tells(entry)
        may_link = bool(entry.report.aliases) or len(stated_names(entry.name)) > 1
        others = self._ledger.related(entry) if tells or may_link else []
        self._ledger.put(entry)
        if fault := _own_fault(entry):
            return Update(self._alone(entry, fault))
        if tells or _links(entry, others):
            return Update(self._with_others(entry, others, replaces))
        return Update(self._alone(entry, entry.fault or _NOTHING_NEW))

    def _with_others(self, entry: Entry, others: list[Entry], replaces: bool = False) -> Tracked:
        if not others and _is_plain(entry):
            return self._alone(entry, entry.fault)
        results = self.estimator.predict_measurements(as_rows([entry, *others]), merge=True)
        rows, burst_of, _ = results.origin
        if burst_of is None or burst_of[0] < 0:
            return self._alone(entry, entry.fault or _NOTHING_NEW)
        result = Tracked.of_burst(results, int(burst_of[0]))
        # Its points may be too late, or it may have been withdrawn before it came.
        own = {name: column[0] for name, column in rows.values.items() if column[0] == column[0]}
        counts = replaces or entry.report.corrects or "points" in own
        counts = counts or measures_something(own, Report()) or result.status == "skipped"
        return result if counts or _links(entry, others) else self._alone(entry, _NOTHING_NEW)

    def _alone(self, entry: Entry, fault: Fault | None) -> Tracked:
        """The result of the message's own values, which is quick."""
        result = self.estimator.predict_measurement(Measurement(entry.name, entry.values, fault))
        number = entry.report.circular_id
        circulars = () if fault or number is None else (number,)
        return _extended(result, *(entry.values.get(name, nan) for name in PLACE), circulars)


def entry_of(alert: Alert) -> Entry:
    """What is kept of a message."""
    name, values, fault = alert.measurement[:3]
    values = {field: value for field, value in values.items() if value == value}
    content = alert.wording or repr((name, sorted(values.items()), fault, alert.report))
    digest = hashlib.sha256(content.encode(errors="replace")).hexdigest()
    return Entry(name, values, fault, alert.report, digest)


def _tells(entry: Entry) -> bool:
    return entry.report.corrects or measures_something(entry.values, entry.report)


def _own_fault(entry: Entry) -> Fault | None:
    """What is wrong with the message itself, which its sender must hear of."""
    if entry.fault:
        return entry.fault if entry.fault.status != "skipped" else None
    return next((fault for _, fault in invalid_values(entry.values)), None)


def _is_plain(entry: Entry) -> bool:
    """Whether merging the entry with no other would leave it as it is."""
    report = entry.report
    is_lifted = entry.fault and measures_something(entry.values, report)
    return not (is_lifted or report.points or report.aliases or report.corrects)


def _links(entry: Entry, others: list[Entry]) -> bool:
    """Whether the names in a message that measures nothing join or rename any evidence."""
    if not (telling := [row for row, other in enumerate(others) if _tells(other)]):
        return False
    before, after = collate(as_rows(others)), collate(as_rows([*others, entry]))
    return not np.array_equal(before.rows.names[telling], after.rows.names[telling])
