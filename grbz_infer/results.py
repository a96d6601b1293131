"""What an estimator returns, for one burst and for a table."""

import hashlib
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.bursts.columns import Column, Labels, bit_labels, to_astropy
from grbz_infer.bursts.marks import REPORTED_KINDS
from grbz_infer.bursts.measurements import Fault, Measurements, Values
from grbz_infer.inference.closed_form import Base, ClosedForm
from grbz_infer.inference.distribution import Distribution, HasDistribution, Mixed
from grbz_infer.inference.evidence import BIT_OF, evidence_names, evidence_table
from grbz_infer.inference.flags import FLAG_NAMES, flag_names
from grbz_infer.inference.gridded import Gridded
from grbz_infer.inference.model import Model
from grbz_infer.inference.peaks import Peak, peaks_of
from grbz_infer.inference.scoring import NUMBERS, Scored
from grbz_infer.inference.terms.afterglow import TERM as AFTERGLOW
from grbz_infer.inference.terms.term import Term
from grbz_infer.manifests import Manifest
from grbz_infer.preview import HEADERS, cells, html_table, shown, text_lines
from grbz_infer.version import __version__

OK = Fault("ok", "")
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
    "z_measured": "Spectroscopic redshift, from the input or the published lists",
    "model": "Model name",
    "status": "ok, short, merger, retracted, missing_input, invalid_input or skipped",
    "flags": "Caveats, separated by commas",
    "reason": "Why the row has no estimate",
    "p_z_gt_6": "Probability that z exceeds 6",
    "evidence": "What p(z) rests on, separated by commas",
    "z_peak": "Median of the most probable peak of p(z)",
    "p_z_lt_0p5": "Probability that z is below 0.5",
    "z_reported": "A redshift that was reported, and is not a firm spectroscopic one",
    "z_reported_kind": "photometric, tentative or host",
}
"""The result columns, in order."""
_REPORTED_KINDS = ("", *REPORTED_KINDS)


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
    p_z_gt_6: float
    z_reported: float
    z_peak: float
    p_z_lt_0p5: float
    model: str
    status: str
    flags: tuple[str, ...]
    reason: str
    evidence: tuple[str, ...]
    z_reported_kind: str
    _form: tuple[Base, float, float] | Distribution = field(repr=False, compare=False)

    @staticmethod
    def of(name: str, values: Values, model: Model, scored: Scored) -> "Result":
        """From the scoring of one burst's floats."""
        status, reason = next((fault for holds, fault in scored.faults if holds), OK)
        form = (model.bases[scored.base_index], scored.location, scored.scale)
        flags, evidence = flag_names(scored.flags), evidence_names(scored.evidence, values)
        kind = _REPORTED_KINDS[int(scored.reported_kind)]
        words = (model.name, status, flags, reason, evidence, kind)
        return Result(name, *scored.numbers, *words, form)  # type: ignore[call-arg]

    @property
    def distribution(self) -> Distribution:
        """p(z)."""
        if isinstance(self._form, Distribution):
            return self._form
        base, location, scale = self._form
        return ClosedForm([base], location, scale)

    @property
    def peaks(self) -> tuple[Peak, ...]:
        """Each peak of p(z), the most probable first. There are none without an estimate."""
        if "two_peaks" in self.flags and isinstance(self._form, Gridded):
            return peaks_of(self._form)
        return (Peak(1.0, self.z_est, self.z_lo68, self.z_hi68),) * (self.status == "ok")

    def _repr_html_(self) -> str:
        return html_table([list(HEADERS), cells(self)], self.reason)

    def to_dict(self) -> dict[str, Any]:
        """The result columns, ready for `json.dumps`."""
        record = {column: getattr(self, column) for column in DESCRIPTIONS}
        numbers = {column: json_number(record[column]) for column in NUMBERS}
        return record | numbers | {"flags": list(self.flags), "evidence": list(self.evidence)}


@dataclass(repr=False, eq=False)
class Scores:
    """The arrays behind `Results`, with an entry for each burst."""

    numbers: Floats
    """A row for each of `NUMBERS`."""
    location: NDArray[np.float32]
    scale: NDArray[np.float32]
    base_index: NDArray[np.uint8]
    model_index: NDArray[np.uint8]
    flags: NDArray[np.uint16]
    evidence: NDArray[np.uint16]
    fault_index: NDArray[np.uint16]
    photometry_kind: NDArray[np.uint8]
    """As in `Contribution`."""
    reported_kind: NDArray[np.uint8]
    """As in `Scored`."""
    grids: Gridded | None = None
    """The p(z) of the bursts with more than gamma-ray evidence, whose rows are `gridded_rows`."""
    gridded_rows: Indices = field(default_factory=lambda: np.zeros(0, np.intp))

    @staticmethod
    def empty(rows: int) -> "Scores":
        """Arrays to be filled."""
        types = (
            np.float32,
            np.float32,
            np.uint8,
            np.uint8,
            np.uint16,
            np.uint16,
            np.uint16,
            np.uint8,
            np.uint8,
        )
        arrays: list[Any] = [np.zeros(rows, dtype) for dtype in types]
        return Scores(np.empty((len(NUMBERS), rows)), *arrays)

    def take(self, rows: Indices) -> "Scores":
        """Some of the bursts, in any order."""
        arrays = {n: v[..., rows] for n, v in vars(self).items() if not n.startswith("grid")}
        taken, grid_of = Scores(**arrays), np.full(len(self.flags), -1)
        grid_of[self.gridded_rows] = np.arange(len(self.gridded_rows))
        if self.grids is not None and len(gridded := np.flatnonzero(grid_of[rows] >= 0)):
            taken.keep_grids([(gridded, self.grids.take(grid_of[rows[gridded]]))])
        return taken

    def rests_on(self, term: Term) -> bool:
        """Whether any burst's p(z) has the term in it."""
        return bool((self.evidence & sum(BIT_OF[clue.name] for clue in term.clues)).any())

    def keep_grids(self, parts: Sequence[tuple[Indices, Gridded]]) -> None:
        """Hold the gridded distributions of the given rows."""
        if parts:
            self.gridded_rows = np.concatenate([rows for rows, _ in parts])
            self.grids = Gridded.concatenate([grids for _, grids in parts])


class Origin(NamedTuple):
    """What some results were made from."""

    rows: Measurements
    """As they were read."""
    burst_of: Indices | None
    """If they were merged, the result that each went into; -1 for a message that none did."""
    settings: dict[str, Any]
    """The estimator's arguments."""


class Results(HasDistribution):
    """A row for each input row or, if merged, for each burst, in input order.

    Each result column is an array, as `results.z_est` or `results["z_est"]`. `results[3]` is one
    burst's `Result`, and so is `results["GRB 080916C"]`, by any of its names. A boolean mask, a
    slice or a list of rows gives the `Results` of those bursts.
    """

    def __init__(
        self,
        measurements: Measurements,
        scores: Scores,
        faults: Sequence[Fault],
        models: Sequence[Model],
        origin: Origin,
        afterglow: Manifest | None,
    ) -> None:
        self.measurements = measurements
        self.scores = scores
        self.origin = origin
        self.afterglow = afterglow
        """The afterglow likelihood's manifest, if any row's p(z) rests on it."""
        self.index: Any = None
        """The pandas index of the rows, if they came from a DataFrame."""
        self.seed: int = origin.settings["seed"]
        self._faults = faults
        # Not the models themselves: results must pickle, and a session does not.
        self._manifests = [model.manifest for model in models]
        self._priors = {model.name: model.prior for model in models}
        self.intakes = {model.name: model.intake for model in models}
        self._bases = [base for model in models for base in model.bases]

    def __len__(self) -> int:
        return len(self.measurements)

    def __repr__(self) -> str:
        return "\n".join([self._title, *text_lines(self._preview())])

    def _repr_html_(self) -> str:
        return html_table(self._preview(), self._title)

    @property
    def _title(self) -> str:
        return f"Results of {len(self):,} bursts, {int(self.ok.sum()):,} with an estimate"

    def _preview(self) -> list[list[str]]:
        return [
            list(HEADERS),
            *(cells(None if row is None else self[row]) for row in shown(len(self))),
        ]

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name not in DESCRIPTIONS:
            raise AttributeError(name)
        return self._column(name).array()

    @overload
    def __getitem__(self, key: int) -> Result: ...
    @overload
    def __getitem__(self, key: str) -> Any: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | NDArray[Any]) -> "Results": ...
    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return self._column(key).array() if key in DESCRIPTIONS else self[self.row_named(key)]
        if isinstance(key, slice) or np.ndim(key):
            return self.take(key)
        scores = self.scores
        fault = self._faults[scores.fault_index[key]]
        evidence, evidence_index = self._evidence
        numbers = dict(zip(NUMBERS, scores.numbers[:, key].tolist(), strict=True))
        return Result(
            name=str(self.measurements.names[key]),
            **numbers,
            model=self._manifests[scores.model_index[key]]["name"],
            status=fault.status,
            flags=flag_names(int(scores.flags[key])),
            reason=fault.reason,
            evidence=evidence[evidence_index[key]],
            z_reported_kind=_REPORTED_KINDS[scores.reported_kind[key]],
            _form=self.distribution.take(key),
        )

    def take(self, rows: Any) -> "Results":
        """The results that a mask, a slice or row numbers pick."""
        if not isinstance(rows, slice):
            rows = np.ma.filled(rows, False) if np.size(rows) else np.zeros(0, np.intp)
        rows = np.arange(len(self))[rows].reshape(-1)
        taken, (read, burst_of, settings) = copy(self), self.origin
        for cached in ("distribution", "_evidence"):
            vars(taken).pop(cached, None)
        taken.measurements, taken.scores = self.measurements.take(rows), self.scores.take(rows)
        taken.origin = Origin(taken.measurements, None, settings)
        # A burst that is picked twice must be merged anew by an analysis.
        if burst_of is not None and len(np.unique(rows)) == len(rows):
            place = np.full(len(self), -1)
            place[rows] = np.arange(len(rows))
            kept = (burst_of >= 0) & (place[burst_of] >= 0)
            taken.origin = Origin(read.take(kept), place[burst_of][kept], settings)
        taken.index = None if self.index is None else self.index[rows]
        taken.afterglow = self.afterglow if taken.scores.rests_on(AFTERGLOW) else None
        return taken

    def row_named(self, name: str) -> int:
        """A burst's row. Of several, the first that has an estimate."""
        from grbz_infer.bursts.identity import rows_named

        rows, burst_of, _ = self.origin
        names, found = rows.all_names()
        if burst_of is not None:
            names, found = names[burst_of[found] >= 0], burst_of[found][burst_of[found] >= 0]
        found = found[rows_named(names, name)]
        return int(found[self.ok[found].argmax()])

    def __iter__(self) -> Iterator[Result]:
        return (self[row] for row in range(len(self)))

    @property
    def ok(self) -> Mask:
        """Which rows have an estimate."""
        return np.equal(self.scores.fault_index, 0)

    @property
    def joined(self) -> int:
        """The number of input rows that were merged into another of the same burst."""
        burst_of = self.origin.burst_of
        return 0 if burst_of is None else int((burst_of >= 0).sum()) - len(self)

    @property
    def gamma_ray_distribution(self) -> ClosedForm:
        """p(z) of every burst from its gamma rays alone."""
        scores = self.scores
        return ClosedForm(self._bases, scores.location, scores.scale, scores.base_index)

    @cached_property
    def distribution(self) -> Distribution:
        """p(z) of every burst."""
        if self.scores.grids is None:
            return self.gamma_ray_distribution
        gridded = self.scores.gridded_rows
        part, row = np.zeros(len(self), np.intp), np.arange(len(self))
        part[gridded], row[gridded] = 1, np.arange(len(gridded))
        return Mixed([self.gamma_ray_distribution, self.scores.grids], part, row)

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
        """Which rows have one of the bits of `grbz_infer.inference.flags`."""
        return (self.scores.flags & flag).astype(bool)

    @cached_property
    def _evidence(self) -> tuple[list[tuple[str, ...]], Indices]:
        return evidence_table(self.scores.evidence, self.measurements)

    def has_evidence(self, *names: str) -> Mask:
        """Which rows have any of the names in their `evidence`."""
        evidence, index = self._evidence
        return np.array([not set(names).isdisjoint(each) for each in evidence], bool)[index]

    def has_status(self, status: str) -> Mask:
        """Which rows have the status."""
        return np.take([fault.status == status for fault in self._faults], self.scores.fault_index)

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
        tables = (
            self.afterglow and self.afterglow["tables_sha256"] + self.afterglow["fitted_sha256"]
        )
        return {
            "creator": "grbz-infer",
            "version": __version__,
            "model": ",".join(manifest["name"] for manifest in self.manifests),
            "modelsha": ",".join(manifest["graph_sha256"] for manifest in self.manifests),
            "seed": self.seed,
        } | ({"aglowsha": hashlib.sha256(tables.encode()).hexdigest()} if tables else {})

    def columns(self) -> list[Column]:
        """The result columns, in order."""
        return [self._column(name) for name in DESCRIPTIONS]

    def to_table(self) -> Any:
        """An astropy Table of the result columns, with NaN where there is no estimate."""
        return to_astropy(self.columns(), self.metadata())

    def to_pandas(self) -> Any:
        """A DataFrame of the result columns, with the index of a DataFrame that was scored."""
        import pandas

        return pandas.DataFrame({c.name: c.array() for c in self.columns()}, index=self.index)

    def _column(self, name: str) -> Column:
        scores = self.scores
        data: NDArray[Any] | Labels
        if name in NUMBERS:
            data = scores.numbers[NUMBERS.index(name)]
        elif name == "model":
            data = Labels([manifest["name"] for manifest in self._manifests], scores.model_index)
        elif name == "flags":
            data = bit_labels(scores.flags, flag_names)
        elif name == "evidence":
            evidence, index = self._evidence
            data = Labels([",".join(names) for names in evidence], index)
        elif name == "z_reported_kind":
            data = Labels(_REPORTED_KINDS, scores.reported_kind)
        elif name in ("status", "reason"):
            data = Labels([getattr(fault, name) for fault in self._faults], scores.fault_index)
        else:
            data = self.measurements.names
        return Column(name, data, "", DESCRIPTIONS[name])
