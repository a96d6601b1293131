"""A fit's method in words, for a paper."""

from math import isnan

import numpy as np

from grbz_infer.analysis.fitting.assumptions import AV_SCALE, MAX_Z, Assumptions
from grbz_infer.analysis.fitting.residuals import BestSpectrum
from grbz_infer.inference.afterglow.light_curve import POINT_SCATTER
from grbz_infer.inference.afterglow.points import Reddening
from grbz_infer.inference.afterglow.tables import MAX_AV
from grbz_infer.version import __version__

REFERENCES = {
    "Fitzpatrick 1999": "PASP 111, 63",
    "Gordon et al. 2003": "ApJ 594, 279",
    "Inoue et al. 2014": "MNRAS 442, 1805",
    "Schlafly & Finkbeiner 2011": "ApJ 737, 103",
    "Schlegel et al. 1998": "ApJ 500, 525",
}

_LAWS = {
    None: "the SMC's, the LMC's (Gordon et al. 2003) or the Milky Way's law (Fitzpatrick 1999)",
    "smc": "the SMC's law (Gordon et al. 2003)",
    "lmc": "the LMC's law (Gordon et al. 2003)",
    "mw": "the Milky Way's law (Fitzpatrick 1999)",
}
_ORIGINS = {
    "given": "",
    "map": " (Schlegel et al. 1998; Schlafly & Finkbeiner 2011)",
    "typical": ", a typical value",
}


def describe_method(assumed: Assumptions, reddening: Reddening, best: BestSpectrum) -> str:
    """With its references in full at the end."""
    bands, (mean, spread) = best.bands, assumed.beta
    priors = "The priors on z and A_V are those of bursts with measured redshifts"
    if assumed.prior == "flat":
        on_z = f"in z from 0 to {MAX_Z:g}, and " * (assumed.z is None)
        priors = f"The prior is flat {on_z}in ln(A_V + {AV_SCALE:g}) up to A_V = {MAX_AV:g}"
    galactic = "each point's own E(B-V)"
    if np.isnan(bands.points.ebv).any():
        galactic = f"E(B-V) = {reddening.ebv:.3f}{_ORIGINS[reddening.source]}"
    times = {time for time in bands.points.time.tolist() if not isnan(time)}
    floor = np.hypot(best.floors.min(), POINT_SCATTER)
    sentences = [
        f"We fitted the photometry with grbz-infer {__version__}, as a power law reddened in "
        f"the host by {_LAWS[assumed.dust]}, and absorbed by the host's hydrogen "
        "(log N_HI = 21.5) and the mean intergalactic medium (Inoue et al. 2014).",
        f"Galactic extinction was removed with {galactic}.",
        f"The points were brought to {10**bands.log_time:,.0f} s with one light curve for all "
        "filters, whose uncertainty is included." * (len(times) > 1),
        f"Errors are Gaussian, with {floor:.2f} mag added in quadrature, and more for "
        "filters within the Lyman forest.",
        "Limits enter as fluxes of zero." * bool(bands.points.is_limit.any()),
        f"The redshift was fixed at {assumed.z:g}." if assumed.z is not None else "",
        f"{priors}. The slope beta is "
        + (f"{mean:g} +/- {spread:g} a priori." if spread else f"fixed at {mean:g}."),
        "We quote medians and central 68% intervals.",
    ]
    text = " ".join(filter(None, sentences))
    cited = (f"{name}, {where}" for name, where in REFERENCES.items() if name in text)
    return f"{text} References: {'; '.join(cited)}."
