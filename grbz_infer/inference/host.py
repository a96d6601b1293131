"""What a galaxy at the afterglow's position says of z. docs/method/hosts.md has the formula."""

from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Floats
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.inference.gridded import CENTRES, EDGES
from grbz_infer.physics.elementwise import or_else

_LOG_Z = np.log(np.expm1(CENTRES))
_R_EXTINCTION = 2.3  # for each magnitude of E(B-V)
# Faint galaxies are many, but must lie closer to be taken for the host. In Blanchard et al. 2016,
# the probability of a chance coincidence rises about tenfold from magnitude 20 to 27.
_CHANCE_SLOPE = np.log(10) / 7
_WRONG_LIMIT = 0.05  # the host may lie beside the afterglow, or the depth be overstated
_CATALOGUED = np.arange(12.25, 24, 0.5)  # the magnitudes that a galaxy with a redshift may have
_USUAL_ERROR, _LEAST_ERROR = 0.08, 0.005  # of `host_z`, in ln(1+z)


class HostModel(NamedTuple):
    """A host's r magnitude is Gumbel-distributed, as a Schechter function weighted by light is.

    The defaults start the fit.
    """

    mode: float = 23.5
    """The commonest magnitude at z = 1."""
    slope: float = 2.17
    """Of that, against ln z. The default is the inverse-square law."""
    log_spread: float = 0.3
    log_field: float = -3.6
    """Of the unrelated galaxies at the afterglow's position, in one magnitude at r = 24."""
    log_odds_wrong: float = -1.0
    """That a host's catalogued redshift is no better than a field galaxy's."""

    def _fainter_by(self, mag: Floats) -> Floats:
        mode = self.mode + self.slope * _LOG_Z
        return np.asarray(np.maximum((mag[:, None] - mode) / np.exp(self.log_spread), -30))

    def _as_host(self, mag: Floats) -> Floats:
        fainter = self._fainter_by(mag)
        return np.asarray(np.exp(-fainter - np.exp(-fainter) - self.log_spread))

    def _as_chance(self, mag: Floats) -> Floats:
        return np.asarray(np.exp(self.log_field + _CHANCE_SLOPE * (mag - 24)))

    def likelihood(self, bursts: Measurements) -> tuple[Floats, Floats]:
        """In two parts: (bursts, cells) if the galaxy is the host, and (bursts, 1) if not."""
        extinction = _R_EXTINCTION * or_else(bursts.column("ebv"), 0.0)
        mag, limit = (bursts.column(name) - extinction for name in ("host_mag", "host_mag_limit"))
        z, error = bursts.column("host_z"), bursts.column("host_z_err")
        host, chance = self._as_host(mag), self._as_chance(mag)
        if len(rows := np.flatnonzero(z > 0)):
            field = _field_redshifts(z[rows], mag[rows])
            chance[rows] *= field
            if (is_bare := np.isnan(mag[rows])).any():  # summed over the magnitudes it may have
                bare, step = rows[is_bare], _CATALOGUED[1] - _CATALOGUED[0]
                counts = step * self._as_chance(_CATALOGUED)
                host[bare] = step * self._as_host(_CATALOGUED).sum(axis=0)
                chance[bare] = _field_redshifts(z[bare, None], _CATALOGUED) @ counts
                field[is_bare] = chance[bare] / counts.sum()
            wrong = 1 / (1 + np.exp(-self.log_odds_wrong))
            host[rows] *= (1 - wrong) * _measured_as(z[rows], error[rows]) + wrong * field[:, None]
        if (rows := np.isnan(mag) & np.isnan(z)).any():
            host[rows] = -np.expm1(-np.exp(-self._fainter_by(limit[rows]))) * (1 - _WRONG_LIMIT)
            chance[rows] = _WRONG_LIMIT
        return host, chance[:, None]


def _field_redshifts(z: Floats, mag: Floats) -> Floats:
    """The density in ln(1+z) of field galaxies: log-logistic, from 0.1 at r = 17.5 to 1 at 24."""
    spread = 0.35
    tail = np.exp(-abs(np.log(z / 0.1) - 0.35 * (mag - 17.5)) / spread)
    return np.asarray(tail / (1 + tail) ** 2 / spread * (1 + z) / z)


def _measured_as(z: Floats, error: Floats) -> Floats:
    """The density in ln(1+z) of a catalogued redshift: Student's, with 2 degrees of freedom."""
    width = np.hypot(or_else(error / (1 + z), _USUAL_ERROR), _LEAST_ERROR)
    miss = (EDGES - np.log1p(z)[:, None]) / width[:, None]
    return np.asarray(np.diff(miss / np.sqrt(2 + miss**2)) / 2 / EDGES[1])
