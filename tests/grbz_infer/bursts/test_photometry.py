import numpy as np
import pytest

from grbz_infer.bursts.passbands import Curve
from grbz_infer.bursts.photometry import MICROJANSKY, Photometry, Point
from grbz_infer.bursts.uvot import uvot_photometry
from grbz_infer.errors import InputError


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"mag": 3e-5}, "convert a flux"),
        ({"mag": np.nan, "is_limit": True}, "a limit must be"),
        ({"mag_err": -0.1}, "mag_err"),
        ({"time": np.inf}, "time"),
        ({"ebv": -1}, "ebv"),
        ({"passband": "Rc"}, "standard name"),
    ],
)
def test_impossible_points_are_refused(columns, message):
    with pytest.raises(InputError, match=message):
        Photometry.of_mags(**({"passband": "r", "mag": 20} | columns))


@pytest.mark.parametrize(
    ("shape", "message"), [((0.65, 0.1), "angstrom"), ((6500, np.nan), "width")]
)
def test_an_impossible_filter_is_refused(shape, message):
    with pytest.raises(InputError, match=message):
        Curve.top_hat(*shape)


def test_a_point_is_a_flux_and_gives_its_magnitude_back():
    point = Point.of_mag("r", 23.9, 0.1, time=60)
    assert point.flux * MICROJANSKY == pytest.approx(1)
    assert (point.mag, point.mag_err, str(point)) == (23.9, 0.1, "r = 23.9 +/- 0.1 AB at 60 s")
    (negative,) = Photometry([point._replace(flux=-point.flux)])
    assert (np.isnan(negative.mag), str(negative)) == (True, "r = -1 uJy at 60 s")


def test_uvot_fields_become_points():
    points = uvot_photometry(
        {
            "uvot_v": 17,
            "uvot_v_err": 0.1,
            "uvot_v_limit": 19,
            "uvot_b_limit": 20,
            "uvot_detected": 1,
        }
    )
    assert points.passband.tolist() == ["uvot_v", "uvot_b"]
    assert (points.mag.tolist(), points.is_limit.tolist()) == ([17, 20], [False, True])
    assert points.mag_err[0] == 0.1
    assert set(points.system) == {"Vega"}
    assert len(uvot_photometry({"uvot_detected": 0, "uvot_v": np.nan})) == 0
    assert len(Photometry.concatenate([points, points.take(points.is_limit)])) == 3
    assert len(Photometry()) == 0
    assert len(uvot_photometry({"uvot_v_limit": 1, "uvot_b": 18, "uvot_b_err": 99})) == 2
