"""What each model is: a sample, its inputs, and the combinations of them that are validated."""

from dataclasses import dataclass

from grbz_infer.features import Intake
from grbz_infer.fields import BRIGHTNESS, DEFAULT_BAND, PEAK_SPECTRUM, SPECTRUM
from train.sample import GBM, KONUS_I, KONUS_II


@dataclass(frozen=True)
class Declaration:
    """One model."""

    name: str
    description: str
    instruments: tuple[str, ...]
    intake: Intake
    cases: dict[str, tuple[str, ...]]
    """The inputs that users are likely to have. The first case is all of them."""
    good_fits_only: bool = False
    """Whether bursts with a poor fit are cut from the sample."""


_PROMPT_INPUTS = ("t90", *SPECTRUM, "fluence", *PEAK_SPECTRUM, "peak_flux", "peak_photon_flux")

PROMPT = Declaration(
    name="prompt",
    description="GBM and Konus-Wind long bursts; uses whichever prompt-emission fields a burst has",
    instruments=(GBM, KONUS_I, KONUS_II),
    intake=Intake(_PROMPT_INPUTS, (("t90",), BRIGHTNESS), DEFAULT_BAND, "best"),
    cases={
        "all inputs": _PROMPT_INPUTS,
        "GBM alert": ("t90", *SPECTRUM, "fluence", "peak_photon_flux"),
        "Konus-Wind alert": ("t90", *SPECTRUM, "fluence", *PEAK_SPECTRUM, "peak_flux"),
        "no spectrum": ("t90", "fluence", "peak_photon_flux"),
        "t90, fluence": ("t90", "fluence"),
        "t90, photon flux": ("t90", "peak_photon_flux"),
        "t90, energy flux": ("t90", "peak_flux"),
    },
)

DECLARATIONS = {PROMPT.name: PROMPT}
