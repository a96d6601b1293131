"""Whether the absorbing column in XRT's circulars tells anything of z that BAT's figures do not.

The same gas absorbs less from further away, so a large excess over the Galactic column speaks for a
low redshift (Grupe et al. 2007). Circulars written once z is known give a rest-frame column in its
place, so its absence would leak z. Only bursts that have the column are therefore compared.
"""

import re
from collections.abc import Callable, Sequence
from itertools import product
from math import nan
from pathlib import Path

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from grbz_infer.analysis.metrics import Outcomes, judge, resampled_figures
from grbz_infer.bursts.fields import AFTERGLOW, PLACE
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.estimator import Estimator
from grbz_infer.inference.closed_form import ClosedForm
from grbz_infer.physics.elementwise import Floats
from grbz_infer.readers.circulars.quantities import QUANTITY, read_quantity
from grbz_infer.readers.circulars.text import tidy
from train.data.archive import Circular
from train.stack.base_distribution import fit_base
from train.stack.dataset import Dataset, read_dataset
from train.stack.declarations import SWIFT_MODEL
from train.stack.fitting import MEAN_MISS_OF_LOGISTIC
from train.studies.pages import markdown_table, with_error

_EXCESS = re.compile(rf"with an excess column of {QUANTITY} cm")
_NO_EXCESS = re.compile(r"column density consistent with the galactic|column is consistent with")
_TOTAL = re.compile(rf"best-fitting absorption column is {QUANTITY} cm")
_GALACTIC = re.compile(rf"galactic value of {QUANTITY} cm")
_REFINED = re.compile(r"XRT (?:team )?refined", re.IGNORECASE)
_USUAL_EXCESS = 1e21  # cm^-2
_FOLDS, _REPEATS = 10, 5


def excess_column(body: str) -> float:
    """The column in cm^-2 beyond the Galaxy's, fitted at z = 0; NaN if there is none."""
    text = tidy(body).lower()
    if "at a redshift" in text or "intrinsic" in text:
        return nan
    if excess := _EXCESS.search(text):
        return read_quantity(excess).value
    if (total := _TOTAL.search(text)) and (galactic := _GALACTIC.search(text)):
        return max(read_quantity(total).value - read_quantity(galactic).value, 0.0)
    return 0.0 if _NO_EXCESS.search(text) else nan


def _first_column(circulars: Sequence[Circular], is_wanted: Callable[[str], object]) -> float:
    return next((excess_column(each.body) for each in circulars if is_wanted(each.subject)), nan)


def _held_out(features: Floats, z: Floats) -> Outcomes:
    """Ridge regression, which does as well as the stack on BAT's figures."""
    scored = np.empty((len(Outcomes._fields), _REPEATS, len(z)))
    for repeat in range(_REPEATS):
        for fitted, held in KFold(_FOLDS, shuffle=True, random_state=repeat).split(z):
            base = fit_base(z[fitted])
            targets = base.log_odds(z[fitted])
            ridge = make_pipeline(
                SimpleImputer(), StandardScaler(), RidgeCV(np.geomspace(0.1, 1000, 13))
            ).fit(features[fitted], targets)
            miss = np.mean(abs(targets - ridge.predict(features[fitted])))
            scale = np.full(len(held), miss / MEAN_MISS_OF_LOGISTIC)
            predicted = ClosedForm([base], ridge.predict(features[held]), scale)
            prior = ClosedForm([base], 0.0, 1.0)
            scored[:, repeat, held] = judge(predicted, z[held], prior, z[fitted])
    return Outcomes(*scored)


def _from_uvot(dataset: Dataset) -> Floats:
    """ln(1+z) from the Swift table's UVOT magnitudes alone, by the shipped afterglow likelihood."""
    rows = dataset.sample.measurements
    kept = {name: rows.values[name] for name in rows.values.keys() & {*AFTERGLOW, *PLACE}}
    results = Estimator().predict_measurements(Measurements(rows.names, kept))
    return np.log1p([result.z_est for result in results])


def column_table(data: Path) -> str:
    """Held-out skill without and with the column, and the paired gain."""
    dataset = read_dataset(SWIFT_MODEL, data)
    is_index = np.array(SWIFT_MODEL.intake.inputs) == "alpha"
    bat = np.where(is_index, dataset.inputs, np.log(abs(dataset.inputs))).astype(float)
    circulars = [dataset.sample.labels[index].circulars for index in dataset.burst]
    sources = {
        "First alert": lambda subject: "swift detection of" in subject.lower(),
        "XRT's refined analysis": _REFINED.search,
    }
    baselines = {"BAT": bat, "BAT and UVOT": np.column_stack([bat, _from_uvot(dataset)])}
    rows = []
    for (label, is_wanted), (known, features) in product(sources.items(), baselines.items()):
        excess = np.array([_first_column(each, is_wanted) for each in circulars])
        rows_with = np.flatnonzero(~np.isnan(excess))
        both = np.column_stack([features, np.log1p(excess / _USUAL_EXCESS)])
        without, added = (
            resampled_figures(_held_out(inputs[rows_with], dataset.z[rows_with]), rows_with)
            for inputs in (features, both)
        )
        cells = []
        for figure in ("r", "crps_skill"):
            gain = added[figure] - without[figure]
            cells += [f"{without[figure][0]:.2f}", with_error(gain[0], gain[1:].std(), 3)]
        rows.append((f"{label}, beside {known}", len(rows_with), *cells))
    return markdown_table(("Column from", "Bursts", "r", "Gain", "CRPS skill", "Gain"), rows)
