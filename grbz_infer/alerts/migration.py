"""Bringing a state to today's format and today's readers, inside its owner's transaction."""

import hashlib
import json
import sqlite3
import uuid
from functools import cache
from pathlib import Path
from typing import Any

from grbz_infer.alerts import outbox
from grbz_infer.alerts.ledger import TABLES, Ledger, id_of
from grbz_infer.alerts.roster import relist
from grbz_infer.bursts.measurements import Fault
from grbz_infer.bursts.photometry import AB, CIRCULAR, VEGA, Point
from grbz_infer.estimator import Estimator
from grbz_infer.manifests import SHIPPED
from grbz_infer.messages.message import Message

FORMAT_VERSION = 3

_OFFSETS = (
    "CREATE TABLE IF NOT EXISTS offsets (broker TEXT, topic TEXT, part INTEGER, "
    "next INTEGER NOT NULL, PRIMARY KEY (broker, topic, part))",
    "ALTER TABLE offsets ADD COLUMN latest INTEGER NOT NULL DEFAULT 0",
)


@cache
def readers_version() -> str:
    """A hash of all that decides how messages are read and joined, so that none can go unbumped."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    layers = ("bursts", "messages", "readers")
    code = sorted(path for layer in layers for path in (package / layer).rglob("*.py"))
    for path in (*code, *sorted(SHIPPED.glob("*.json"))):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def is_current(database: sqlite3.Connection) -> bool:
    """Whether `upgrade` would change nothing."""
    return format_of(database) == FORMAT_VERSION and bool(
        database.execute("SELECT 1 FROM readers WHERE version = ?", (readers_version(),)).fetchone()
    )


def format_of(database: sqlite3.Connection) -> int:
    """A state's format version."""
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def create(database: sqlite3.Connection) -> None:
    """Make an empty database a state."""
    database.execute("CREATE TABLE consumer_group (name TEXT NOT NULL)")
    # Kafka shares a group's messages among its members, so with a fixed name, or one made from the
    # credentials, two listeners would each miss the other's alerts.
    database.execute("INSERT INTO consumer_group VALUES (?)", (f"grbz-infer-{uuid.uuid4()}",))
    database.execute("CREATE TABLE reported (circular TEXT PRIMARY KEY, digest BLOB NOT NULL)")
    _add_tables(database, *_OFFSETS)


def upgrade(database: sqlite3.Connection, estimator: Estimator | None) -> None:
    """Migrate an older format, and read the stored messages again if the readers have changed."""
    if is_current(database):
        return
    from grbz_infer.readers.any_message import read_message

    ledger = Ledger(database, keeps_text=True)
    if format_of(database) == 1:
        _add_tables(database, *_OFFSETS)
    elif format_of(database) == 2:
        old = ("ALTER TABLE messages RENAME TO entries", "DROP INDEX messages_by_time")
        _add_tables(database, *old, "DROP TABLE mentions")
        for (entry,) in database.execute("SELECT entry FROM entries"):
            ledger.put(_from_format_2(*json.loads(entry)))
        database.execute("DROP TABLE entries")
    for id in ledger.ids():
        if text := ledger.text_of(id):
            if id_of(message := read_message(text)) != id:
                ledger.rename(id, id_of(message))
            ledger.put(message, text)
    if ledger.ids():
        relist(ledger, estimator or Estimator())
    database.execute("UPDATE readers SET version = ?", (readers_version(),))


def _add_tables(database: sqlite3.Connection, *first: str) -> None:
    readers = ("CREATE TABLE readers (version TEXT)", "INSERT INTO readers VALUES (NULL)")
    version = f"PRAGMA user_version = {FORMAT_VERSION}"
    for statement in (*first, *TABLES, *outbox.TABLES, *readers, version):
        database.execute(statement)


def _from_format_2(
    name: str, values: dict[str, float], fault: list[str] | None, said: dict[str, Any], digest: str
) -> Message:
    """That format kept only what was read, so these messages stay as they were read then."""
    points = tuple(
        Point.of_mag(band, mag, error, is_limit=is_limit, system=VEGA if is_vega else AB)._replace(
            time=time, ebv=ebv, mjd=mjd, source=CIRCULAR
        )
        for band, mag, error, is_limit, is_vega, time, ebv, mjd in said.pop("points", ())
    )
    fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in said.items()}
    message = Message(name, values, Fault(*fault) if fault else None, points, digest=digest)
    return message._replace(**fields)
