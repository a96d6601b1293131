"""`listen` and the TOM handler, killed at each step of a night and started again."""

import json
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from grbz_infer import Tracker
from grbz_infer.alerts.delivery import deliver
from grbz_infer.alerts.outbox import Outbox
from grbz_infer.alerts.state import open_state
from tests.grbz_infer.alerts import night

EDIT = night.magnitudes(103, 2, night.BLUE, edited=3)
RECORD = {"name": night.NAME, "t90": 31.0, "fluence": 2e-5}
MESSAGES = [night.COLOURS, EDIT, RECORD]

# Each life is a fork, which is killed at its nth step: an SQL statement, or either side of a line.
# The broker sends everything again to the next life, as if no offset had been committed.
_LIVES = """
import itertools, json, os, shutil, signal, sqlite3, sys
from pathlib import Path
from types import SimpleNamespace

from grbz_infer import Estimator, Tracker
from grbz_infer.alerts import lines, state, tom
from grbz_infer.alerts.listener import Listener
from grbz_infer.alerts.watch import Watch
from tests.grbz_infer.alerts.test_crashes import MESSAGES, kafka_message

service, folder, old_state = sys.argv[1], Path(sys.argv[2]), sys.argv[3:]
estimator, connect, append = Estimator(), sqlite3.connect, lines.append_line
tom._estimator = lambda *_, **__: estimator
warm = Tracker(estimator)
for message in MESSAGES:
    warm.update(message)
queue = [kafka_message(offset, message) for offset, message in enumerate(MESSAGES)]

def live(path, output, fatal):
    steps = itertools.count()

    def step(*_):
        if next(steps) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)

    def is_like_the_last(sql, kinds=set()):
        # An old state's messages are all copied by the same few statements.
        is_known = bool(old_state) and sql[:30] in kinds and not sql.startswith("COMMIT")
        kinds.add(sql[:30])
        return is_known or sql.startswith(("SELECT", "--"))

    def traced(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA synchronous = OFF")  # only a power cut would notice
        database.set_trace_callback(lambda sql: is_like_the_last(sql) or step())
        return database

    def write(line):
        step()
        append(output, line)
        step()

    sqlite3.connect, os.fsync = traced, lambda _: None
    if service == "tom":
        import django.conf

        tom.append_line = lambda _, line: write(line)
        django.conf.settings = SimpleNamespace(GRBZ_INFER={"OUTPUT": output, "STATE": path})
        for message in queue:
            tom.handle_alert(message)
        return
    consumer = SimpleNamespace(
        subscribe=lambda *_, **__: None,
        poll=lambda _: queue.pop(0),
        commit=lambda *_, **__: step(),
        close=lambda: None,
    )
    with state.open_state(path, estimator) as opened:
        gaps = SimpleNamespace(broker="GCN", before=lambda _: None)
        watch = Watch(path, estimator, print)
        Listener(consumer, estimator, opened, gaps, write, print, watch).run([], lambda: not queue)

def is_killed(*arguments):
    if not (child := os.fork()):
        live(*arguments)
        os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])

if service == "tom":
    import django.conf, django.utils.module_loading
for fatal in itertools.count():
    files = folder / f"{fatal}.sqlite", folder / f"{fatal}.jsonl"
    if old_state:
        shutil.copy(*old_state, files[0])
    if not is_killed(*files, fatal):
        break
    assert not is_killed(*files, -1)
print(fatal)
"""


def kafka_message(offset, content, time=None):
    return SimpleNamespace(
        value=lambda: json.dumps(content).encode(),
        error=lambda: None,
        topic=lambda: "gcn.circulars",
        partition=lambda: 0,
        offset=lambda: offset,
        timestamp=lambda: (1, time or 2_000_000_000_000 + offset),
    )


def news_in(state):
    with Outbox.beside(state) as outbox:
        return outbox.since(0)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("service", ["listen", "tom"])
def test_a_kill_at_any_step_loses_nothing_and_counts_nothing_twice(service, tmp_path, request):
    pytest.importorskip({"listen": "confluent_kafka", "tom": "django"}[service])
    arguments = [sys.executable, "-c", _LIVES, service, tmp_path]
    steps = int(subprocess.check_output(arguments, cwd=request.config.rootpath, timeout=300))
    whole = (tmp_path / f"{steps}.jsonl").read_text().splitlines()
    assert steps > 5 * len(whole) == 5 * len(MESSAGES)
    repeats, news = 0, news_in(tmp_path / f"{steps}.sqlite")
    assert [(each.previous, each.line) for each in news] == [tuple(map(json.loads, whole[-2:]))]
    for fatal in range(steps):
        lines = (tmp_path / f"{fatal}.jsonl").read_text().splitlines()
        assert list(dict.fromkeys(lines)) == whole
        assert len(lines) <= len(whole) + 1
        assert news_in(tmp_path / f"{fatal}.sqlite") == news
        repeats += len(lines) > len(whole)
    assert repeats


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_in_a_migration_loses_nothing(tmp_path, request, estimator):
    pytest.importorskip("confluent_kafka")
    old = request.config.rootpath / "tests/released/0.2.0/listen.sqlite"
    (lives := tmp_path / "lives").mkdir()
    arguments = [sys.executable, "-c", _LIVES, "listen", lives, old]
    steps = int(subprocess.check_output(arguments, cwd=request.config.rootpath, timeout=300))
    ends = []
    for fatal in range(steps + 1):
        with Tracker.reading(lives / f"{fatal}.sqlite", estimator) as tracker:
            ends.append([each.to_record() for each in tracker.bursts()])
    assert steps > 15 and len(ends[0]) == 5
    assert ends == ends[-1:] * len(ends)


def test_a_topic_that_begins_anew_is_not_taken_for_read(estimator, tmp_path):
    lines = []
    with open_state(tmp_path / "state") as state:
        for message in (
            kafka_message(5, night.GBM),
            kafka_message(0, night.COLOURS, time=2_100_000_000_000),
        ):
            deliver(message, "GCN", state, estimator, lines.append)
    assert [line["circulars"] for line in lines] == [[104], [103, 104]]


def test_the_real_listener_keeps_its_bursts_through_a_kill(start, command, broker, wait_until):
    access = ("--broker", broker.address, "--plaintext")
    broker.send(json.dumps(night.COLOURS))
    first = start(*command, "listen", *access, "--group", "first")
    wait_until(lambda: broker.committed("first") == 1)
    first.end(signal.SIGKILL)
    broker.send(json.dumps(night.GBM))
    (line,) = start(*command, "listen", *access, "--group", "second").read(1)
    assert (line["circulars"], line["evidence"]) == ([103, 104], ["gbm", "photometry"])
    assert "photometry" not in line["input"]
