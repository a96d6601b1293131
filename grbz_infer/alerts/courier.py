"""Sending one message through Apprise, in a process of its own.

Apprise and the libraries under it log addresses, whole or in part, and put them in exceptions.
Here all that goes nowhere, however the listener or a TOM has set up its logging. And if the
listener is killed, this process still records what it has sent, so a restart does not repeat it.
"""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from grbz_infer.alerts.outbox import Outbox, Told

SENT, OUTDATED = "sent", "outdated"

_ANSWER_WAIT = 30.0  # seconds. After Apprise's own 4, a slow service would get the message again
_TURN_WAIT = 120.0


class Parcel(NamedTuple):
    """One message for one address."""

    url: str
    address: str
    """What the state knows the URL by."""
    state: str
    names: list[str]
    title: str
    body: str
    before: Told | None
    after: Told | None


def services(urls: list[str]) -> list[str] | None:
    """The service of each address, or "" where Apprise refuses it. None without Apprise."""
    names: list[str] | None = _ask("services", urls)
    return names


def send(parcel: Parcel) -> str:
    """Send a message and record that it went.

    Returns `SENT`, `OUTDATED` if the address has heard more meanwhile, or a cause in safe words.
    """
    return _ask("send", parcel) or "its process failed"


def _ask(task: str, argument: object) -> Any:
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__, task],
        input=json.dumps(argument).encode(),  # any user can read a command line
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        start_new_session=True,  # out of the reach of Ctrl-C
    )
    return None if done.returncode else json.loads(done.stdout.splitlines()[-1])


def _services(urls: list[str]) -> list[str]:
    import apprise

    found = map(apprise.Apprise.instantiate, urls)
    return ["" if service is None else str(service.service_name) for service in found]


def _send(parcel: Parcel) -> str:
    state = Path(parcel.state)
    with closing(sqlite3.connect(f"{state}-{parcel.address}-lock", _TURN_WAIT)) as turn:
        # A killed listener's courier may still be at work on this very message.
        turn.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        with Outbox.beside(state) as outbox:
            if outbox.told(parcel.address, parcel.names) != (parcel.before and (*parcel.before,)):
                return OUTDATED
            if (outcome := _notify(parcel)) == SENT:
                outbox.set_told(parcel.address, parcel.names[0], parcel.after)
    return outcome


def _notify(parcel: Parcel) -> str:
    import apprise

    client: Any = apprise.Apprise(parcel.url)
    client[0].socket_read_timeout = max(client[0].socket_read_timeout, _ANSWER_WAIT)
    log: list[str] = []
    # Unless it is told that this is text, Apprise passes it on as the service's own markup.
    if client.notify(
        parcel.body,
        parcel.title,
        body_format=apprise.NotifyFormat.TEXT,
        log_callback=lambda entry, _: log.append(entry.message),
    ):
        return SENT
    status = re.search(r"\berror=([45]\d\d)\b", "\n".join(log))
    return f"it answered with status {status[1]}" if status else "it is down, or refused it"


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # systemd signals all of a service's processes
    given = json.load(sys.stdin)
    result = _services(given) if sys.argv[1] == "services" else _send(Parcel(*given))
    print(f"\n{json.dumps(result)}", flush=True)
    os._exit(0)  # Apprise leaves a thread behind when it gives up on a service
