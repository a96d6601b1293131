"""The afterglow folder that 0.2.0 shipped, which is of format 1."""

import json
from pathlib import Path

import numpy as np
import pytest

from grbz_infer.bursts.photometry import Photometry
from grbz_infer.errors import InputError
from grbz_infer.inference.afterglow import AfterglowModel
from grbz_infer.inference.gridded import Gridded

FOLDER = Path(__file__).parent / "0.2.0" / "afterglow"


@pytest.fixture(scope="module")
def model():
    return AfterglowModel(FOLDER)


def median(model, names, mags, **fields):
    points = Photometry.of_mags(names, mags, 0.08)
    return Gridded(model.weigh(points, model.fitted.population, ebv=0, **fields).masses).median()


def test_it_opens_whole(model):
    stored = json.loads((FOLDER / "manifest.json").read_text())
    assert model.manifest == stored
    parameters, old = model.fitted.parameters, stored["parameters"]
    assert (parameters.brightness, parameters.slope) == (old["brightness"], old["slope"])
    assert set(parameters.by_source("wrong")) == {old["wrong_odds"]}
    assert model.fitted.absorption.slope == stored["absorption"]["slope"]
    with np.load(FOLDER / "tables.npz") as tables:
        np.testing.assert_array_equal(model.tables.responses, tables["responses"])


def test_it_gives_the_redshifts_that_it_gave(model):
    """The expected values are 0.2.0's own."""
    seven = [20.9, 19.6, 19.1, 19.0, 19.0, 18.9, 18.7]
    assert median(model, list("grizJHK"), seven) == pytest.approx(3.928, rel=0.02)
    assert median(model, list("rizJ"), [23.5, 21.2, 19.9, 19.5]) == pytest.approx(5.21, rel=0.02)


def test_a_filter_that_it_lacks_is_its_generic_band_or_an_error(model):
    assert median(model, ["grond::g", "r"], [22, 20]) == median(model, ["g", "r"], [22, 20])
    with pytest.raises(InputError, match="no curve for goto_l"):
        median(model, "goto_l", 20)
