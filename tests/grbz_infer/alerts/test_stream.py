"""`grbz-infer stream`."""

import json

from grbz_infer.readers.limits import MAX_MESSAGE_BYTES
from tests.grbz_infer.alerts import samples


def test_each_line_is_answered_before_the_next_is_sent(start, command, estimator):
    stream = start(*command, "stream")
    answers = []
    for line in (samples.line(7), json.dumps(samples.RECORD)):
        print(line, file=stream.process.stdin, flush=True)
        answers += stream.read(1)
    stream.process.stdin.close()
    assert (stream.end(), stream.log, stream.unread()) == (0, "", [])
    understood = {"input": {"name": "GRB 310214A"} | samples.GBM_VALUES, "circular_id": 7}
    nowhere = dict.fromkeys(("trigger_time", "ra", "dec", "position_err")) | {
        "replaces": [],
        "unread": [],
    }
    assert answers == [
        estimator.predict_alert(samples.line(7)).to_dict()
        | nowhere
        | {"circulars": [7]}
        | understood,
        estimator.predict(**samples.RECORD).to_dict()
        | nowhere
        | {"circulars": [], "input": samples.RECORD},
    ]


def test_a_bad_line_gets_a_status_and_the_stream_goes_on(cli):
    good = samples.line().encode()
    largest = good.ljust(MAX_MESSAGE_BYTES - 1)
    lines = [
        (b"{broken", "invalid_input"),
        (b"", "skipped"),
        (b"\xff\xfe\x00", "invalid_input"),
        (largest, "ok"),
        (largest + b" ", "invalid_input"),
        (samples.line(2).encode() + b"\r", "ok"),
        (b"x" * (2 * MAX_MESSAGE_BYTES + 5), "invalid_input"),
        (good, "skipped"),
        (samples.line(3).encode(), "ok"),
    ]
    done = cli("stream", input=b"\n".join(line for line, _ in lines), text=False)
    assert (done.returncode, done.stderr) == (0, b"")
    statuses = [json.loads(line)["status"] for line in done.stdout.splitlines()]
    assert statuses == [status for _, status in lines]


def test_the_seed_changes_only_the_draw(cli):
    first, second = (
        json.loads(cli("stream", "--seed", seed, input=samples.line()).stdout) for seed in (1, 2)
    )
    assert {key for key in first if first[key] != second[key]} == {"z_draw"}
