"""Ending quietly on Ctrl-C and on the other signals that ask a program to stop."""

import os
import signal
from collections.abc import Callable

KILLED_BY = 128
"""Plus the signal's number, it is the exit code that shells report."""

# A closed terminal sends SIGHUP, and batch systems the last three. Windows has only some.
_STOPS = {"SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK", "SIGXCPU", "SIGUSR1", "SIGUSR2"}


def exit_on_signals(clean_up: Callable[[], None] = lambda: None) -> None:
    """Make each such signal call `clean_up` and end the process.

    Raising would not do: a C extension that is loading turns any exception into an ImportError,
    and a finaliser prints it and carries on.
    """

    def stop(number: int, _: object) -> None:
        clean_up()
        os._exit(KILLED_BY + number)

    for number in signal.Signals:
        # nohup, for one, has asked for a signal to be ignored.
        if number.name in _STOPS and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
