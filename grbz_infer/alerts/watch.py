"""Keeping the page and the addresses up to date with a state, in threads that hold up no alert."""

import hashlib
import os
import re
import sqlite3
import threading
import time
from collections.abc import Callable
from functools import partial
from math import inf
from pathlib import Path

from grbz_infer.alerts import courier, notification
from grbz_infer.alerts.alarms import LIVE_DAYS, owed
from grbz_infer.alerts.board.page import is_board, write_board
from grbz_infer.alerts.condition import Condition
from grbz_infer.alerts.live import LiveBurst, live_burst, live_bursts
from grbz_infer.alerts.outbox import Outbox
from grbz_infer.alerts.tracker import Tracker
from grbz_infer.errors import GrbzError, InputError, OutputError, UnknownBurstError, missing_extra
from grbz_infer.estimator import Estimator
from grbz_infer.outputs.atomic import check_target
from grbz_infer.sky.sites import find_site
from grbz_infer.times import mjd_now

REFRESH = 300.0
"""Seconds between two writings of the page while nothing happens."""

_VARIABLE = "GRBZ_NOTIFY"
_FIRST_RETRY, _LAST_RETRY = 2.0, 120.0  # seconds; the pause doubles from one to the other
_START_WAIT = 30.0  # for the broker, whose backlog may outdate what was owed before a restart
_CLOSE_WAIT = 5.0


def addresses() -> list[str]:
    """The URLs in `GRBZ_NOTIFY`. One may have commas and spaces of its own, as Apprise allows."""
    text = os.environ.get(_VARIABLE, "").strip(" \t\r\n,;")
    return list(dict.fromkeys(re.split(r"[\s,;]+(?=[A-Za-z0-9]+://)", text))) if text else []


class Watch:
    """A thread for the page, and one for each address. They act only when no backlog is left."""

    def __init__(
        self,
        state: Path,
        estimator: Estimator,
        log: Callable[[str], None],
        *,
        board: Path | None = None,
        site: str | None = None,
        when: str | None = None,
    ) -> None:
        """Check the settings."""
        self._state, self._board, self._log = state.absolute(), board and board.absolute(), log
        self._estimator = estimator
        self._site = find_site(site) if site else None
        self._condition = Condition() if when is None else Condition(when)
        if board:
            check_target(board, overwrite=True)
            if board.exists() and not is_board(board):
                raise OutputError(f"{board} already exists, and is no page of grbz-infer's")
        self._services = _services(addresses())
        if when is not None and not self._services:
            raise InputError(f"a condition needs addresses to send to: set {_VARIABLE}")
        self._change = threading.Condition()
        self._held_until, self._holds, self._refreshes = time.monotonic() + _START_WAIT, 0, 0
        self._is_closed, self._threads = False, list[threading.Thread]()

    @property
    def has_board(self) -> bool:
        """Whether there is a page to keep."""
        return self._board is not None

    def start(self, group: str) -> None:
        """Begin, once the state exists. Its group salts the hashes that stand for the addresses."""
        if self._board:
            self._begin(partial(self._write_page, self._board), is_page=True)
        for number, (url, service) in enumerate(self._services.items(), 1):
            digest = hashlib.pbkdf2_hmac("sha256", os.fsencode(url), group.encode(), 50_000)
            self._begin(
                partial(self._notify, url, digest[:6].hex(), f"address {number} ({service})")
            )

    def hold(self, seconds: float) -> None:
        """Say that the state may have changed, and how long to wait for more before acting."""
        with self._change:
            self._held_until, self._holds = time.monotonic() + seconds, self._holds + 1
            self._change.notify_all()

    def refresh(self) -> None:
        """Have the page written now, backlog or none."""
        with self._change:
            self._refreshes += 1
            self._change.notify_all()

    def close(self) -> None:
        """Let the work in hand finish, if that is soon. What is owed stays in the state."""
        with self._change:
            self._is_closed = True
            self._change.notify_all()
        deadline = time.monotonic() + _CLOSE_WAIT
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _begin(self, job: Callable[[], bool], *, is_page: bool = False) -> None:
        self._threads.append(threading.Thread(target=self._work, args=(job, is_page), daemon=True))
        self._threads[-1].start()

    def _work(self, job: Callable[[], bool], is_page: bool) -> None:
        """Do a job after each change, and again, ever less often, until it succeeds."""
        holds, refreshes, pause, not_before = -1, -1, _FIRST_RETRY, 0.0
        while True:
            with self._change:
                while not self._is_closed and not (is_page and refreshes != self._refreshes):
                    start = max(self._held_until, not_before) if holds != self._holds else inf
                    if (wait := start - time.monotonic()) <= 0:
                        break
                    self._change.wait(None if wait == inf else wait)
                if self._is_closed:
                    return
                # A page that is written amid a backlog is still due at its end.
                holds = -1 if self._is_held() else self._holds
                refreshes = self._refreshes
            try:
                is_done = job()
            except (GrbzError, OSError, sqlite3.Error) as error:
                is_done = self._failed(str(error))
            except Exception as error:  # a dead thread would mean silence for good
                is_done = self._failed(f"the page or a message failed: {error!r}")
            if is_done:
                pause = _FIRST_RETRY
            else:
                holds, not_before = -1, time.monotonic() + pause
                pause = min(2 * pause, _LAST_RETRY)

    def _is_held(self) -> bool:
        return time.monotonic() < self._held_until

    def _failed(self, cause: str) -> bool:
        self._log(f"{cause}; will try again")
        return False

    def _write_page(self, board: Path) -> bool:
        with Tracker.reading(self._state, self._estimator) as tracker:
            bursts = live_bursts(tracker, now := mjd_now(), site=self._site)
        write_board(board, bursts, now, self._site)
        return True

    def _notify(self, url: str, address: str, label: str) -> bool:
        """Send one address all that it is owed. Returns whether nothing is left."""
        holds, is_done = self._holds, True
        with Outbox.beside(self._state) as outbox:
            recent = outbox.since(mjd_now() - LIVE_DAYS)
            standing = [outbox.told(address, news.names) for news in recent]
        for news, told in zip(recent, standing, strict=True):
            if not (occasion := owed(self._condition, news, told, mjd_now())):
                continue
            title, live = notification.title(occasion, news), self._live(news.line["name"])
            body = notification.body(occasion, self._condition, news, told, live)
            if self._is_closed or holds != self._holds or self._is_held():
                break  # there is later news, which brings another round
            facts = (news.names, title, body, told, occasion.leaves(news))
            outcome = courier.send(courier.Parcel(url, address, str(self._state), *facts))
            is_done &= outcome == courier.SENT
            if outcome == courier.SENT:
                self._log(f'sent "{title}" to {label}')
            elif outcome != courier.OUTDATED:
                self._failed(f'could not send "{title}" to {label}: {outcome}')
        return is_done

    def _live(self, name: str) -> LiveBurst | None:
        try:
            with Tracker.reading(self._state, self._estimator) as tracker:
                return live_burst(tracker, name, mjd_now(), self._site)
        except Exception as error:  # an alarm without advice is better than none
            if not isinstance(error, UnknownBurstError):
                self._log(f"a message goes without its advice: {error!r}")
            return None


def _services(urls: list[str]) -> dict[str, str]:
    """Each address's service. A refusal gives the address's place, and never its text."""
    if (names := courier.services(urls) if urls else []) is None:
        raise missing_extra("apprise", "notify", _VARIABLE)
    if "" in names:
        raise InputError(
            f"address {names.index('') + 1} in {_VARIABLE} is not one that Apprise can use; "
            "their forms are at https://appriseit.com/services"
        )
    return dict(zip(urls, names, strict=True))
