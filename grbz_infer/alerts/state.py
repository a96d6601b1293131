"""What a listener remembers between runs: its group, its place, and the circulars reported."""

import hashlib
import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from grbz_infer.errors import OutputError
from grbz_infer.readers.alert import Alert

FORMAT_VERSION = 1
_LOCK_WAIT = 2.0  # seconds, for a listener that is just ending

Place = tuple[str, str, int]
"""A broker, a topic and a partition."""


class State:
    """An open state file."""

    def __init__(self, database: sqlite3.Connection, group: str) -> None:
        self._database = database
        self.group = group

    def is_repeat(self, alert: Alert) -> bool:
        """Whether this circular was last reported in the same words."""
        query = "SELECT 1 FROM reported WHERE circular = ? AND digest = ?"
        return self._database.execute(query, _row(alert)).fetchone() is not None

    def remember(self, alert: Alert) -> None:
        """Record that a circular was reported. Other messages have no number to be known by."""
        if alert.circular_id is not None:
            self._database.execute("REPLACE INTO reported VALUES (?, ?)", _row(alert))

    def next_offset(self, place: Place) -> int:
        """The offset that should come next, or -1 if the partition is new to us."""
        query = "SELECT next FROM offsets WHERE broker = ? AND topic = ? AND part = ?"
        row = self._database.execute(query, place).fetchone()
        return int(row[0]) if row else -1

    def set_next_offset(self, place: Place, offset: int) -> None:
        """Record that everything before an offset is accounted for."""
        self._database.execute("REPLACE INTO offsets VALUES (?, ?, ?, ?)", (*place, offset))


def _row(alert: Alert) -> tuple[str, bytes]:
    return str(alert.circular_id), hashlib.sha256(alert.wording.encode(errors="replace")).digest()


def default_path() -> Path:
    """The state file's place by the XDG convention."""
    folder = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    return Path(folder) / "grbz-infer" / "listen.sqlite"


@contextmanager
def open_state(path: Path) -> Iterator[State]:
    """Open or create a state file, and keep other listeners out of it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(path, (error.strerror or "").lower()) from error
    try:
        with closing(sqlite3.connect(path, _LOCK_WAIT, isolation_level=None)) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            database.execute("BEGIN EXCLUSIVE")
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                _create(database)
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version != FORMAT_VERSION:
                raise _unusable(path, f"it has format version {version}, not {FORMAT_VERSION}")
            (group,) = database.execute("SELECT min(name) FROM consumer_group").fetchone()
            if not (isinstance(group, str) and group):
                raise _unusable(path, "it names no consumer group")
            # 0.1.0 neither wrote this table nor minds it, so the format's version is the same.
            database.execute(
                "CREATE TABLE IF NOT EXISTS offsets (broker TEXT, topic TEXT, part INTEGER, "
                "next INTEGER NOT NULL, PRIMARY KEY (broker, topic, part))"
            )
            database.execute("COMMIT")
            yield State(database, group)
    except sqlite3.Error as error:
        # Only SQLite's own errors have a code, and not Python's about undecodable text.
        is_locked = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        raise _unusable(path, "another listener is using it" if is_locked else error) from error


def _create(database: sqlite3.Connection) -> None:
    database.execute("CREATE TABLE reported (circular TEXT PRIMARY KEY, digest BLOB NOT NULL)")
    database.execute("CREATE TABLE consumer_group (name TEXT NOT NULL)")
    # Kafka shares a group's messages among its members, so with a fixed name, or one made from the
    # credentials, two listeners would each miss the other's alerts.
    database.execute("INSERT INTO consumer_group VALUES (?)", (f"grbz-infer-{uuid.uuid4()}",))
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _unusable(path: Path, cause: object) -> OutputError:
    return OutputError(f"cannot use the state file {path}: {cause}; choose another with --state")
