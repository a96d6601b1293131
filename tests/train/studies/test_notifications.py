"""The study of the listener's default condition, on one made-up night."""

import numpy as np
import pytest

from grbz_infer.alerts.alarms import Occasion
from grbz_infer.alerts.condition import Condition
from grbz_infer.errors import GrbzError
from grbz_infer.readers.any_message import read_message
from tests.grbz_infer.alerts import night
from train.data.histories import histories
from train.studies.notifications import Tally, choose, follow
from train.studies.replay import Replay

DISTANT = Condition("p_z_gt_4>0.3")


def followed(estimator, records, **options):
    found = histories(list(map(read_message, records)), [])
    replay = Replay(found, np.full(1, np.nan), np.zeros(1, int), [estimator], np.empty(0))
    (burst,) = follow(replay, night.TRIGGER - 1, night.TRIGGER + 1, **options)
    return burst


def test_a_night_is_replayed_by_the_listeners_rule(estimator):
    burst = followed(estimator, night.WHOLE)
    sent = [(round(24 * (time - night.TRIGGER), 3), why) for time, why in burst.sent(DISTANT)]
    assert sent == [(2, Occasion.ALARM), (9, Occasion.MEASURED), (20, Occasion.REVISED)]
    assert (burst.lead(DISTANT), burst.z) == pytest.approx((7, 5.12))
    assert Tally.of([burst, burst._replace(z=1.0), burst._replace(z=np.nan)]) == (3, 2, 1)


def test_colours_that_were_edited_after_the_report_are_not_early(estimator):
    records = [night.ALERT, night.NAMING, night.magnitudes(103, 2, night.DROPOUT, edited=10)]
    records.append(night.REDSHIFT)
    assert followed(estimator, records).lead(DISTANT) == pytest.approx(-1)
    assert not list(followed(estimator, records, is_early=True).sent(DISTANT))


def test_the_choice():
    tallies = {"often": Tally(130, 10, 9), "wrong": Tally(50, 21, 10), "fit": Tally(40, 20, 10)}
    assert choose(tallies | {"strict": Tally(5, 5, 5)}, years=10) == "fit"
    with pytest.raises(GrbzError):
        choose({"never": Tally(0, 0, 0)}, years=10)
