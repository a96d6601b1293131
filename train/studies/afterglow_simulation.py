"""Whether the data or the model limits the skill: the real exposures, of the model's afterglows."""

from collections.abc import Sequence

import numpy as np

from grbz_infer.arrays import Floats
from grbz_infer.inference.afterglow import AfterglowModel
from grbz_infer.inference.afterglow.faint import PER_MAG
from grbz_infer.inference.afterglow.light_curve import LIMIT_ERROR, OWN_LIMIT_ERROR, Bands
from grbz_infer.inference.afterglow.likelihood import (
    degrees_of_freedom,
    log_dust_prior,
    predict,
    set_trials,
)
from grbz_infer.inference.afterglow.tempering import UNTEMPERED
from grbz_infer.physics.afterglow import magnitude
from train.afterglow import folds
from train.afterglow.cases import NO_COLUMN, PYGRBZ, THREE_HOURS, TWO_DAYS, Case
from train.afterglow.validation import Groups, alarms
from train.studies.pages import markdown_table

_REPEATS = {THREE_HOURS: 3, TWO_DAYS: 3, PYGRBZ: 30}
_LEAST_ERROR = 0.03  # mag


def simulate(model: AfterglowModel, bands: Bands, z: float, rng: np.random.Generator) -> Bands:
    """The same filters, times, errors and depths, of an afterglow from the model's priors at `z`.

    It is as bright as the real one in the reddest detection, since observers expose for that.
    """
    tables, fitted, count = model.tables, model.fitted.parameters, bands.detections
    node = abs(tables.nodes - np.log1p(z)).argmin(keepdims=True)
    miss, covariance = predict(set_trials(bands, tables.nodes).take(node), fitted)
    log_dust = log_dust_prior(tables, fitted)
    dust = (log_dust + rng.gumbel(size=len(log_dust))).argmax()
    tails = degrees_of_freedom(bands.traits[None], len(bands.mag), fitted)[0]
    noise = np.linalg.cholesky(covariance[0]) @ rng.standard_normal(len(bands.mag))
    mag = bands.mag - miss[0, :, dust] + noise * np.sqrt(tails / rng.chisquare(tails))
    if count:
        reddest = np.argmax([each.wavelength for each in bands.templates[:count]])
        mag += bands.mag[reddest] - mag[reddest]

    to_error = magnitude(np.where(bands.traits[:, 0] > 0, OWN_LIMIT_ERROR, LIMIT_ERROR))
    three_sigma = magnitude(np.minimum(3 * PER_MAG * np.hypot(bands.error, _LEAST_ERROR), 0.9))
    depth = bands.mag + np.where(np.arange(len(mag)) < count, three_sigma, -to_error)
    is_seen = mag < depth
    order = np.argsort(~is_seen, kind="stable")
    return bands._replace(
        passbands=[bands.passbands[index] for index in order],
        templates=[bands.templates[index] for index in order],
        detections=int(is_seen.sum()),
        mag=np.where(is_seen, mag, depth + to_error)[order],
        sigmas=np.zeros(len(mag)),
        covariance=bands.covariance[np.ix_(order, order)],
        traits=bands.traits[order],
    )


def simulation_table(
    model: AfterglowModel,
    cases: Sequence[Case],
    z: Floats,
    splits: Sequence[folds.Split],
    rng: np.random.Generator,
) -> str:
    """The skill on simulated afterglows, for which plain Bayes is the best that can be done."""
    simulated = [
        case._replace(
            choices=[simulate(model, case.choices[0], z[case.burst], rng)], column=NO_COLUMN
        )
        for case in cases
        if case.view in _REPEATS and case.choices and z[case.burst] > 0
        for _ in range(_REPEATS[case.view])
    ]
    fits = [model.fitted._replace(tempering=UNTEMPERED, population=f.prior) for f in splits]
    held_out, groups = folds.held_out(model.tables, simulated, splits, fits), Groups(simulated, z)
    samples, rows = {view: groups.view == view for view in _REPEATS}, []
    for view, figures in groups.figures(held_out.final, held_out.prior, samples).items():
        counts = alarms(groups.outcomes(held_out.final, held_out.prior, samples[view])[0])
        shares = (figures["coverage90"], counts["right"] / counts["high_z"])
        skill = (f"{figures[name]:.2f}" for name in ("r", "crps_skill", "mae"))
        rows.append([f"As {view}", *skill, *(f"{share:.0%}" for share in shares)])
    headers = ["Simulated", "r", "CRPS skill", "MAE", "90% holds", "Of z > 4, called"]
    return markdown_table(headers, rows)
