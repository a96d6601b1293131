"""What a point was measured through: a filter that is known by name, or the user's own curve."""

from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from grbz_infer.arrays import Floats
from grbz_infer.errors import InputError

WAVELENGTHS = (1000.0, 50_000.0)
"""In angstrom."""

_NARROWEST = 0.02  # of the wavelength; the afterglow's tables resolve no less
_EDGE_SHARPNESS = 12


@dataclass(frozen=True, order=True)
class Curve:
    """A user's own filter. Equal curves are one passband."""

    name: str
    _samples: bytes = field(repr=False)

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def of(name: str, wavelength: ArrayLike, response: ArrayLike) -> "Curve":
        """From the response to photons, at rising wavelengths in angstrom."""
        return Curve(name, np.array([wavelength, response], np.float64).tobytes())

    @staticmethod
    def top_hat(centre: float, width: float) -> "Curve":
        """A filter of which only the centre and the FWHM are known, in angstrom."""
        bluest, reddest = WAVELENGTHS
        if not bluest <= centre <= reddest:
            raise InputError(
                f"a filter's wavelength must be between {bluest:g} and {reddest:g} angstrom "
                f"(found {centre:g})"
            )
        if not 0 < width <= centre:
            raise InputError(
                "a filter's width must be positive, in angstrom, and at most its wavelength "
                f"(found {width:g})"
            )
        offsets = np.linspace(-1.5, 1.5, 301)
        wavelength = centre + offsets * max(width, _NARROWEST * centre) / 2
        return Curve.of(f"{centre:g} angstrom", wavelength, 0.5 ** (offsets**_EDGE_SHARPNESS))

    def response(self, wavelength: Floats) -> Floats:
        """At the given wavelengths, and 0 outside the curve."""
        at, response = np.frombuffer(self._samples).reshape(2, -1)
        return np.asarray(np.interp(wavelength, at, response, left=0, right=0))


Passband: TypeAlias = str | Curve
"""A name in `FILTERS`, or a curve."""
