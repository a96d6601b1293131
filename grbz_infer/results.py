"""What an estimator returns, for one burst and for a table."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grbz_infer import __version__
from grbz_infer.bursts import Bursts, Fault
from grbz_infer.columns import Column, Labels, to_astropy
from grbz_infer.distribution import Base, Distribution, HasDistribution
from grbz_infer.elementwise import Floats, Mask
from grbz_infer.flags import FLAG_NAMES, flag_names
from grbz_infer.manifests import Manifest
from grbz_infer.model import ESTIMATES, Model

OK = Fault("ok", "")
NUMBERS = (*ESTIMATES, "z_draw", "z_measured")
DESCRIPTIONS = {
    "name": "Burst name, as given",
    "z_est": "Median of p(z)",
    "z_lo68": "16th percentile of p(z)",
    "z_hi68": "84th percentile of p(z)",
    "z_lo90": "5th percentile of p(z)",
    "z_hi90": "95th percentile of p(z)",
    "p_z_gt_2": "Probability that z exceeds 2",
    "p_z_gt_4": "Probability that z exceeds 4",
    "z_draw": "One draw from p(z), fixed by the burst and the seed",
    "z_measured": "Measured redshift, from the input or the published lists",
    "model": "Model name",
    "status": "ok, short, merger, missing_input, invalid_input or skipped",
    "flags": "Caveats, separated by commas",
    "reason": "Why the row has no estimate",
}
"""The result columns, in order."""


def json_number(value: float) -> float | None:
    """A number for JSON: no digits beyond single precision, and null for NaN or infinity."""
    return float(f"{value:.7g}") if value - value == 0 else None


@dataclass(slots=True)
class Result(HasDistribution):
    """One burst's result columns and its p(z). Unless `status` is `ok`, the estimates are NaN."""

    name: str
    z_est: float
    z_lo68: float
    z_hi68: float
    z_lo90: float
    z_hi90: float
    p_z_gt_2: float
    p_z_gt_4: float
    z_draw: float
    z_measured: float
    model: str
    status: str
    flags: tuple[str, ...]
    reason: str
    _shape: tuple[Base, float, float] = field(repr=False, compare=False)

    @property
    def distribution(self) -> Distribution:
        """p(z)."""
        base, location, scale = self._shape
        return Distribution([base], location, scale)

    def to_dict(self) -> dict[str, Any]:
        """The result columns, ready for `json.dumps`."""
        record = {column: getattr(self, column) for column in DESCRIPTIONS}
        numbers = {column: json_number(record[column]) for column in NUMBERS}
        return record | numbers | {"flags": list(self.flags)}


@dataclass(repr=False, eq=False)
class Scores:
    """The arrays behind `Results`, with an entry for each burst."""

    numbers: Floats
    """A row for each of `NUMBERS`."""
    location: NDArray[np.float32]
    scale: NDArray[np.float32]
    base_index: NDArray[np.uint8]
    model_index: NDArray[np.uint8]
    flags: NDArray[np.uint8]
    fault_index: NDArray[np.uint16]

    @staticmethod
    def empty(rows: int) -> "Scores":
        """Arrays to be filled."""
        shapes = (np.empty(rows, np.float32), np.empty(rows, np.float32))
        codes = (np.zeros(rows, np.uint8), np.zeros(rows, np.uint8), np.zeros(rows, np.uint8))
        return Scores(np.empty((len(NUMBERS), rows)), *shapes, *codes, np.zeros(rows, np.uint16))


class Results(HasDistribution):
    """A row for each input row, in input order.

    Each result column is an array, as `results.z_est` or `results["z_est"]`. `results[3]` is one
    burst's `Result`.
    """

    def __init__(
        self,
        bursts: Bursts,
        scores: Scores,
        faults: Sequence[Fault],
        models: Sequence[Model],
        seed: int,
    ) -> None:
        self.bursts = bursts
        self.scores = scores
        self.seed = seed
        self._faults = faults
        # Not the models themselves: results must pickle, and a session does not.
        self._manifests = [model.manifest for model in models]
        self._priors = {model.name: model.prior for model in models}
        self.intakes = {model.name: model.intake for model in models}
        self._bases = [base for model in models for base in model.bases]

    def __len__(self) -> int:
        return len(self.bursts)

    def __repr__(self) -> str:
        return f"<Results of {len(self)} bursts, {int(self.ok.sum())} with an estimate>"

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name not in DESCRIPTIONS:
            raise AttributeError(name)
        return self._column(name).array()

    def __getitem__(self, key: str | int) -> Any:
        if isinstance(key, str):
            return self._column(key).array()
        scores = self.scores
        fault = self._faults[scores.fault_index[key]]
        numbers = dict(zip(NUMBERS, scores.numbers[:, key].tolist(), strict=True))
        base = self._bases[scores.base_index[key]]
        return Result(
            name=str(self.bursts.names[key]),
            **numbers,
            model=self._manifests[scores.model_index[key]]["name"],
            status=fault.status,
            flags=flag_names(int(scores.flags[key])),
            reason=fault.reason,
            _shape=(base, float(scores.location[key]), float(scores.scale[key])),
        )

    def __iter__(self) -> Iterator[Result]:
        return (self[row] for row in range(len(self)))

    @property
    def ok(self) -> Mask:
        """Which rows have an estimate."""
        return np.equal(self.scores.fault_index, 0)

    @property
    def distribution(self) -> Distribution:
        """p(z) of every burst."""
        scores = self.scores
        return Distribution(self._bases, scores.location, scores.scale, scores.base_index)

    @property
    def manifests(self) -> list[Manifest]:
        """The manifests of the models that the rows went to."""
        counts = np.bincount(self.scores.model_index, minlength=len(self._manifests))
        used = [manifest for manifest, rows in zip(self._manifests, counts, strict=True) if rows]
        return used or [self._manifests[0]]

    def priors(self) -> dict[str, Distribution]:
        """The prior of each model that the rows went to, by name."""
        return {manifest["name"]: self._priors[manifest["name"]] for manifest in self.manifests}

    def has_flag(self, flag: int) -> Mask:
        """Which rows have one of the bits of `grbz_infer.flags`."""
        return (self.scores.flags & flag).astype(bool)

    def has_status(self, status: str) -> Mask:
        """Which rows have the status."""
        return np.take([fault.status == status for fault in self._faults], self.scores.fault_index)

    def with_own_flags(self) -> "Results":
        """The same results, with flags that can be added to without changing these."""
        other = copy(self)
        other.scores = replace(self.scores, flags=self.scores.flags.copy())
        return other

    def flag_counts(self) -> dict[str, int]:
        """The number of rows with each flag."""
        return {name: int(self.has_flag(1 << bit).sum()) for bit, name in enumerate(FLAG_NAMES)}

    def status_counts(self) -> dict[str, int]:
        """The number of rows with each status that occurs."""
        counts: dict[str, int] = {}
        for fault, rows in zip(self._faults, np.bincount(self.scores.fault_index), strict=False):
            if rows:
                counts[fault.status] = counts.get(fault.status, 0) + int(rows)
        return counts

    def metadata(self) -> dict[str, Any]:
        """The provenance that output files record."""
        return {
            "creator": "grbz-infer",
            "version": __version__,
            "model": ",".join(manifest["name"] for manifest in self.manifests),
            "modelsha": ",".join(manifest["graph_sha256"] for manifest in self.manifests),
            "seed": self.seed,
        }

    def columns(self) -> list[Column]:
        """The result columns, in order."""
        return [self._column(name) for name in DESCRIPTIONS]

    def to_table(self) -> Any:
        """An astropy Table of the result columns, with NaN where there is no estimate."""
        return to_astropy(self.columns(), self.metadata())

    def _column(self, name: str) -> Column:
        scores = self.scores
        data: NDArray[Any] | Labels
        if name in NUMBERS:
            data = scores.numbers[NUMBERS.index(name)]
        elif name == "model":
            data = Labels([manifest["name"] for manifest in self._manifests], scores.model_index)
        elif name == "flags":
            counts = enumerate(np.bincount(scores.flags, minlength=1))
            data = Labels(
                [",".join(flag_names(bits)) if n else "" for bits, n in counts], scores.flags
            )
        elif name in ("status", "reason"):
            data = Labels([getattr(fault, name) for fault in self._faults], scores.fault_index)
        else:
            data = self.bursts.names
        return Column(name, data, "", DESCRIPTIONS[name])
