"""A handler for `TOPIC_HANDLERS` in TOM Toolkit's `tom-alertstreams`."""

import logging
import time
from functools import cache, partial
from pathlib import Path
from threading import Lock, Thread
from typing import Any

from grbz_infer.alerts.delivery import deliver
from grbz_infer.alerts.lines import append_line, as_records, json_line
from grbz_infer.alerts.state import open_state
from grbz_infer.alerts.tracker import Tracker
from grbz_infer.alerts.watch import REFRESH, Watch, addresses
from grbz_infer.errors import GrbzError, InputError, OutputError
from grbz_infer.estimator import Estimator
from grbz_infer.readers.any_message import read_message

_KEYS = ("OUTPUT", "CALLBACK", "STATE", "MODEL", "SEED", "BOARD", "SITE", "WHEN")
_QUIET = 5.0  # seconds without a message, which is all that tells a handler that a backlog is over
_BUSY = 60.0
_log = logging.getLogger(__name__)
_estimator = cache(Estimator)
_one_at_a_time = Lock()  # TOM runs a thread for each stream
_watches: dict[Path, Watch | None] = {}
"""For each state; None if its settings were refused."""


def handle_alert(message: Any, *_: object, **__: object) -> None:
    """Track a Kafka message, and send the result where the Django setting `GRBZ_INFER` says.

    An exception would end TOM's listening thread, so every failure is logged instead.
    """
    try:
        from django.conf import settings

        options = getattr(settings, "GRBZ_INFER", {})
        if not isinstance(options, dict):
            raise InputError(f"GRBZ_INFER must be a dict with any of {', '.join(_KEYS)}")
        estimator = _estimator(options.get("MODEL"), seed=options.get("SEED", 0))
        path = Path(options.get("STATE") or _default_state(settings, options.get("OUTPUT")))
        try:
            with _one_at_a_time, open_state(path, estimator, "STATE in GRBZ_INFER") as state:
                if watch := _watches.get(path):
                    watch.hold(_BUSY)
                deliver(message, "TOM", state, estimator, partial(_send, options))
                if path not in _watches:
                    _watches[path] = _start_watch(options, path, state.group, estimator)
                if watch := _watches[path]:
                    watch.hold(_QUIET)
        except OutputError:
            _log.exception("grbz-infer scores this alert alone, and will not remember it")
            _send(options, as_records(Tracker(estimator).follow(read_message(message)))[0])
    except Exception:
        _log.exception("grbz-infer could not score an alert")


def _start_watch(
    options: dict[str, Any], path: Path, group: str, estimator: Estimator
) -> Watch | None:
    board, site, when = (options.get(key) for key in ("BOARD", "SITE", "WHEN"))
    try:
        board = Path(board) if board else None
        watch = Watch(path, estimator, _log.warning, board=board, site=site, when=when)
    except (GrbzError, TypeError, AttributeError):
        _log.exception("grbz-infer will write no page and send no message")
        return None

    def refresh() -> None:
        while True:
            time.sleep(REFRESH)
            watch.refresh()

    watch.start(group)
    if watch.has_board:
        Thread(target=refresh, daemon=True).start()
    return watch


def _default_state(settings: Any, output: str | None) -> Path:
    """In the project, so that two TOMs never take each other's alerts for repeats."""
    folder = getattr(settings, "BASE_DIR", None) or Path(output or "").parent
    return Path(folder, "grbz-infer.sqlite")


def _send(options: dict[str, Any], record: dict[str, Any]) -> None:
    line = json_line(record)
    # The destinations are tried apart, so that one that fails does not starve the other.
    for send in (_to_file, _to_callback, _check_options):
        try:
            send(options, record)
        except Exception:
            _log.exception("grbz-infer could not deliver %s", line.decode().strip())


def _to_file(options: dict[str, Any], record: dict[str, Any]) -> None:
    if path := options.get("OUTPUT"):
        append_line(Path(path), json_line(record))


def _to_callback(options: dict[str, Any], record: dict[str, Any]) -> None:
    from django.utils.module_loading import import_string

    if callback := options.get("CALLBACK"):
        (callback if callable(callback) else import_string(callback))(record)


def _check_options(options: dict[str, Any], _: object) -> None:
    if unknown := options.keys() - _KEYS:
        raise InputError(f"GRBZ_INFER has the key {min(unknown)}; it takes {', '.join(_KEYS)}")
    if not (any(map(options.get, ("OUTPUT", "CALLBACK", "BOARD"))) or addresses()):
        raise InputError("set OUTPUT or CALLBACK in the Django setting GRBZ_INFER")
