"""What a listener remembers between runs: its group, its place, and the bursts."""

import hashlib
import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from grbz_infer.alerts.ledger import TABLES, Ledger
from grbz_infer.errors import OutputError
from grbz_infer.readers.alert import Alert

FORMAT_VERSION = 2
_LOCK_WAIT = 2.0  # seconds, for a listener that is just ending

Place = tuple[str, str, int]
"""A broker, a topic and a partition."""


class State:
    """An open state file."""

    def __init__(self, database: sqlite3.Connection, group: str) -> None:
        self._database = database
        self.group = group
        self.ledger = Ledger(database)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep all the changes that are made inside, or none."""
        with self._database:
            self._database.execute("BEGIN")
            yield

    def forget_old_report(self, alert: Alert) -> bool:
        """Whether format 1, which kept no bursts, last reported this circular in the same words."""
        number = (str(alert.circular_id),)
        query = "SELECT digest FROM reported WHERE circular = ?"
        if not (row := self._database.execute(query, number).fetchone()):
            return False
        self._database.execute("DELETE FROM reported WHERE circular = ?", number)
        return bool(row[0] == hashlib.sha256(alert.wording.encode(errors="replace")).digest())

    def next_offset(self, place: Place) -> int:
        """The offset that should come next, or -1 if the partition is new to us."""
        return self._progress(place)[0]

    def has_passed(self, place: Place, offset: int, time: int) -> bool:
        """Whether a message has been dealt with. Its time shows up a topic that began anew."""
        next_offset, latest = self._progress(place)
        return offset < next_offset and 0 < time <= latest

    def set_next_offset(self, place: Place, offset: int, time: int = 0) -> None:
        """Record that everything before an offset is accounted for, and the last one's time."""
        row = (*place, offset, max(time, self._progress(place)[1]))
        self._database.execute("REPLACE INTO offsets VALUES (?, ?, ?, ?, ?)", row)

    def _progress(self, place: Place) -> tuple[int, int]:
        query = "SELECT next, latest FROM offsets WHERE broker = ? AND topic = ? AND part = ?"
        return self._database.execute(query, place).fetchone() or (-1, 0)


def default_path() -> Path:
    """The state file's place by the XDG convention."""
    folder = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    return Path(folder) / "grbz-infer" / "listen.sqlite"


@contextmanager
def open_state(path: Path, setting: str = "--state") -> Iterator[State]:
    """Open, create or migrate a state file, and keep other listeners out of it."""

    def unusable(cause: object) -> OutputError:
        return OutputError(
            f"cannot use the state file {path}: {cause}; choose another with {setting}"
        )

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise unusable((error.strerror or "").lower()) from error
    try:
        with closing(sqlite3.connect(path, _LOCK_WAIT, isolation_level=None)) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            database.execute("BEGIN EXCLUSIVE")
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                _create_format_1(database)
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version not in (1, FORMAT_VERSION):
                raise unusable(f"it has format version {version}, not {FORMAT_VERSION}")
            (group,) = database.execute("SELECT min(name) FROM consumer_group").fetchone()
            if not (isinstance(group, str) and group):
                raise unusable("it names no consumer group")
            if version == 1:
                _migrate(database)
            database.execute("COMMIT")
            yield State(database, group)
    except sqlite3.Error as error:
        # Only SQLite's own errors have a code, and not Python's about undecodable text.
        is_locked = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        raise unusable("another listener is using it" if is_locked else error) from error


def _create_format_1(database: sqlite3.Connection) -> None:
    database.execute("CREATE TABLE reported (circular TEXT PRIMARY KEY, digest BLOB NOT NULL)")
    database.execute("CREATE TABLE consumer_group (name TEXT NOT NULL)")
    # Kafka shares a group's messages among its members, so with a fixed name, or one made from the
    # credentials, two listeners would each miss the other's alerts.
    database.execute("INSERT INTO consumer_group VALUES (?)", (f"grbz-infer-{uuid.uuid4()}",))
    database.execute("PRAGMA user_version = 1")


def _migrate(database: sqlite3.Connection) -> None:
    for statement in (
        # Only some files of format 1 have it.
        "CREATE TABLE IF NOT EXISTS offsets (broker TEXT, topic TEXT, part INTEGER, "
        "next INTEGER NOT NULL, PRIMARY KEY (broker, topic, part))",
        "ALTER TABLE offsets ADD COLUMN latest INTEGER NOT NULL DEFAULT 0",
        *TABLES,
        f"PRAGMA user_version = {FORMAT_VERSION}",
    ):
        database.execute(statement)
