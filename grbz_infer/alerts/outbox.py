"""Each burst's latest news, and what each address has been told of it.

No text waits here. What an address is owed is the difference between the two, so a backlog or an
outage ends in one message on the burst as it is by then.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

TABLES = (
    "CREATE TABLE news (name TEXT PRIMARY KEY, began REAL NOT NULL, changed REAL NOT NULL, "
    "corrections INTEGER NOT NULL, line TEXT NOT NULL, previous TEXT NOT NULL)",
    "CREATE INDEX news_by_time ON news (changed)",
    "CREATE TABLE told (name TEXT, address TEXT, redshift REAL, corrections INTEGER NOT NULL, "
    "PRIMARY KEY (name, address))",
)
_NAMED = "name IN (SELECT value FROM json_each(?))"
_PATIENCE = 86_400.0  # seconds: the listener keeps the state locked while its output is blocked


class News(NamedTuple):
    """A burst, as of the last message that changed it. Times are MJDs."""

    began: float
    """The latest that it can have begun, for when the trigger's time is not known."""
    changed: float
    corrections: int
    """How many of its messages took something back."""
    line: dict[str, Any]
    previous: dict[str, Any] | None = None
    """The line before that one."""

    @property
    def names(self) -> list[str]:
        """Its name, and those that it had."""
        return [self.line["name"], *self.line["replaces"]]


class Told(NamedTuple):
    """An alarm that stands at one address, and how the burst was when that last heard of it."""

    redshift: float | None
    corrections: int


class Outbox:
    """The two tables, in a state file."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @staticmethod
    @contextmanager
    def beside(state: Path) -> Iterator["Outbox"]:
        """For another thread or process than the one that has the state open."""
        address = f"{state.resolve().as_uri()}?mode=rw"
        with closing(sqlite3.connect(address, _PATIENCE, uri=True)) as database:
            yield Outbox(database)

    def note(self, news: News) -> None:
        """Keep one message's news of a burst, which takes over all that its former names had."""
        name, names = news.line["name"], json.dumps(news.names)
        if old := self._select(_NAMED, names):
            news = News(
                min(each.began for each in (*old, news)),
                max(each.changed for each in (*old, news)),
                sum(each.corrections for each in (*old, news)),
                news.line,
                old[-1].line,
            )
        self._database.execute(f"DELETE FROM news WHERE {_NAMED}", (names,))
        row = (name, *news[:3], json.dumps(news.line), json.dumps(news.previous))
        self._database.execute("INSERT INTO news VALUES (?, ?, ?, ?, ?, ?)", row)
        self._database.execute(f"UPDATE OR REPLACE told SET name = ? WHERE {_NAMED}", (name, names))

    def since(self, time: float) -> list[News]:
        """The bursts that have changed since an MJD, in that order."""
        return self._select("changed >= ?", time)

    def told(self, address: str, names: list[str]) -> Told | None:
        """What stands at an address, by any of a burst's names."""
        query = f"SELECT redshift, corrections FROM told WHERE address = ? AND {_NAMED}"
        row = self._database.execute(query, (address, json.dumps(names))).fetchone()
        return Told(*row) if row else None

    def set_told(self, address: str, name: str, told: Told | None) -> None:
        """Record a message that has gone. With None, it called the alarm off."""
        with self._database as database:
            database.execute("BEGIN IMMEDIATE")
            if not self._select("name = ?", name):  # renamed while the message was on its way
                heirs = "SELECT name FROM news, json_each(line, '$.replaces') WHERE value = ?"
                (name,) = database.execute(heirs, (name,)).fetchone() or (name,)
            database.execute("DELETE FROM told WHERE name = ? AND address = ?", (name, address))
            if told:
                database.execute("INSERT INTO told VALUES (?, ?, ?, ?)", (name, address, *told))

    def _select(self, where: str, value: object) -> list[News]:
        columns = "began, changed, corrections, line, previous"
        query = f"SELECT {columns} FROM news WHERE {where} ORDER BY changed"
        return [
            News(began, changed, corrections, json.loads(line), json.loads(previous))
            for began, changed, corrections, line, previous in self._database.execute(
                query, (value,)
            )
        ]
