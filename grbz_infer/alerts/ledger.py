"""The messages so far and their bursts, kept in SQLite so that memory does not grow with them."""

import json
import sqlite3
import zlib
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from grbz_infer.bursts.identity import SAME_BURST_SECONDS, Sightings, name_keys_of, seconds_apart
from grbz_infer.bursts.measurements import Fault
from grbz_infer.bursts.names import stated_names
from grbz_infer.bursts.photometry import Point
from grbz_infer.errors import InputError
from grbz_infer.messages.collation import MAX_MESSAGES, TOO_MANY, as_rows
from grbz_infer.messages.message import Message, Unread
from grbz_infer.times import DAY

TABLES = (
    "CREATE TABLE messages "
    "(id TEXT PRIMARY KEY, trigger_time REAL, burst INTEGER, reading TEXT NOT NULL, text BLOB)",
    "CREATE INDEX messages_by_time ON messages (trigger_time) WHERE trigger_time IS NOT NULL",
    "CREATE INDEX messages_by_burst ON messages (burst) WHERE burst IS NOT NULL",
    "CREATE TABLE mentions (key TEXT, message INTEGER, PRIMARY KEY (key, message)) WITHOUT ROWID",
    "CREATE TABLE bursts (id INTEGER PRIMARY KEY, name TEXT NOT NULL, time REAL, "
    "anchor TEXT NOT NULL, former_names TEXT NOT NULL, line TEXT)",
    "CREATE INDEX bursts_by_name ON bursts (name)",
    "CREATE INDEX bursts_by_time ON bursts (time)",
)
_WINDOW = (SAME_BURST_SECONDS + 1) / DAY
_BLANK = Message()
_IN_LIST = "IN (SELECT value FROM json_each(?))"


class Listed(NamedTuple):
    """A row of the table of bursts."""

    name: str
    time: float | None
    """The trigger's MJD or, failing that, the first message's."""
    anchor: str
    """One of its messages, from which all the others can be found."""
    former_names: tuple[str, ...]
    line: str | None
    """Its result as it was last given, in JSON; None if it has not been given."""


def id_of(message: Message) -> str:
    """The same for every version of a circular."""
    return message.digest if message.circular_id is None else _numbered(message.circular_id)


def keys_of(message: Message) -> frozenset[str]:
    """Any message that it bears on shares one of these, or its trigger's time."""
    numbers = (message.circular_id, *message.cited)
    names = _keys_of_names(message.name, message.wrong_name, *message.aliases)
    return names.union(_numbered(number) for number in numbers if number is not None)


@lru_cache(maxsize=256)
def _keys_of_names(*names: str) -> frozenset[str]:
    return frozenset(key for name in names for key in (*stated_names(name), *name_keys_of(name)))


def _numbered(circular: float) -> str:
    return f"#{float(circular)}"


class Ledger:
    """Messages, found by the names, circulars and times that they mention."""

    def __init__(self, database: sqlite3.Connection, *, keeps_text: bool = False) -> None:
        self._database, self._keeps_text = database, keeps_text

    @staticmethod
    def temporary() -> "Ledger":
        """One that SQLite spills to a file when it outgrows its cache, and deletes at the end."""
        database = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        # One endless transaction, as nothing has to outlive the process.
        database.executescript(";".join(("PRAGMA journal_mode = OFF", *TABLES)))
        database.execute("BEGIN")
        return Ledger(database)

    def get(self, id: str) -> Message | None:
        """The version of a message that is held."""
        row = self._database.execute("SELECT reading FROM messages WHERE id = ?", (id,)).fetchone()
        return _decode(row[0]) if row else None

    def lacks_text(self, id: str) -> bool:
        """Whether the message's text should be held and is not, as after a migration."""
        query = "SELECT 1 FROM messages WHERE id = ? AND text IS NOT NULL"
        return self._keeps_text and not self._database.execute(query, (id,)).fetchone()

    def put(self, message: Message, text: bytes | None = None) -> None:
        """Hold a message, in place of any other version of it."""
        packed = zlib.compress(text) if text and self._keeps_text else None
        self._database.execute(
            "INSERT INTO messages VALUES (?1, ?2, NULL, ?3, ?4) ON CONFLICT (id) DO UPDATE SET "
            "trigger_time = ?2, reading = ?3, text = ?4",
            (id := id_of(message), message.values.get("trigger_time"), _encode(message), packed),
        )
        self._database.executemany(
            "INSERT OR IGNORE INTO mentions SELECT ?, rowid FROM messages WHERE id = ?",
            [(key, id) for key in keys_of(message)],
        )

    def ids(self) -> list[str]:
        """Those of all the messages."""
        return [id for (id,) in self._database.execute("SELECT id FROM messages")]

    def sent_between(self, first: float, last: float) -> list[Message]:
        """The messages sent between two MJDs, and the undated ones of the bursts of that time."""
        # SQLite's own JSON functions refuse the NaN that a point may have.
        sent = "CAST(substr(reading, nullif(instr(reading, '\"sent\": '), 0) + 8, 24) AS REAL)"
        when = f"coalesce({sent}, (SELECT time FROM bursts WHERE id = burst))"
        query = f"SELECT reading FROM messages WHERE {when} BETWEEN ? AND ?"
        return [_decode(text) for (text,) in self._database.execute(query, (first, last))]

    def text_of(self, id: str) -> bytes | None:
        """A message as it came, if that was kept."""
        query = "SELECT text FROM messages WHERE id = ?"
        (packed,) = self._database.execute(query, (id,)).fetchone()
        return zlib.decompress(packed) if packed else None

    def rename(self, id: str, new: str) -> None:
        """Hold a message under another id. If that is taken, the two are one message."""
        self._database.execute("UPDATE OR REPLACE messages SET id = ? WHERE id = ?", (new, id))
        self._database.execute("UPDATE bursts SET anchor = ? WHERE anchor = ?", (new, id))

    def related(self, *versions: Message, most: int | None = None) -> list[Message]:
        """Every other message that could bear on their burst, directly or through others."""
        found: list[Message] = []
        seen, asked, newest = set(map(id_of, versions)), set[str](), list(versions)
        while newest:
            keys = set[str]().union(*map(keys_of, newest)) - asked
            asked |= keys
            batch = {id: _decode(text) for id, text in self._mentioning(keys) if id not in seen}
            seen.update(batch)
            batch |= self._coincident(newest, seen)
            seen.update(batch)
            found += (newest := list(batch.values()))
            if most is not None and len(found) > most:
                raise InputError(TOO_MANY.reason)
        return found

    def about(self, name: str, **place: float) -> list[Message]:
        """The messages that could bear on a burst of this name, or this time and position."""
        return self.related(Message(name, place))

    def around(self, ids: Iterable[str]) -> Iterator[list[Message]]:
        """The messages of these ids, each once and with all those that are related to it."""
        seen: set[str] = set()
        for id in ids:
            group: list[Message] = []
            more = [] if id in seen else [id]
            while more:  # after a new reading, a listed burst may hold some that no longer relate
                group += filter(None, map(self.get, more))
                group += self.related(*group)
                seen.update(more, map(id_of, group))
                more = [each for each in self._listed_with(group) if each not in seen]
            if group:
                yield group

    def _listed_with(self, messages: Sequence[Message]) -> list[str]:
        bursts = f"SELECT burst FROM messages WHERE id {_IN_LIST}"
        query = f"SELECT id FROM messages WHERE burst IN ({bursts})"
        ids = json.dumps(list(map(id_of, messages)))
        return [id for (id,) in self._database.execute(query, (ids,))]

    def _mentioning(self, keys: set[str]) -> Iterable[tuple[str, str]]:
        return self._database.execute(
            "SELECT id, reading FROM messages WHERE rowid IN "
            f"(SELECT message FROM mentions WHERE key {_IN_LIST})",
            (json.dumps(list(keys)),),
        )

    def _coincident(self, messages: list[Message], seen: set[str]) -> dict[str, Message]:
        timed = [message for message in messages if "trigger_time" in message.values]
        query = "SELECT id, reading FROM messages WHERE trigger_time BETWEEN ? AND ? LIMIT ?"
        near = {
            id: _decode(text)
            for time in {message.values["trigger_time"] for message in timed}
            for id, text in self._database.execute(
                query, (time - _WINDOW, time + _WINDOW, MAX_MESSAGES)
            )
            if id not in seen
        }
        if not near:
            return {}
        ours = Sightings(*(values[:, None] for values in Sightings.of(as_rows(timed))))
        theirs = Sightings.of(as_rows(list(near.values())))
        agrees = np.isfinite(seconds_apart(ours, theirs)).any(axis=0)
        return {id: near[id] for id, holds in zip(near, agrees, strict=True) if holds}

    def bursts_of(self, ids: Sequence[str]) -> dict[str, int]:
        """The listed burst of each of these messages that is in one."""
        query = f"SELECT id, burst FROM messages WHERE burst IS NOT NULL AND id {_IN_LIST}"
        return dict(self._database.execute(query, (json.dumps(ids),)))

    def assign(self, bursts: Iterable[tuple[int | None, str]]) -> None:
        """Record the burst, if any, of some messages."""
        self._database.executemany("UPDATE messages SET burst = ? WHERE id = ?", bursts)

    def listed(self, burst: int) -> Listed:
        """One burst."""
        query = "SELECT name, time, anchor, former_names, line FROM bursts WHERE id = ?"
        name, time, anchor, former, line = self._database.execute(query, (burst,)).fetchone()
        return Listed(name, time, anchor, tuple(json.loads(former)), line)

    def enlist(self, burst: int | None, entry: Listed) -> int:
        """Write a burst's row, or with None a new one. Returns its number."""
        row = (burst, *entry._replace(former_names=json.dumps(entry.former_names)))  # type: ignore[arg-type]
        written = self._database.execute("REPLACE INTO bursts VALUES (?, ?, ?, ?, ?, ?)", row)
        return written.lastrowid or 0

    def unlist(self, burst: int) -> None:
        """Forget a burst that has become part of another, or has nothing left."""
        self._database.execute("DELETE FROM bursts WHERE id = ?", (burst,))

    def is_listed(self, name: str, besides: Container[int]) -> bool:
        """Whether any other burst has this name."""
        found = self._database.execute("SELECT id FROM bursts WHERE name = ?", (name,))
        return any(burst not in besides for (burst,) in found.fetchall())

    def anchors(self, since: float | None = None) -> Sequence[str]:
        """A message of each burst, or of each since an MJD, the oldest burst first."""
        recent, limits = ("", ()) if since is None else ("WHERE time >= ?", (since,))
        query = f"SELECT anchor FROM bursts {recent} ORDER BY time, name"
        return [anchor for (anchor,) in self._database.execute(query, limits)]


def _encode(message: Message) -> str:
    """By field name, so that a later release can add fields."""
    fields: dict[str, Any] = {
        k: v for k, v, usual in zip(Message._fields, message, _BLANK, strict=True) if v != usual
    }
    fields["values"] = dict(message.values)
    fields["points"] = [point._asdict() for point in message.points]
    return json.dumps(fields)


@lru_cache(maxsize=2 * MAX_MESSAGES)  # a burst's messages are needed again for each new one
def _decode(text: str) -> Message:
    fields: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in json.loads(text).items()
    }
    message = Message(**fields)
    return message._replace(
        fault=message.fault and Fault(*message.fault),
        points=tuple(Point(**point) for point in fields["points"]),
        unread=tuple(Unread(*each) for each in message.unread),
    )
