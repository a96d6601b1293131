"""Fitting the host galaxy's likelihood."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.bursts.measurements import Measurement, Measurements
from grbz_infer.bursts.names import gcn_key
from grbz_infer.inference.gridded import cell_of
from grbz_infer.inference.host import HostModel
from train.data.histories import History
from train.data.labels import Label

_MAG_COLUMN = 9
_EXPECTED = np.array([2.0, 0.7, 0.5, 1.0, 1.0, 1.5])
"""How far each parameter may stray from its default, and Hubble's magnitudes from r."""


class Hosts(NamedTuple):
    """At most two rows for a burst: the circulars' and Hubble's."""

    rows: Measurements
    burst: Indices
    is_hubbles: Mask


def read_hosts(path: Path, labels: Sequence[Label], histories: Sequence[History]) -> Hosts:
    """The labelled bursts' hosts in the circulars, and in the table of Blanchard et al. 2016."""
    label_of = {key: index for index, label in enumerate(labels) for key in label.keys}
    found = []
    for history in histories:
        # A galaxy's redshift that came with the report or after it may be the label itself.
        early = (each.values.items() for each in history.before_report())
        values = {n: v for each in early for n, v in each if n.startswith("host_z")} | history.host
        if values and history.label >= 0:
            found.append((history.label, values, False))
    for line in path.read_text("utf-8").splitlines():
        if (name := re.match(r"\d{6}[A-Z]?", line)) and (key := gcn_key(name[0])) in label_of:
            mag = float(line.split("\t")[_MAG_COLUMN].split()[0])
            found.append((label_of[key], {"host_mag": mag}, True))
    bursts, values_of, is_hubbles = zip(*found, strict=True)
    rows = Measurements.of([Measurement("", values) for values in values_of])
    return Hosts(rows, np.array(bursts), np.array(is_hubbles))


def fit_host(hosts: Hosts, z: Floats, prior: Floats) -> HostModel:
    """To the bursts whose `z` is given. `prior` is the masses of their redshifts on the grid.

    It is the probability of z given the magnitude that is maximised. That of the magnitude given z
    would be biased, as only a bright host is reported. Hubble's filters are not stated, and many
    are infrared, so its magnitudes get an offset of their own.
    """
    is_fitted = z[hosts.burst] > 0
    rows, burst = hosts.rows.take(is_fitted), hosts.burst[is_fitted]
    cells, weights = cell_of(z[burst]), 1 / np.bincount(burst)[burst]
    start = np.array([*HostModel(), 0.0])

    def cost(trial: Floats) -> float:
        mags = rows.column("host_mag") + trial[-1] * hosts.is_hubbles[is_fitted]
        seen = replace(rows, values=rows.values | {"host_mag": mags})
        likelihood = np.add(*HostModel(*trial[:-1]).likelihood(seen))
        gains = np.log(likelihood[np.arange(len(cells)), cells] / (likelihood @ prior))
        return float(np.sum(((trial - start) / _EXPECTED) ** 2) / 2 - weights @ gains)

    return HostModel(*minimize(cost, start, tol=1e-3).x[:-1].round(3).tolist())
