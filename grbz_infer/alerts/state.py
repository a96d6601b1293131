"""What a listener remembers between runs: its group, its place, and the bursts."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from grbz_infer.alerts import migration
from grbz_infer.alerts.ledger import Ledger
from grbz_infer.alerts.outbox import Outbox
from grbz_infer.errors import InputError, OutputError
from grbz_infer.estimator import Estimator
from grbz_infer.messages.message import Message

_LOCK_WAIT = 2.0  # seconds, for a listener that is just ending

Partition = tuple[str, str, int]
"""A broker, a topic and a partition."""


class State:
    """An open state file."""

    def __init__(self, database: sqlite3.Connection, group: str) -> None:
        self._database = database
        self.group = group
        self.ledger = Ledger(database, keeps_text=True)
        self.outbox = Outbox(database)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep all the changes that are made inside, or none."""
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    def forget_old_report(self, message: Message) -> bool:
        """Whether format 1, which kept no bursts, last reported this circular in the same words."""
        number = (str(message.circular_id),)
        query = "SELECT digest FROM reported WHERE circular = ?"
        if not (row := self._database.execute(query, number).fetchone()):
            return False
        self._database.execute("DELETE FROM reported WHERE circular = ?", number)
        return bool(row[0].hex() == message.digest)

    def next_offset(self, place: Partition) -> int:
        """The offset that should come next, or -1 if the partition is new to us."""
        return self._progress(place)[0]

    def has_passed(self, place: Partition, offset: int, time: int) -> bool:
        """Whether a message has been dealt with. Its time shows up a topic that began anew."""
        next_offset, latest = self._progress(place)
        return offset < next_offset and 0 < time <= latest

    def set_next_offset(self, place: Partition, offset: int, time: int = 0) -> None:
        """Record that everything before an offset is accounted for, and the last one's time."""
        row = (*place, offset, max(time, self._progress(place)[1]))
        self._database.execute("REPLACE INTO offsets VALUES (?, ?, ?, ?, ?)", row)

    def _progress(self, place: Partition) -> tuple[int, int]:
        query = "SELECT next, latest FROM offsets WHERE broker = ? AND topic = ? AND part = ?"
        return self._database.execute(query, place).fetchone() or (-1, 0)


def default_path() -> Path:
    """The state file's place by the XDG convention."""
    folder = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    return Path(folder) / "grbz-infer" / "listen.sqlite"


@contextmanager
def open_state(
    path: Path, estimator: Estimator | None = None, setting: str = "--state"
) -> Iterator[State]:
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
        with ExitStack() as files:
            # The state itself must stay open to readers, so a second file holds the lock.
            database, lock = (
                files.enter_context(
                    closing(sqlite3.connect(each, _LOCK_WAIT, isolation_level=None))
                )
                for each in (path, f"{path.resolve()}-lock")
            )
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            database.execute("BEGIN IMMEDIATE")
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                migration.create(database)
            if cause := _why_foreign(database):
                raise unusable(cause)
            migration.upgrade(database, estimator)
            database.execute("COMMIT")
            database.execute("PRAGMA journal_mode = WAL")  # readers then never hold up a listener
            database.execute("PRAGMA busy_timeout = 60000")  # ms; couriers write too, briefly
            yield State(database, _group(database))
    except sqlite3.Error as error:
        # Only SQLite's own errors have a code, and not Python's about undecodable text.
        is_locked = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        raise unusable("another listener is using it" if is_locked else error) from error


@contextmanager
def read_state(path: str | os.PathLike[str], estimator: Estimator) -> Iterator[Ledger]:
    """The messages and bursts as they are at this moment. The file is never changed."""

    def connect(address: str) -> closing[sqlite3.Connection]:
        return closing(
            sqlite3.connect(
                address, _LOCK_WAIT, isolation_level=None, check_same_thread=False, uri=True
            )
        )

    with ExitStack() as files:
        try:
            database = files.enter_context(connect(f"{Path(path).resolve().as_uri()}?mode=ro"))
            database.execute("BEGIN")
            if cause := _why_foreign(database):
                raise InputError(f"cannot read the state file {path}: {cause}")
            if not migration.is_current(database):
                database.backup(copy := files.enter_context(connect("")))
                database.close()
                (database := copy).execute("BEGIN")
                migration.upgrade(database, estimator)
        except sqlite3.Error as error:
            raise InputError(f"cannot read the state file {path}: {error}") from error
        yield Ledger(database)


def _why_foreign(database: sqlite3.Connection) -> str:
    if not 1 <= (version := migration.format_of(database)) <= migration.FORMAT_VERSION:
        return f"it has format version {version}, not {migration.FORMAT_VERSION}"
    return "" if _group(database) else "it names no consumer group"


def _group(database: sqlite3.Connection) -> str:
    (group,) = database.execute("SELECT min(name) FROM consumer_group").fetchone()
    return group if isinstance(group, str) else ""
