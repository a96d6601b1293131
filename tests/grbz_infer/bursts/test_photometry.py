import numpy as np
import pytest

from grbz_infer.bursts.filters import FILTERS, SPELLINGS, filter_name, is_vega
from grbz_infer.bursts.photometry import Photometry, uvot_photometry
from grbz_infer.errors import InputError


def test_spellings_keep_their_case():
    spellings = ("r'", "sdssr", "Rc", "R", "Ks", "y", "Y", "UVW1", "white", " VT_B ")
    names = ["r", "r", "R", "R", "K", "y", "Y", "uvot_uvw1", "uvot_white", "vt_b"]
    assert [filter_name(each) for each in spellings] == names


def test_no_spelling_has_two_meanings():
    for name, known in FILTERS.items():
        assert {SPELLINGS[each] for each in (name, *known.spellings)} == {name}


@pytest.mark.parametrize(
    ("spelling", "nearest"), [("G", "g"), ("ks", "K"), ("uvot_uw1", "uvot_uvw1")]
)
def test_an_unknown_filter_gets_a_suggestion(spelling, nearest):
    with pytest.raises(InputError, match=f"did you mean {nearest}\\?"):
        filter_name(spelling)


def test_systems():
    assert [is_vega(name) for name in ("r", "vt_r", "R", "uvot_u")] == [False, False, True, True]
    assert (is_vega("R", "ab"), is_vega("J", "VEGA")) == (False, True)
    for name, system in (("J", ""), ("Y", " "), ("", ""), ("r", "ST")):
        with pytest.raises(InputError, match="AB or Vega"):
            is_vega(name, system)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"mag": 3e-5}, "convert a flux"),
        ({"mag": np.nan, "is_limit": True}, "mag must be"),
        ({"mag_err": -0.1}, "mag_err"),
        ({"time": np.inf}, "time"),
        ({"ebv": -1}, "ebv"),
        ({"filter": "Rc"}, "standard name"),
        ({"filter": "", "wavelength": 0.65, "width": 0.1}, "angstrom"),
        ({"filter": "", "wavelength": 6500}, "width"),
    ],
)
def test_impossible_points_are_refused(columns, message):
    with pytest.raises(InputError, match=message):
        Photometry.of(**({"filter": "r", "mag": 20, "is_vega": False} | columns))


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
    assert points.filter.tolist() == ["uvot_v", "uvot_b"]
    assert (points.mag.tolist(), points.is_limit.tolist()) == ([17, 20], [False, True])
    assert points.mag_err[0] == 0.1
    assert points.is_vega.all()
    assert len(uvot_photometry({"uvot_detected": 0, "uvot_v": np.nan})) == 0
    assert len(Photometry.concatenate([points, points.take(points.is_limit)])) == 3
    assert len(Photometry.concatenate([])) == 0
    assert len(uvot_photometry({"uvot_v_limit": 1, "uvot_b": 18, "uvot_b_err": 99})) == 2
