import pytest

from grbz_infer.bursts.filters import FILTERS, band_of, find_filter, passband_of, system_of
from grbz_infer.errors import InputError

WRITTEN = {
    "r": ["r'", "r′", "sdssr", "SDSS-r", "ztfr", "ZTF_r", r"$r^\prime$", r"$r^{\prime}$", "r-band"],
    "R": ["Rc", r"$R_{\rm C}$", r"R$_\mathrm{c}$", "bessellr", "standard::r", r"\textit{R}"],
    "K": ["Ks", "$K_s$", r"$K_{\rm s}$", "2massks", "K'"],
    "y": ["y"],
    "Y": ["Y"],
    "uvot_uvw1": ["UVW1", "uvot::uvw1", "UVOT-W1", "UW1"],
    "uvot_v": ["Swift/UVOT.V", "uvot::v", "UVV"],
    "uvot_white": ["white", "White"],
    "vt_b": [" VT_B ", "VTB"],
    "atlas_o": ["atlaso", "ATLAS-o", "o"],
    "goto_l": ["gotol", "GOTO-L", "L"],
    "gaia_bp": ["gaia::gbp", "G_BP"],
    "clear": ["Unfiltered", "CR", "no filter"],
    "f444w": ["F444W", "NIRCam F444W"],
    "lsst::u": ["lsstu", "Rubin u"],
    "ps1::y": ["ps1::y", "PS1-y"],
    "decam::y": ["desy", "DECam Y"],
    "grond::K": ["grond::Ks", "GROND Ks"],
    "u": ["grond::u"],
}


@pytest.mark.parametrize("name", WRITTEN)
def test_spellings(name):
    assert {each: passband_of(each) for each in WRITTEN[name]} == dict.fromkeys(WRITTEN[name], name)


def test_no_spelling_has_two_meanings():
    for name, known in FILTERS.items():
        assert {find_filter(each) for each in (name, *known.spellings)} == {name}


@pytest.mark.parametrize(
    ("spelling", "telescope", "name"),
    [
        ("z'", "MPG 2.2m/GROND", "grond::z"),
        ("Z", "RATIR", "ratir::z"),
        ("Ks", "VLT/HAWK-I", "hawki::K"),
        ("B", "GROND", "B"),
        ("V", "Swift/UVOT", "uvot_v"),
        ("v", "Mephisto", "mephisto_v"),
        ("G", "Gaia", "gaia_g"),
        ("r", "Andes 1 m", "r"),
        ("ps1::z", "GROND", "ps1::z"),
    ],
)
def test_a_telescope_chooses_its_own_curve(spelling, telescope, name):
    assert passband_of(spelling, telescope) == name


def test_a_camera_has_its_bands_system():
    assert (band_of("grond::z"), system_of("grond::z")) == ("z", "AB")
    with pytest.raises(InputError, match="J magnitudes need a system"):
        system_of("grond::J")


@pytest.mark.parametrize(("spelling", "nearest"), [("G", "g"), ("uvot_whte", "uvot_white")])
def test_an_unknown_filter_gets_a_suggestion(spelling, nearest):
    assert find_filter(spelling) is None
    with pytest.raises(InputError, match=f"did you mean {nearest}\\?"):
        passband_of(spelling)


def test_systems():
    usual = [system_of(name) for name in ("r", "vt_r", "R", "uvot_u")]
    assert usual == ["AB", "AB", "Vega", "Vega"]
    assert (system_of("R", "ab"), system_of("J", "VEGA")) == ("AB", "Vega")
    for name, system in (("J", ""), ("Y", " "), ("", ""), ("r", "ST")):
        with pytest.raises(InputError, match="AB or Vega"):
            system_of(name, system)
