"""The comparison of circulars with the catalogues, and the factors that it measures."""

import re
from collections import Counter

import numpy as np
import pytest

from grbz_infer.bursts import conversion
from grbz_infer.bursts.names import gcn_key
from grbz_infer.readers.circulars.reader import read_circular
from grbz_infer.readers.circulars.teams import GLOWBUG
from train.data.archive import grb_names, read_circulars
from train.data.sources import DataFiles
from train.studies import circulars_gamma_rays as study
from train.studies import circulars_positions, circulars_redshifts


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


@pytest.fixture(scope="module")
def archive(data_file):
    return read_circulars(data_file("circulars/archive.jsonl.gz"))


def test_the_floors_of_sharmas_redshifts(archive, data_file):
    develop, test = circulars_redshifts.labelled_halves(data_file(circulars_redshifts.LABELS))
    labels = develop | test
    counts = Counter(
        circulars_redshifts.outcome(read_circular(each.subject, each.body), labels[each.number])
        for each in archive
        if each.number in labels
    )
    assert counts.total() == 453
    assert counts["Firm, right"] >= 385
    assert counts["Firm, right"] + counts["Reported, right"] >= 434
    assert counts["Firm, wrong"] <= 8


def test_a_redshift_beside_a_tentative_line_is_firm(archive):
    (circular,) = (each for each in archive if each.number == 41160)
    assert read_circular(circular.subject, circular.body).values["redshift"] == 5.26


def test_the_floor_of_merged_positions(archive, data_file):
    table = data_file("swift/grb_table_2024_all_columns.txt")
    truth = circulars_positions.uvot_positions(table, 1)
    messages = (
        read_circular(each.subject, each.body)._replace(
            circular_id=each.number, subject=each.subject
        )
        for each in archive
        if not truth.keys().isdisjoint(map(gcn_key, grb_names(each.subject)))
    )
    found = circulars_positions.offsets(truth, messages)["all"]
    assert len(found) > 150
    assert circulars_positions.share_close(found) >= 0.96  # measured: 207 of 214
