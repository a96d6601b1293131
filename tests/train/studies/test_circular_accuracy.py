"""The comparison of circulars with the catalogues, and the factors that it measures."""

import re

import numpy as np
import pytest

from grbz_infer.bursts import conversion
from grbz_infer.readers.circulars.reader import read_circular
from grbz_infer.readers.circulars.teams import GLOWBUG
from train.data.archive import read_circulars
from train.data.sources import DataFiles
from train.studies import circulars_gamma_rays as study


@pytest.fixture(scope="module")
def even(data_file):
    files = DataFiles(data_file("circulars/archive.jsonl.gz").parents[1])
    read = [
        (each, read_circular(each.subject, each.body))
        for each in read_circulars(files["circulars"])
        if each.number % 2 == 0 and re.search("Swift|BAT|Glowbug", each.subject)
        if "XRT" not in each.subject and "UVOT" not in each.subject
    ]
    return read, study.Truth(files)


def test_the_factors_are_the_medians_of_the_even_circulars(even):
    durations, rates = study.first_alert_factors(*even)
    assert np.median(durations) == pytest.approx(conversion.T90_OVER_DURATION_BY_EYE, rel=0.02)
    assert np.median(rates) == pytest.approx(conversion.BAT_FLUX_PER_COUNT_RATE, rel=0.02)
    left = study.ratios_to(study.beside_gbm(*even, GLOWBUG), "fluence")
    assert np.median(left) == pytest.approx(1, rel=0.05)


def test_bats_values_agree_with_the_swift_table_and_a_misreading_would_show(even):
    read, truth = even

    def agreement(read):
        return np.mean([each.agrees for each in study.outcomes(read, truth)["BAT: T90, 5%"]])

    misread = [(c, a._replace(values={"t90": 1.2 * a.values.get("t90", np.nan)})) for c, a in read]
    assert agreement(read) > 0.94
    assert agreement(misread) < 0.02
