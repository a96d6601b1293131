"""`listen --board` and `--when`, and the TOM handler's, against services on loopback."""

import json
import logging
import signal
import sys
import time
from types import SimpleNamespace

import pytest

from grbz_infer.alerts import tom
from grbz_infer.alerts.watch import addresses
from tests.grbz_infer.alerts import night
from tests.grbz_infer.alerts.night import lately

NAME = f"GRB {night.TODAY}A"
ALARM, MEASURED = f"{NAME} meets your condition", f"{NAME} has a measured redshift"

# The command, with a line in its log for each page, and a refresh that a test can wait for.
_COUNTING = """
import sys
from grbz_infer.alerts import listener, watch
from grbz_infer.cli.main import main

write = watch.write_board
watch.write_board = lambda *given: (write(*given), print("wrote", file=sys.stderr))
listener.REFRESH, listener._ANSWER_WAIT = float(sys.argv.pop(1)), 0.5
sys.exit(main())
"""


@pytest.fixture
def listen(start, command, broker):
    groups = iter(range(100))  # a new one is sent everything again, and does not wait for the last

    def run(*arguments, to=(), program=command):
        access = ["--broker", broker.address, "--plaintext", "--topic", "gcn.circulars"]
        access += ["--group", f"group{next(groups)}"]
        return start(*program, "listen", *access, *arguments, env={"GRBZ_NOTIFY": " ".join(to)})

    return run


def other(record, number, letter="B", **when):
    return lately(record | {"circularId": number}, **when).replace(NAME, NAME[:-1] + letter)


def test_a_night_with_a_backlog_a_kill_and_a_resent_circular(
    listen, broker, chats, tmp_path, wait_until
):
    chat = chats()
    broker.send(
        other(night.COLOURS, 1, hours_ago=30),
        other(night.COLOURS, 2, "C"),
        *(other(night.CHATTER, number, "D") for number in range(10, 60)),
        other(night.REDSHIFT, 3, "C").replace("4.81", "1.23"),
        lately(night.COLOURS),
    )
    chat.gate.clear()
    first = listen("--board", "board.html", "--site", "paranal", to=[chat.url])
    wait_until(lambda: chat.taken)
    first.end(signal.SIGKILL)  # the service has the message, and has not yet said so

    broker.send(lately(night.COLOURS), lately(night.GBM))
    second = listen("--board", "board.html", "--when", "p_z_gt_4 > 30%", to=[chat.url])
    second.read(1)
    time.sleep(1.5)  # long enough for a second courier to set out
    chat.gate.set()
    broker.send(lately(night.REDSHIFT))
    wait_until(lambda: f'sent "{MEASURED}" to address 1 (JSON)' in second.log)
    wait_until(lambda: "4.81" in (tmp_path / "board.html").read_text())
    assert second.end(signal.SIGTERM) == 0
    assert chat.titles == [ALARM, MEASURED]
    assert "Age: over " in chat.taken[0]["message"]
    for file in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        assert chat.secret.encode() not in file.read_bytes() + file.name.encode()


def test_a_service_that_is_down_is_retried_and_holds_up_nothing(listen, broker, chats, wait_until):
    down, silent, sound = chats(), chats(), chats()
    down.status = 503
    silent.gate.clear()
    urls = [down.url, silent.url, f"{sound.url}?format=markdown"]
    broker.send(lately(night.COLOURS))
    first = listen(to=urls)
    wait_until(lambda: len(down.tries) > 1 and silent.taken and sound.taken)
    broker.send(lately(night.GBM))
    assert first.read(2)[1]["circular_id"] == 104
    first.end(signal.SIGKILL)
    assert "to address 1 (JSON): it answered with status 503; will try again" in first.log

    down.status = 200
    silent.gate.set()
    second = listen(to=urls)
    wait_until(lambda: down.taken)
    broker.send(lately(night.REDSHIFT))
    wait_until(lambda: all(MEASURED in each.titles for each in (down, silent, sound)))
    assert down.titles == silent.titles == sound.titles == [ALARM, MEASURED]
    assert r"p\_z\_gt\_4\>" in sound.taken[0]["message"]
    assert down.secret not in first.log + second.log


def test_a_backlog_is_one_writing_of_the_page(listen, broker, tmp_path, wait_until):
    broker.send(*(other(night.GBM, n, chr(65 + n % 4)) for n in range(1, 60)))
    broker.send(lately(night.COLOURS), lately(night.REDSHIFT))
    listener = listen("--board", "board.html", program=[sys.executable, "-c", _COUNTING, 300])
    listener.read(61)
    wait_until(lambda: (page := tmp_path / "board.html").exists() and "4.81" in page.read_text())
    assert listener.end(signal.SIGTERM) == 0
    assert listener.log.count("wrote") <= 2  # and one at the start


def test_the_page_stays_fresh_only_while_the_broker_answers(listen, broker, wait_until):
    broker.send(lately(night.GBM))
    listener = listen("--board", "board.html", program=[sys.executable, "-c", _COUNTING, 0.1])
    wait_until(lambda: listener.log.count("wrote") > 5)
    broker.freeze()
    time.sleep(1.5)
    written = listener.log.count("wrote")
    time.sleep(1.5)
    assert listener.log.count("wrote") <= written + 1  # a writing may have been under way
    broker.thaw()
    wait_until(lambda: listener.log.count("wrote") > written + 2)


def test_a_page_that_cannot_be_written_stops_no_alert(listen, broker, tmp_path, wait_until):
    (folder := tmp_path / "www").mkdir()
    broker.send(lately(night.GBM))
    listener = listen("--board", "www/board.html")
    wait_until((folder / "board.html").exists)
    folder.rename(tmp_path / "gone")
    broker.send(lately(night.REDSHIFT))
    listener.read(2)
    wait_until(lambda: "cannot write" in listener.log)
    folder.mkdir()
    wait_until((folder / "board.html").exists)


@pytest.mark.parametrize(
    ("arguments", "to", "cause"),
    [
        (["--when", "z_est>3"], [], "set GRBZ_NOTIFY"),
        (["--when", "z>3"], [], "cannot compare z"),
        (["--board", "index.html"], [], "already exists"),
        (["--board", "nowhere/board.html"], [], "there is no folder"),
        ([], ["json://127.0.0.1:1", "nosuch://s3cr3t"], "address 2 in GRBZ_NOTIFY is not"),
    ],
)
def test_a_wrong_setting_is_refused_at_the_start(listen, arguments, to, cause, tmp_path):
    pytest.importorskip("apprise")
    (tmp_path / "index.html").write_text("<html>The group's own page</html>")
    listener = listen(*arguments, to=to)
    assert listener.end() == 2
    assert cause in listener.log and "s3cr3t" not in listener.log


def test_addresses_are_split_as_apprise_splits_them(monkeypatch):
    urls = ["mailto://a:b@127.0.0.1?to=c@localhost,d@localhost&name=On call", "json://127.0.0.1"]
    for between in (" ", ",", ", ", "\n"):
        monkeypatch.setenv("GRBZ_NOTIFY", between.join([*urls, urls[0], ""]))
        assert addresses() == urls


def test_tom_takes_the_same_settings(chats, monkeypatch, tmp_path, caplog, wait_until):
    chat, page = chats(), tmp_path / "board.html"
    options = {"BOARD": str(page), "SITE": "paranal", "WHEN": "z_est>4"}
    settings = SimpleNamespace(GRBZ_INFER=options, BASE_DIR=tmp_path)
    monkeypatch.setattr(pytest.importorskip("django.conf"), "settings", settings)
    monkeypatch.setenv("GRBZ_NOTIFY", chat.url)
    monkeypatch.setattr(tom, "_QUIET", 1.0)
    monkeypatch.setattr(tom, "_watches", {})
    caplog.set_level(1)
    chat.status = 404
    near = other(night.REDSHIFT, 2).replace("4.81", "1.23")
    for text in (other(night.COLOURS, 1), near, lately(night.COLOURS)):
        tom.handle_alert(SimpleNamespace(value=text.encode))
    wait_until(lambda: "status 404" in caplog.text)
    chat.status = 200
    wait_until(lambda: "sent" in caplog.text and NAME in page.read_text())
    (watch,) = tom._watches.values()
    watch.close()
    assert chat.titles == [ALARM]
    assert chat.secret not in caplog.text
    assert max(record.levelno for record in caplog.records) < logging.ERROR


def test_a_wrong_condition_costs_tom_no_line(monkeypatch, tmp_path, caplog):
    lines = []
    options = {"CALLBACK": lines.append, "WHEN": "z>4"}
    settings = SimpleNamespace(GRBZ_INFER=options, BASE_DIR=tmp_path)
    monkeypatch.setattr(pytest.importorskip("django.conf"), "settings", settings)
    for record in (night.COLOURS, night.GBM):
        tom.handle_alert(SimpleNamespace(value=json.dumps(record).encode))
    assert len(lines) == 2 and "cannot compare z" in caplog.text
