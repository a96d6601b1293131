"""What the messages so far have said, kept in SQLite so that memory does not grow with them."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from grbz_infer.bursts.identity import (
    SAME_BURST_SECONDS,
    SECONDS_A_DAY,
    Sightings,
    name_keys_of,
    seconds_apart,
)
from grbz_infer.bursts.measurements import Fault, Measurement, Measurements
from grbz_infer.bursts.names import stated_names
from grbz_infer.bursts.reports import Point, Report
from grbz_infer.errors import InputError

MAX_RELATED = 1000
"""The messages of one burst. GRB 221009A has about 150."""

TABLES = (
    "CREATE TABLE messages (id TEXT PRIMARY KEY, time REAL, entry TEXT NOT NULL)",
    "CREATE INDEX messages_by_time ON messages (time) WHERE time IS NOT NULL",
    "CREATE TABLE mentions (key TEXT, message INTEGER, PRIMARY KEY (key, message)) WITHOUT ROWID",
)
_WINDOW = (SAME_BURST_SECONDS + 1) / SECONDS_A_DAY
_NO_REPORT = Report()


class Entry(NamedTuple):
    """One message, as it was read."""

    name: str
    values: Mapping[str, float]
    fault: Fault | None
    report: Report
    digest: str
    """Of its wording, which tells an edit from a repeat."""

    @property
    def id(self) -> str:
        """The same for every version of a circular."""
        number = self.report.circular_id
        return self.digest if number is None else _numbered(number)

    @property
    def keys(self) -> set[str]:
        """Any message that it bears on shares one of these, or its trigger's time."""
        report = self.report
        keys = {_numbered(n) for n in (report.circular_id, *report.cited) if n is not None}
        for name in filter(None, (self.name, report.wrong_name, *report.aliases)):
            keys |= {*stated_names(name), *name_keys_of(name)}
        return keys


def _numbered(circular: float) -> str:
    return f"#{float(circular)}"


def as_rows(entries: Iterable[Entry]) -> Measurements:
    """The entries as a table of messages."""
    entries = list(entries)
    rows = Measurements.of([Measurement(*entry[:3]) for entry in entries])
    rows.reports = np.fromiter((entry.report for entry in entries), object, len(entries))
    return rows


class Ledger:
    """Entries, found by the names, circulars and times that they mention."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @staticmethod
    def temporary() -> "Ledger":
        """One that SQLite spills to a file when it outgrows its cache, and deletes at the end."""
        database = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        # One endless transaction, as nothing has to outlive the process.
        database.executescript(";".join(("PRAGMA journal_mode = OFF", *TABLES)))
        database.execute("BEGIN")
        return Ledger(database)

    def get(self, id: str) -> Entry | None:
        """The version of a message that is held."""
        row = self._database.execute("SELECT entry FROM messages WHERE id = ?", (id,)).fetchone()
        return _decode(row[0]) if row else None

    def put(self, entry: Entry) -> None:
        """Hold an entry, in place of any other version of it."""
        self._database.execute(
            "INSERT INTO messages VALUES (?, ?, ?) ON CONFLICT (id) "
            "DO UPDATE SET time = excluded.time, entry = excluded.entry",
            (entry.id, entry.values.get("trigger_time"), _encode(entry)),
        )
        self._database.executemany(
            "INSERT OR IGNORE INTO mentions SELECT ?, rowid FROM messages WHERE id = ?",
            [(key, entry.id) for key in entry.keys],
        )

    def related(self, entry: Entry) -> list[Entry]:
        """Every other message that could bear on the entry's burst, directly or through others."""
        found: dict[str, Entry] = {}
        seen, asked, newest = {entry.id}, set[str](), [entry]
        while newest:
            keys = {key for each in newest for key in each.keys} - asked
            asked |= keys
            texts = {id: text for id, text in self._mentioning(keys) if id not in seen}
            _check_count(len(found) + len(texts))
            batch = {id: _decode(text) for id, text in texts.items()}
            seen.update(batch)
            batch |= self._coincident(newest, seen)
            seen.update(batch)
            found |= batch
            newest = list(batch.values())
        _check_count(len(found))
        return list(found.values())

    def _mentioning(self, keys: set[str]) -> Iterable[tuple[str, str]]:
        return self._database.execute(
            "SELECT id, entry FROM messages WHERE rowid IN (SELECT message FROM mentions "
            "WHERE key IN (SELECT value FROM json_each(?)))",
            (json.dumps(list(keys)),),
        )

    def _coincident(self, entries: list[Entry], seen: set[str]) -> dict[str, Entry]:
        timed = [entry for entry in entries if "trigger_time" in entry.values]
        query = "SELECT id, entry FROM messages WHERE time BETWEEN ? AND ? LIMIT ?"
        texts = {
            id: text
            for time in {entry.values["trigger_time"] for entry in timed}
            for id, text in self._database.execute(
                query, (time - _WINDOW, time + _WINDOW, MAX_RELATED)
            )
            if id not in seen
        }
        if not texts:
            return {}
        near = [_decode(text) for text in texts.values()]
        ours = Sightings(*(values[:, None] for values in Sightings.of(as_rows(timed))))
        agrees = np.isfinite(seconds_apart(ours, Sightings.of(as_rows(near)))).any(axis=0)
        return {entry.id: entry for entry, holds in zip(near, agrees, strict=True) if holds}

    def about(self, name: str, **place: float) -> list[Entry]:
        """The messages that could bear on a burst of this name, or this time and position."""
        return self.related(Entry(name, place, None, _NO_REPORT, ""))


def _check_count(others: int) -> None:
    if others >= MAX_RELATED:
        raise InputError(
            f"a burst may have {MAX_RELATED:,} messages; give different bursts different names"
        )


def _encode(entry: Entry) -> str:
    """By field name, so that a later release can add fields."""
    stated = zip(Report._fields, entry.report, _NO_REPORT, strict=True)
    report = {name: value for name, value, default in stated if value != default}
    return json.dumps([entry.name, dict(entry.values), entry.fault, report, entry.digest])


def _decode(text: str) -> Entry:
    name, values, fault, report, digest = json.loads(text)
    fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in report.items()}
    fields["points"] = tuple(Point(*point) for point in report.get("points", ()))
    return Entry(name, values, fault and Fault(*fault), Report(**fields), digest)
