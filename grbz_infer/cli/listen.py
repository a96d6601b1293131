"""`grbz-infer listen`."""

import signal
import sys
import time
from argparse import Namespace
from contextlib import closing
from functools import partial

from grbz_infer.alerts.connection import open_consumer, without_credentials
from grbz_infer.alerts.gaps import GapWatch
from grbz_infer.alerts.lines import append_line, write_durably
from grbz_infer.alerts.listener import Listener
from grbz_infer.alerts.state import default_path, open_state
from grbz_infer.alerts.topics import DEFAULT_TOPICS
from grbz_infer.alerts.watch import Watch
from grbz_infer.cli.encoding import printable
from grbz_infer.estimator import Estimator


def run(options: Namespace) -> None:
    """Score circulars as they come, until SIGTERM or Ctrl-C."""
    # Only noted, so that the message in hand is written and committed first.
    signals: list[int] = []
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda number, _: signals.append(number))

    estimator = Estimator(options.model, seed=options.seed)
    write = partial(write_durably, sys.stdout.buffer)
    if options.output:
        write = partial(append_line, options.output)
        write(b"")  # fail now, not at the first alert
    path = options.state or default_path()
    watch = Watch(path, estimator, _log, board=options.board, site=options.site, when=options.when)
    with open_state(path, estimator) as state, closing(watch):
        group = options.group or state.group
        consumer = open_consumer(group, options.broker, options.plaintext, _log)
        gaps = GapWatch(consumer, state, options.broker or "GCN", _log)
        listener = Listener(consumer, estimator, state, gaps, write, _log, watch)
        watch.start(state.group)
        listener.run(options.topic or list(DEFAULT_TOPICS), lambda: bool(signals))


def _log(message: str) -> None:
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    print(f"grbz-infer: {now} {printable(without_credentials(message))}", file=sys.stderr)
