"""`grbz-infer listen`, with the real Kafka client and a broker on loopback."""

import json
import signal
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from grbz_infer.alerts.state import open_state
from grbz_infer.errors import OutputError
from tests.grbz_infer.alerts import samples
from tests.grbz_infer.readers.notices import samples as notices

GBM_TOPICS = "gcn.classic.voevent.FERMI_GBM_"
QUICK = {"GCN_KAFKA_SESSION_TIMEOUT_MS": "3000", "GCN_KAFKA_HEARTBEAT_INTERVAL_MS": "300"}


@pytest.fixture
def listen(start, command, broker):
    def run(*arguments, env=None, plaintext=True, **options):
        access = ["--broker", broker.address, *["--plaintext"] * plaintext]
        return start(*command, "listen", *access, *arguments, env=QUICK | (env or {}), **options)

    return run


def numbers(records):
    return [record.get("circular_id") for record in records]


def test_notices_come_by_default_though_the_broker_lacks_other_topics(listen, broker):
    broker.send(notices.svom(), topic="gcn.notices.svom.voevent.eclairs")
    broker.send(notices.gbm(115, time="2031-02-14T15:00:01"), topic=f"{GBM_TOPICS}FIN_POS")
    listener = listen()
    lines = {line["name"]: line["status"] for line in listener.read(2)}
    assert lines == {"sb31021401": "ok", "bn310214417": "ok"}
    assert listener.end(signal.SIGTERM) == 0
    assert f"not available: {GBM_TOPICS}ALERT" in listener.log


def test_repeats_are_dropped_and_edits_rescored_across_a_restart(listen, broker):
    edited = samples.line(1, body=samples.GBM.replace("24.7", "42.7"))
    edited = json.dumps(json.loads(edited) | {"editedOn": 1928793800000})
    resent, undone = (
        json.dumps(samples.circular(1) | {"editedOn": at}) for at in (1928793700000, 1928793900000)
    )
    broker.send(samples.line(1), resent, b"\xff{", None, edited, edited, resent, undone)
    first = listen()
    lines = first.read(5)
    assert [line["status"] for line in lines] == ["ok", "invalid_input", "skipped", "ok", "ok"]
    assert [line["input"].get("t90") for line in lines] == [24.7, None, None, 42.7, 24.7]
    assert first.end(signal.SIGTERM) == 0
    assert "listening to gcn.circulars" in first.log

    # The broken messages would come again if the group were new or its offset uncommitted.
    broker.send(samples.line(1), samples.line(2))
    second = listen()
    assert numbers(second.read(1)) == [2]
    assert second.end(signal.SIGINT) == 0
    assert second.unread() == []
    assert "gap" not in first.log + second.log


@pytest.mark.parametrize("forgetful", ["broker", "state"])
def test_messages_that_expired_meanwhile_are_reported(
    listen, broker, tmp_path, wait_until, forgetful
):
    broker.send(samples.line(1))
    first = listen("--state", "mine", "--group", "first")
    wait_until(lambda: broker.committed("first") == 1)
    assert first.end(signal.SIGTERM) == 0
    broker.send(samples.line(2), samples.line(3))
    oldest = broker.expire()
    assert oldest >= 3
    if forgetful == "state":  # as 0.1.0 left it
        with closing(sqlite3.connect(tmp_path / "mine")) as database:
            database.executescript("DELETE FROM offsets")

    # A group whose offsets the broker has forgotten is as a new one.
    second = listen("--state", "mine", "--group", "second" if forgetful == "broker" else "first")
    second.read(1)
    assert second.end(signal.SIGTERM) == 0
    assert second.log.count("gap") == 1
    assert f"gap in gcn.circulars: {oldest - 1} of its messages expired unread" in second.log
    assert f"offsets 1 to {oldest - 1}" in second.log


def test_what_expired_before_the_first_run_is_no_gap(listen, broker):
    assert broker.expire() > 0
    listener = listen()
    listener.read(1)
    assert listener.end(signal.SIGTERM) == 0
    assert "gap" not in listener.log


def test_a_gap_that_opens_while_connected_is_reported(listen, broker, wait_until):
    broker.send(samples.line(1))
    listener = listen(env={"GCN_KAFKA_SESSION_TIMEOUT_MS": "60000"})
    listener.read(1)
    listener.process.send_signal(signal.SIGSTOP)
    for _ in range(2):  # a fetch that was under way may still bring the first of these
        broker.expire()
    listener.process.send_signal(signal.SIGCONT)
    wait_until(lambda: "gap in gcn.circulars" in listener.log)
    assert listener.log.count("listening to") == 1


def test_a_kill_loses_no_alert(listen, broker, tmp_path, wait_until):
    output = tmp_path / "pz.jsonl"
    broker.send(*map(samples.line, range(400)))
    first = listen("-o", output)
    wait_until(lambda: output.exists() and output.stat().st_size)
    first.end(signal.SIGKILL)
    assert output.read_text().count("\n") < 400

    second = listen("-o", output)
    wait_until(lambda: '"circular_id": 399' in output.read_text())
    assert second.end(signal.SIGTERM) == 0
    written = numbers(map(json.loads, output.read_text().splitlines()))
    assert list(dict.fromkeys(written)) == list(range(400))
    assert len(written) <= 401


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_an_unwritten_result_is_neither_committed_nor_remembered(listen, broker, tmp_path):
    broker.send(samples.line(1))
    with Path("/dev/full").open("w") as full:
        listener = listen("--group", "mine", "--state", "state.sqlite", stdout=full)
    assert listener.end() == 2
    assert "no space left" in listener.log
    assert broker.committed("mine") == 0
    with open_state(tmp_path / "state.sqlite") as state:
        assert state.ledger.about("GRB 310214A") == []


def test_an_outage_is_survived_and_does_not_block_a_stop(listen, broker, wait_until):
    broker.send(samples.line(1))
    listener = listen()
    assert numbers(listener.read(1)) == [1]
    broker.freeze()
    wait_until(lambda: "session timed out" in listener.log)
    broker.thaw()
    broker.send(samples.line(2))
    assert numbers(listener.read(1)) == [2]
    broker.freeze()
    assert listener.end(signal.SIGTERM) == 0


def test_credentials_reach_the_login_and_never_the_log(listen, wait_until):
    logins = []

    class Refusal(BaseHTTPRequestHandler):
        def do_POST(self):
            logins.append(self.headers["Authorization"])
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(400)
            self.end_headers()
            self.wfile.write(f"no client my-id-123 with my-secret-456 ({logins[-1]})".encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Refusal) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        login = f"http://127.0.0.1:{server.server_port}/token"
        env = {
            "GCN_CLIENT_ID": "my-id-123",
            "GCN_CLIENT_SECRET": "my-secret-456",
            "GCN_KAFKA_SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL": login,
            "GCN_KAFKA_DEBUG": "conf,security",
        }
        listener = listen(env=env, plaintext=False)
        wait_until(lambda: "no client" in listener.log)
        assert listener.end(signal.SIGTERM) == 0
        server.shutdown()
    assert logins[0] == "Basic bXktaWQtMTIzOm15LXNlY3JldC00NTY="
    for secret in ("my-id-123", "my-secret-456", logins[0].split()[1]):
        assert secret not in listener.log


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ([], {"plaintext": False}, "set GCN_CLIENT_ID and GCN_CLIENT_SECRET"),
        ([], {"env": {"GCN_KAFKA_NO_SUCH": "1"}}, "no.such"),
        (["-o", "nowhere/pz.jsonl"], {}, "cannot write nowhere/pz.jsonl"),
        (["--topic", ""], {}, "cannot subscribe"),
    ],
)
def test_a_wrong_setup_fails_at_once(listen, arguments, options, cause):
    listener = listen(*arguments, **options)
    assert listener.end() == 2
    assert cause in listener.log
    assert "Traceback" not in listener.log


def test_each_state_file_keeps_a_group_of_its_own(tmp_path):
    groups = []
    for name in ("a", "b", "a"):
        with open_state(tmp_path / name) as state:
            groups.append(state.group)
    assert groups[0] == groups[2] != groups[1]


def test_a_state_file_serves_one_listener(tmp_path):
    with (
        open_state(tmp_path / "state"),
        pytest.raises(OutputError, match="another listener"),
        open_state(tmp_path / "state"),
    ):
        pass


def test_a_foreign_state_file_is_refused_and_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "newer")) as database:
        database.executescript("CREATE TABLE later (x); PRAGMA user_version = 4")
    (tmp_path / "notes").write_text("Not a database. " * 20)
    for name, cause in (("newer", "format version 4"), ("notes", "not a database")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(OutputError, match=cause), open_state(tmp_path / name):
            pass
        assert (tmp_path / name).read_bytes() == before


def released_state(path, group):
    """A state file as 0.1.0 made it, with `group` as SQL."""
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            "CREATE TABLE reported (circular TEXT PRIMARY KEY, digest BLOB NOT NULL);"
            "CREATE TABLE consumer_group (name TEXT NOT NULL); PRAGMA user_version = 1;"
            + (f"INSERT INTO consumer_group VALUES ({group})" if group else "")
        )
    return path


@pytest.mark.parametrize("offset", [-1, 17], ids=["as released", "with offsets"])
def test_a_state_file_of_format_1_migrates(tmp_path, offset):
    path, place = released_state(tmp_path / "old", "'mine'"), ("GCN", "gcn.circulars", 0)
    if offset >= 0:
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(
                "CREATE TABLE offsets (broker TEXT, topic TEXT, part INTEGER, "
                "next INTEGER NOT NULL, PRIMARY KEY (broker, topic, part))"
            )
            database.execute("INSERT INTO offsets VALUES (?, ?, ?, ?)", (*place, offset))
    for _ in range(2):
        with open_state(path) as state:
            assert (state.group, state.next_offset(place)) == ("mine", offset)
            assert state.ledger.about("GRB 310214A") == []
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (3,)


@pytest.mark.parametrize("group", [None, "''", "x'00'", "CAST(x'ff' AS TEXT)"])
def test_a_state_file_with_no_group_is_refused_and_left_alone(tmp_path, group):
    before = (path := released_state(tmp_path / "old", group)).read_bytes()
    with pytest.raises(OutputError, match="choose another with --state"), open_state(path):
        pass
    assert path.read_bytes() == before
