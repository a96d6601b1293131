"""What an address is owed as a night goes on, and in which words."""

import json
import re

import pytest

from grbz_infer.alerts import notification
from grbz_infer.alerts.alarms import Occasion, owed
from grbz_infer.alerts.condition import Condition
from grbz_infer.alerts.delivery import deliver
from grbz_infer.alerts.live import live_burst
from grbz_infer.alerts.state import open_state
from grbz_infer.alerts.tracker import Tracker
from grbz_infer.sky.sites import find_site
from tests.grbz_infer.alerts import night

DISTANT = Condition("p_z_gt_4>0.3")
NOT_A_BURST = night.circular(
    110, 5, f"{night.NAME} is not a GRB", "The event is a flare of a known star, and not a GRB."
)


class Observer:
    """One address, served without threads."""

    def __init__(self, state, estimator):
        self.state, self.estimator, self.condition, self.bodies = state, estimator, DISTANT, []

    def take(self, *messages):
        for message in messages:
            deliver(json.dumps(message), "GCN", self.state, self.estimator, lambda _: None)

    def hears(self, *messages, hours=10.0):
        self.take(*messages)
        outbox, titles = self.state.outbox, []
        for news in outbox.since(0):
            told = outbox.told("me", news.names)
            if occasion := owed(self.condition, news, told, night.TRIGGER + hours / 24):
                titles.append(notification.title(occasion, news))
                self.bodies.append(notification.body(occasion, self.condition, news, told, None))
                outbox.set_told("me", news.names[0], occasion.leaves(news))
        return titles


@pytest.fixture
def observer(tmp_path, estimator):
    with open_state(tmp_path / "state", estimator) as state:
        yield Observer(state, estimator)


def said(occasion, name=night.NAME):
    return [f"{name} {occasion.value}"]


def test_a_night(observer):
    assert observer.hears(night.ALERT, night.NAMING) == []
    assert observer.hears(night.COLOURS) == said(Occasion.ALARM)
    assert observer.hears(night.COLOURS, night.GBM, night.CHATTER) == []
    assert observer.hears(night.REDSHIFT) == said(Occasion.MEASURED)
    again = json.loads(json.dumps(night.REDSHIFT).replace("4.81", "4.823")) | {"circularId": 105.5}
    assert observer.hears(again) == []
    assert observer.hears(night.NEW_REDSHIFT) == said(Occasion.REVISED)
    alarm, measured, revised = observer.bodies
    assert "RA 150.25000, Dec -20.50000" in alarm and "Earlier called Swift 2400123" in alarm
    assert re.search(r"P\(z > 4\): .*P\(z > 6\): .*P\(z < 0.5\): ", alarm)
    assert re.search(r"GCN 103 gave photometry in z, i, r, g. P\(z > 4\) had been \d", alarm)
    assert measured.startswith("Measured: z = 4.81.")
    assert revised.startswith("Measured: z = 5.12. It had been given as 4.81.")


def test_an_alarm_says_where_to_point_and_in_which_filter(observer, estimator):
    observer.take(night.ALERT, night.NAMING, night.COLOURS)
    (news,), tracker = observer.state.outbox.since(0), Tracker(estimator, observer.state.ledger)
    live = live_burst(tracker, night.NAME, night.TRIGGER + 2.1 / 24, find_site("paranal"))
    text = notification.body(Occasion.ALARM, DISTANT, news, None, live)
    assert "\nAge: 2.1 h\nPosition: 10:01:00.00 -20:30:00.0" in text
    assert "\nTonight: altitude " in text
    assert re.search(rf"\nAdvised filter: .*\b{live.outlook.advised_filter}\b", text)


def test_a_renamed_burst_raises_no_second_alarm_and_keeps_its_first(observer):
    observer.condition = Condition("status==ok")
    assert observer.hears(night.ALERT) == said(Occasion.ALARM, "Swift 2400123")
    assert observer.hears(night.NAMING, night.GBM) == []
    assert observer.hears(NOT_A_BURST) == said(Occasion.RETRACTED)
    assert observer.hears() == []


def test_a_burst_may_be_renamed_while_its_alarm_is_on_its_way(observer):
    observer.condition, outbox = Condition("status==ok"), observer.state.outbox
    observer.take(night.ALERT)
    (news,) = outbox.since(0)
    observer.take(night.NAMING)
    outbox.set_told("me", news.names[0], Occasion.ALARM.leaves(news))
    assert outbox.told("me", [night.NAME]) and observer.hears() == []


def test_a_false_afterglow_calls_the_alarm_off_but_bluer_colours_do_not(observer):
    assert observer.hears(night.ALERT, night.NAMING, night.COLOURS) == said(Occasion.ALARM)
    observer.condition = Condition("p_z_gt_4<0")
    assert observer.hears(night.GBM) == []
    observer.condition = DISTANT
    assert observer.hears(night.RETRACTION, hours=22) == said(Occasion.CORRECTED)


@pytest.mark.parametrize(
    "later",
    [
        NOT_A_BURST,
        night.magnitudes(103, 2, night.BLUE, edited=3),
        json.loads(json.dumps(night.REDSHIFT).replace("4.81", "1.23")),
    ],
)
def test_an_alarm_that_a_backlog_has_outdated_is_not_sent(observer, later):
    assert observer.hears(night.ALERT, night.NAMING, night.COLOURS, later) == []


def test_old_news_raises_no_alarm(observer):
    assert observer.hears(night.COLOURS, hours=14.1) == []
    assert observer.hears(hours=13.9) == said(Occasion.ALARM)


@pytest.mark.parametrize("first", [[night.ALERT, night.NAMING], []])
def test_new_news_of_an_old_burst_raises_no_alarm(observer, first):
    assert observer.hears(*first, night.magnitudes(103, 99, night.DROPOUT), hours=100) == []
    (news,) = observer.state.outbox.since(0)
    assert DISTANT.holds(news.line)


@pytest.mark.parametrize(
    "name",
    [
        "@everyone",
        "<!channel> <@U123> <@&42>",
        "＠here",
        "[x](https://example.org/a) www.example.org",
        "*a* _b_ `c` ~d~ #e :fire: <b>f</b> &amp;",
        "x /kick\u202e" + "y" * 50,
    ],
)
def test_a_name_is_never_a_mention_a_link_or_markup(observer, name):
    observer.condition = Condition("status==ok")
    (title,) = observer.hears({"name": name, "t90": 30, "fluence": 1e-5}, hours=-1e6)
    assert re.fullmatch(r"[A-Za-z0-9 ]{1,40} meets your condition", title)
    (news,) = observer.state.outbox.since(0)
    renamed = news._replace(line=news.line | {"replaces": [name]})
    text = notification.body(Occasion.MEASURED, DISTANT, renamed, None, None)
    assert re.fullmatch(r"Earlier called [A-Za-z0-9 ]+\.", text.splitlines()[-1])


def test_real_names_are_kept():
    for name in ("GRB 250314A", "EP240315a", "Swift J1644.8+5734", "IceCube-250102A"):
        news = type("News", (), {"line": {"name": name}})
        assert notification.title(Occasion.RETRACTED, news) == f"{name} is retracted"
