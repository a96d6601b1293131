import pytest

from grbz_infer.errors import InputError
from grbz_infer.sky.sites import SITES, find_site


@pytest.mark.parametrize(
    ("text", "latitude", "longitude"),
    [  # from PyAstronomy's list, which is not the source of ours
        ("VLT", -24.626, -70.403),
        ("la_silla", -29.257, -70.730),
        ("Roque de los Muchachos", 28.758, -17.880),
        ("Mauna Kea", 19.828, -155.478),
        ("San Pedro Mártir", 31.029, -115.487),
        ("Xinglong Observatory", 40.393, 117.575),
        ("siding-spring", -31.273, 149.061),
        ("saao", -32.379, 20.811),
        ("hanle", 32.779, 78.964),
        ("-24.63,-70.40", -24.63, -70.4),
        (" \N{MINUS SIGN}24.63, 289.6 ", -24.63, -70.4),
        ("24.63S 70.4W", -24.63, -70.4),
        ("28.76°N, 17.88°W", 28.76, -17.88),
        ("0,0", 0, 0),
    ],
)
def test_a_site_as_it_is_typed(text, latitude, longitude):
    assert find_site(text)[1:] == pytest.approx((latitude, longitude), abs=0.03)


def test_no_name_means_two_sites():
    for site, others in SITES.items():
        assert {find_site(name) for name in (site.name, *others.split(",")) if name} == {site}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Paranel", "did you mean Paranal"),
        ("", "not known"),
        ("gemini", "not known"),
        ("nan,nan", "not known"),
        ("-155.5,19.8", "latitude from -90 to 90"),
        ("-24S,70W", "ambiguous"),
    ],
)
def test_a_bad_site(text, cause):
    with pytest.raises(InputError, match=cause):
        find_site(text)
