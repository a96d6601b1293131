"""What each model is: a sample, its inputs, and the combinations of them that are validated."""

from dataclasses import dataclass

from grbz_infer.bursts.fields import (
    BAT_BAND,
    BRIGHTNESS,
    DEFAULT_BAND,
    PEAK_SPECTRUM,
    SPECTRUM,
)
from grbz_infer.bursts.measurements import Fit
from grbz_infer.inference.features import Intake, Usual
from train.data.catalogues import GBM, KONUS_I, KONUS_II, SWIFT
from train.data.sample import BAT_CIRCULAR, GBM_CIRCULAR, KONUS_CIRCULAR


@dataclass(frozen=True)
class Declaration:
    """One model."""

    name: str
    description: str
    instruments: tuple[str, ...]
    intake: Intake
    cases: dict[str, tuple[str, ...]]
    """The inputs that users are likely to have. The first case is all of them."""
    trees: int = 8
    """In each forest. A small sample's leaves are noisy, and need more trees for a smooth p(z)."""
    only_papers_cuts: bool = False
    """Whether to keep bursts classed as short, and rows that saw only part of a burst."""


_PROMPT_INPUTS = ("t90", *SPECTRUM, "fluence", *PEAK_SPECTRUM, "peak_flux", "peak_photon_flux")
# The medians, and half the central 68% less the usual error, of the long bursts in the GBM
# catalogue and the Swift table. No redshift enters them.
_USUAL_SPECTRA = (
    Usual("alpha", -0.93, 0.37),
    Usual("epeak", 174.0, 0.83),
    Usual("peak_alpha", -0.79, 0.33),
    Usual("peak_epeak", 222.0, 0.81),
)
_USUAL_SLOPE = (Usual("alpha", -1.65, 0.32),)

PROMPT = Declaration(
    name="prompt",
    description="GBM and Konus-Wind long bursts; uses whichever prompt-emission fields a burst has",
    instruments=(GBM, KONUS_I, KONUS_II, GBM_CIRCULAR, KONUS_CIRCULAR),
    intake=Intake(_PROMPT_INPUTS, (("t90",), BRIGHTNESS), DEFAULT_BAND, "best", _USUAL_SPECTRA),
    cases={
        "all inputs": _PROMPT_INPUTS,
        "GBM alert": ("t90", *SPECTRUM, "fluence", "peak_photon_flux"),
        "Konus-Wind alert": ("t90", *SPECTRUM, "fluence", *PEAK_SPECTRUM, "peak_flux"),
        "t90, spectrum, fluence": ("t90", *SPECTRUM, "fluence"),
        "no spectrum": ("t90", "fluence", "peak_photon_flux"),
        "t90, fluence": ("t90", "fluence"),
        "t90, photon flux": ("t90", "peak_photon_flux"),
        "t90, energy flux": ("t90", "peak_flux"),
    },
)

_BAT = ("t90", "fluence", "peak_photon_flux", "alpha")

SWIFT_MODEL = Declaration(
    name="swift",
    description="Swift long bursts; uses whichever of BAT's fields a burst has",
    instruments=(SWIFT, BAT_CIRCULAR),
    intake=Intake(
        _BAT, (("t90",), ("fluence", "peak_photon_flux")), BAT_BAND, "best", _USUAL_SLOPE
    ),
    cases={
        "all inputs": _BAT,
        "t90, fluence": ("t90", "fluence"),
        "t90, photon flux": ("t90", "peak_photon_flux"),
    },
)

PAPER_SAMPLES = {"gbm": (GBM,), "kw": (KONUS_I, KONUS_II), "kw-gbm": (GBM, KONUS_I, KONUS_II)}
_PAPER_FITS: dict[Fit, str] = {"band": "Band", "comp": "Comptonized"}
_PAPER_INTERVALS = {"fluence": (*SPECTRUM, "fluence"), "flux": (*PEAK_SPECTRUM, "peak_flux")}


def _paper_model(sample: str, fit: Fit, intervals: str) -> Declaration:
    """A sample of section 2 and an input set of Table 1, with T90."""
    fields = [field for interval in intervals.split("-") for field in _PAPER_INTERVALS[interval]]
    inputs = ("t90", *(field for field in fields if fit == "band" or not field.endswith("beta")))
    return Declaration(
        name=f"{sample}-{fit}-{intervals}",
        description=(
            f"Aldowma & Razzaque 2024's {sample.upper()} sample, with the {_PAPER_FITS[fit]} "
            f"{intervals.replace('-', ' and ')} inputs"
        ),
        instruments=PAPER_SAMPLES[sample],
        intake=Intake(inputs, tuple((field,) for field in inputs), DEFAULT_BAND, fit),
        cases={"all inputs": inputs},
        trees=64,
        only_papers_cuts=True,
    )


PAPER_MODELS = [
    _paper_model(sample, fit, intervals)
    for sample in PAPER_SAMPLES
    for fit in _PAPER_FITS
    for intervals in ("fluence", "flux", "fluence-flux")
]

DECLARATIONS = {each.name: each for each in (PROMPT, SWIFT_MODEL, *PAPER_MODELS)}
