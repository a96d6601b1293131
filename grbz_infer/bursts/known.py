"""What the published lists, and a model's own training sample, say of a named burst."""

import json
from collections.abc import Sequence
from copy import copy
from functools import cache
from math import nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Each, Indices
from grbz_infer.bursts.marks import PHOTOMETRIC, REPORTED_KINDS
from grbz_infer.bursts.names import NameIndex, bare_name
from grbz_infer.manifests import SHIPPED, damaged


class Known(NamedTuple):
    """Of one burst, or of many."""

    redshift: Each = nan
    """A spectroscopic one."""
    z_reported: Each = nan
    reported_kind: Each = nan
    """Its place in `REPORTED_KINDS`."""
    in_training: Each = False
    is_merger: Each = False
    is_classed_short: Each = False


def _shipped(file: str, key: str) -> Any:
    try:
        return json.loads((SHIPPED / file).read_bytes())[key]
    except (OSError, ValueError, KeyError) as error:
        raise damaged(SHIPPED, f"{file} cannot be read ({error})") from error


@cache
def listed_bursts() -> list[dict[str, Any]]:
    """Every burst with a redshift, and the known mergers: its names, redshifts and class."""
    return list(_shipped("redshifts.json", "bursts"))


@cache
def aliases() -> dict[str, str]:
    """Each burst's GCN name by its other names, all bare."""
    usual = dict(_shipped("names.json", "gcn_name_of"))
    for burst in listed_bursts():
        names = [bare_name(name) for name in burst["names"]]
        usual |= dict.fromkeys(names[1:], names[0])
    return usual


@cache
def _first_of_their_day() -> frozenset[str]:
    return frozenset(_shipped("names.json", "dates_that_mean_a"))


def lettered_name(name: str) -> list[str]:
    """`GRB 050416A` for `GRB 050416`, if the circulars of that day used both for one burst."""
    return [f"{name}A"] if name[-1:].isdigit() and bare_name(name) in _first_of_their_day() else []


def _redshifts(burst: dict[str, Any]) -> dict[str, float]:
    """The fields of `Known` that a training burst or a listed one gives."""
    if burst.get("photometric"):
        return {"z_reported": burst["redshift"], "reported_kind": PHOTOMETRIC}
    if "z_reported" in burst:
        kind = REPORTED_KINDS.index(burst["z_reported_kind"])
        return {"z_reported": burst["z_reported"], "reported_kind": kind}
    return {"redshift": burst["redshift"] or nan}


class KnownBursts:
    """The listed bursts, and a model's training bursts, whose redshifts come first."""

    def __init__(self, training_bursts: Sequence[dict[str, Any]]) -> None:
        self._rows: list[Known] = []
        number_of: dict[str, int] = {}
        for burst in listed_bursts():
            number_of |= dict.fromkeys(map(bare_name, burst["names"]), len(self._rows))
            kind = burst["class"]
            self._rows.append(
                Known(
                    **_redshifts(burst),
                    is_merger=kind == "merger",
                    is_classed_short=kind == "short",
                )
            )
        for burst in training_bursts:
            names = [bare_name(name) for name in burst["names"]]
            number = next((number_of[name] for name in names if name in number_of), len(self._rows))
            listed = self._rows[number] if number < len(self._rows) else Known()
            self._rows[number : number + 1] = [
                listed._replace(**_redshifts(burst), in_training=True)
            ]
            number_of |= dict.fromkeys(names, number)
        self._rows.append(Known())  # row -1, for every other name
        self._index = NameIndex(number_of)
        self._columns = [np.array(column) for column in zip(*self._rows, strict=True)]

    def only_training(self) -> "KnownBursts":
        """The same bursts, of which it is known only whether the model was trained on them."""
        blank = copy(self)
        blank._rows = [Known(in_training=row.in_training) for row in self._rows]
        blank._columns = [np.array(column) for column in zip(*blank._rows, strict=True)]
        return blank

    def one(self, name: str) -> Known:
        """What is known of one burst."""
        return self._rows[self._index.find(name)]

    def many(self, names: NDArray[np.str_]) -> Known:
        """An array for each fact."""
        return self._at(self._index.find_all(names))

    def of_bursts(self, names: NDArray[np.str_], burst: Indices) -> Known:
        """`many`, for numbered bursts that each have several of the names."""
        rows = np.full(burst.max() + 1, -1)
        np.maximum.at(rows, burst, self._index.find_all(names))
        return self._at(rows)

    def _at(self, rows: Indices) -> Known:
        return Known(*(column[rows] for column in self._columns))
