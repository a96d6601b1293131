"""A listener takes over the state that 0.1.0 left after reporting circulars.jsonl."""

import signal

from grbz_infer.alerts.state import open_state
from tests.grbz_infer.alerts import conftest as kafka

broker, start, wait_until = kafka.broker, kafka.start, kafka.wait_until

GROUP = "grbz-infer-566af9c7-755a-4c08-8328-b3670984f582"


def test_it_keeps_its_group_and_knows_its_repeats(released, command, broker, start, wait_until):
    repeats = (released / "circulars.jsonl").read_bytes().splitlines()
    edited, new = repeats[0].replace(b"31.5 s", b"35.1 s"), repeats[1].replace(b"91002", b"91004")
    broker.send(*repeats, edited, new)
    access = ("--broker", broker.address, "--plaintext")
    listener = start(*command, "listen", *access, "--state", released / "listen.sqlite")
    lines = [(line["circular_id"], line["input"]["t90"]) for line in listener.read(2)]
    assert lines == [(91001, 35.1), (91004, 42)]
    wait_until(lambda: broker.committed(GROUP) == 5)
    assert listener.end(signal.SIGTERM) == 0
    assert listener.unread() == []
    with open_state(released / "listen.sqlite") as state:  # a repeat gets no line, but is kept
        assert all(state.ledger.get(f"#{number}.0") for number in range(91001, 91005))
