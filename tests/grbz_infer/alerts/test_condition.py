"""The condition of `--when`."""

import random

import pytest

from grbz_infer.alerts.condition import Condition
from grbz_infer.errors import InputError

LINE = {
    "p_z_gt_4": 0.4, "p_z_lt_0p5": 0.0, "z_est": 3.5, "z_measured": None, "dec": -20.0, "ra": None,
    "status": "ok", "flags": ["dark"], "evidence": ["bat", "photometry"], "z_reported_kind": "",
}  # fmt: skip


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("p_z_gt_4>0.3", True),
        (" P_Z_GT_4  >  30 % ", True),
        ("p_z_gt_4>0.4", False),
        ("p_z_gt_4>=.4", True),
        ("p_z_gt_4>0.3 and dec>-10", False),
        ("p_z_gt_4>0.3, dec<-1e1", True),
        ("p_z_gt_4>0.3 && dec<+30", True),
        ("dec>0 and z_est>9 or z_est>3", True),
        ("z_est>3 or dec>0 AND z_est>9", True),
        ("dec>0 || p_z_lt_0p5>0.5", False),
        ("ra>0 or ra<0 or ra!=0", False),
        ("z_measured==null", True),
        ("z_measured!=null", False),
        ("status=='ok' and evidence=photometry", True),
        ("flags!=dark", False),
        ("z_reported_kind!=host", True),
    ],
)
def test_meaning(text, holds):
    assert Condition(text).holds(LINE) is holds


def test_a_measured_redshift_overrules_an_estimate_but_raises_no_alarm_by_itself():
    near, far = LINE | {"z_measured": 1.2}, LINE | {"z_measured": 4.8}
    for text in ("p_z_gt_4>0.3", "z_est>3", "z_measured>4"):
        assert Condition(text).holds(far) and not Condition(text).holds(near)
    assert not Condition("p_z_gt_4>0.5").holds(far)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is not a comparison"),
        ("p_z_gt_4", "is not a comparison"),
        ("2<z_est<4", "is not a comparison"),
        ("z_est>2 and", "is not a comparison"),
        ("p_z_gt_4>0,3", "is not a comparison"),
        ("p_z_gt4>0.3", "try p_z_gt_4$"),
        ("t90>2", "cannot compare t90; try z_est"),
        ("p_z_gt_4>30", "write 0.3 or 30%"),
        ("z_est>nan", "with a number"),
        ("z_est>3%", "with a number"),
        ("z_est>z_lo68", "with a number"),
        ("status>ok", "needs == or !="),
        ("flags==drak", "is never drak"),
        ("z_est>1," * 200, "1,000 characters"),
    ],
)
def test_mistakes_are_named(text, cause):
    with pytest.raises(InputError, match=cause):
        Condition(text)


def test_code_is_not_run(tmp_path):
    with pytest.raises(InputError):
        Condition(f"z_est>open('{tmp_path}/made','w').write('')")
    assert not list(tmp_path.iterdir())


def test_any_text_is_a_condition_or_is_refused():
    parts = [*LINE, "<", ">=", "==", "!=", " and ", " or ", "0.3", "null", "ok", "%", "(", "-", "'"]
    rng, accepted = random.Random(0), 0
    for _ in range(20_000):
        try:
            condition = Condition("".join(rng.choices(parts, k=rng.choice((3, 3, 4, 7)))))
        except InputError:
            continue
        assert condition.holds(LINE) in (True, False)
        accepted += 1
    assert accepted > 10
