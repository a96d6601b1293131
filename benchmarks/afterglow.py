"""The afterglow likelihood against MCMC as pyGRBz runs it, and its cost for long light curves.

    python -m benchmarks.afterglow

The sampler has pyGRBz's 30 walkers, 1,300 steps and four parameters, and integrates the spectrum
through every filter at each step. It is timed twice: computing the intergalactic medium at each
step, and looking it up in our table, which is the fastest that such a sampler can be.
"""

import time
import timeit
from collections.abc import Callable
from functools import partial

import emcee
import numpy as np
from eazy.igm import Inoue14

from grbz_infer.analysis.fitting.fit import fit_burst
from grbz_infer.arrays import Floats
from grbz_infer.bursts.measurements import Measurement
from grbz_infer.bursts.photometry import Photometry
from grbz_infer.bursts.uvot import uvot_photometry
from grbz_infer.inference.afterglow import AfterglowModel
from grbz_infer.inference.afterglow.tables import Tables
from grbz_infer.inference.gridded import CENTRES
from grbz_infer.physics.afterglow import (
    LYMAN_ALPHA,
    band_flux,
    host_hydrogen,
    magnitude,
    power_law,
    transmitted,
)

_WALKERS, _STEPS, _BURN_IN = 30, 1300, 300
_BOUNDS = np.array([(0, 11), (0, 2), (0, 2), (15, 25)])  # z, A_V, slope, brightness
_FILTERS = list("grizJHK")
_MAGS = np.array([20.9, 19.6, 19.1, 19.0, 19.0, 18.9, 18.7])  # GRB 131117A (z = 4.04), by GROND
_ERROR = 0.08


def sample_redshifts(tables: Tables, *, computes_igm: bool) -> Floats:
    """The redshifts of emcee's chain for the seven-filter burst."""
    responses = tables.responses[[tables.filters.tolist().index(name) for name in _FILTERS]]
    observed, igm = tables.wavelength, Inoue14()
    host = host_hydrogen(observed, 10**21.5)
    is_forest = (observed < LYMAN_ALPHA) & (host > 0)

    def log_probability(values: Floats) -> float:
        if ((values < _BOUNDS[:, 0]) | (values > _BOUNDS[:, 1])).any():
            return -np.inf
        z, av, slope, brightness = values
        passed = transmitted(av * tables.extinctions[0])
        if computes_igm:
            passed *= host
            passed[is_forest] *= igm.full_IGM(z, observed[is_forest] * (1 + z))
        else:
            passed *= tables.hydrogen[np.searchsorted(tables.nodes, np.log1p(z))]
        flux = power_law(observed, slope) * np.interp(observed / (1 + z), observed, passed, left=0)
        mags = brightness + magnitude(band_flux(flux, responses) + 1e-12)
        return float(-0.5 * np.sum(((mags - _MAGS) / _ERROR) ** 2))

    sampler = emcee.EnsembleSampler(_WALKERS, len(_BOUNDS), log_probability)
    start = np.random.default_rng(0).uniform(_BOUNDS[:, 0], _BOUNDS[:, 1], (_WALKERS, len(_BOUNDS)))
    sampler.run_mcmc(start, _STEPS)
    return np.asarray(sampler.get_chain(discard=_BURN_IN, flat=True)[:, 0])


def light_curve(points: int) -> Photometry:
    """The same burst, fading through its first day."""
    rng = np.random.default_rng(0)
    band, log_time = np.arange(points) % len(_FILTERS), rng.uniform(2, 4.9, points)
    mags = _MAGS[band] + 2.5 * (log_time - 3.5) + rng.normal(0, _ERROR, points)
    return Photometry.of_mags(np.array(_FILTERS)[band], mags, _ERROR, time=10**log_time)


def _seconds(run: Callable[[], object]) -> float:
    return float(np.median(timeit.repeat(run, timer=time.process_time, number=5, repeat=21))) / 5


def main() -> None:
    """Print the table of docs/validation/speed.md."""
    model = AfterglowModel()
    weigh = partial(model.weigh, masses=model.fitted.population, ebv=0)
    seven = Photometry.of_mags(_FILTERS, _MAGS, _ERROR)
    uvot = {"uvot_v": 17.5, "uvot_white": 18.6, "uvot_b": 19, "uvot_u_limit": 20}
    uvot |= {f"uvot_uv{band}_limit": 19.5 for band in ("w1", "m2", "w2")}
    cases = {
        "Seven filters": seven,
        "A row of the Swift table": uvot_photometry(uvot),
        "A light curve of 2,000 points": light_curve(2000),
        "A light curve of 20,000 points": light_curve(20_000),
    }
    seconds = {name: _seconds(partial(weigh, points)) for name, points in cases.items()}
    burst = Measurement("", {"ebv": 0.0}, photometry=seven)
    seconds["Seven filters, by `fit`"] = _seconds(lambda: fit_burst(burst).to_dict())
    for name, computes_igm in (("emcee with our IGM table", False), ("emcee", True)):
        start = time.process_time()
        chain = sample_redshifts(model.tables, computes_igm=computes_igm)
        seconds[f"Seven filters, by {name}"] = time.process_time() - start

    print("| Photometry | Milliseconds | Times seven filters' |\n| --- | --: | --: |")
    for name, each in seconds.items():
        print(f"| {name} | {1000 * each:,.2f} | {each / seconds['Seven filters']:,.1f} |")
    ours = np.expm1(CENTRES[np.searchsorted(np.cumsum(weigh(seven).masses), 0.5)])
    print(f"\nMedian redshift: {ours:.2f}, and {np.median(chain):.2f} by emcee")


if __name__ == "__main__":
    main()
