"""Bursts in, redshift distributions out."""

import operator
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from grbz_infer.arrays import Each, Indices
from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import BRIGHTNESS
from grbz_infer.bursts.known import Known
from grbz_infer.bursts.measurements import (
    Fault,
    Measurement,
    Measurements,
    Values,
    has_any,
    is_narrow_band,
    objects,
)
from grbz_infer.errors import InputError
from grbz_infer.inference.closed_form import ClosedForm
from grbz_infer.inference.distribution import Distribution
from grbz_infer.inference.gridded import Gridded
from grbz_infer.inference.missions import has_own_prior
from grbz_infer.inference.model import Model
from grbz_infer.inference.parallel import map_blocks
from grbz_infer.inference.scoring import NUMBERS, has_other_evidence, score
from grbz_infer.inference.terms.afterglow import TERM as AFTERGLOW
from grbz_infer.manifests import DEFAULT_MODEL, SWIFT_MODEL, Manifest, read_shipped
from grbz_infer.physics.elementwise import any_of
from grbz_infer.readers.fields import read_fields
from grbz_infer.results import OK, Origin, Result, Results, Scores

if TYPE_CHECKING:
    from grbz_infer.inference.afterglow.model import AfterglowModel
    from grbz_infer.inference.host import HostModel
    from grbz_infer.messages.collation import Collated
    from grbz_infer.messages.message import Message

_SAYS_NOTHING = Fault(
    "missing_input",
    "t90 or a brightness is missing, and the photometry carries no weight: "
    "it is too shallow, or not from the first three days",
)
BLOCK_ROWS = 8192  # small enough for the network's activations to stay in cache


class Estimator:
    """Gives bursts a calibrated p(z). Thread-safe and picklable.

    `model` is a shipped model's name or an exported folder. Without one, bursts that only BAT
    measured go to `swift`, and all others to `prompt`. `seed` fixes `z_draw`. `threads` is for
    tables, and never changes a result.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        if threads is not None and threads < 1:
            raise InputError(f"threads must be at least 1, not {threads}")
        self.model = Model(DEFAULT_MODEL if model is None else model)
        self.seed = operator.index(seed)
        self.threads = threads
        self._choice = model

    def __repr__(self) -> str:
        return f"Estimator({self.model.name!r})"

    def __getstate__(self) -> dict[str, Any]:
        is_shipped = self._choice in (None, self.model.name)
        model = self._choice if is_shipped else self.model.folder
        return {"model": model, "seed": self.seed, "threads": self.threads}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Estimator.__init__(self, **state)

    @property
    def manifest(self) -> Manifest:
        """The model's inputs, training sample and held-out skill."""
        return self.model.manifest

    @property
    def prior(self) -> Distribution:
        """The training redshift distribution: p(z) before anything is known of a burst."""
        return self.model.prior

    def without_lists(self) -> "Estimator":
        """A copy that takes no redshift or class from the published lists, to replay the past."""
        blind = Estimator(**self.__getstate__())
        for model in (blind.model, blind._swift):
            model.known = model.known.only_training()
        return blind

    def predict(
        self,
        name: str | bytes | None = "",
        *,
        photometry: Any = None,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        filters: Mapping[str, Any] | None = None,
        system: str | None = None,
        **fields: Any,
    ) -> Result:
        """Score one burst, given as numbers in the fields' units, Quantities or a table's cells.

        `photometry` is a table or a file of the burst's points, or a list such as
        `["r=22.1+-0.1", "g>23.5"]`; `columns`, `filters` and `system` apply to it, as in
        `predict_table`. A bad value gives a result with a `status` and a `reason`. An unknown
        field, a Quantity of the wrong kind or unreadable photometry raises `InputError`.
        """
        measurement = read_fields(name, fields)
        if photometry is not None:
            from grbz_infer.readers.catalog import add_photometry
            from grbz_infer.readers.photometry.options import PhotometryOptions

            options = PhotometryOptions(filters, system, fields.get("trigger_time"))
            measurement, notes = add_photometry(
                measurement, photometry, columns=columns, options=options
            )
            for note in notes:
                warnings.warn(note, stacklevel=2)
        return self.predict_measurement(measurement)

    def predict_alert(self, message: Any) -> Result:
        """Score a GCN Circular, a GCN JSON notice or a burst record: text, bytes or a dict.

        A message with nothing to score gives the status `skipped`, and a `reason`.
        """
        from grbz_infer.messages.collation import alone
        from grbz_infer.readers.any_message import read_message

        return self.predict_settled(alone(read_message(message)))

    def predict_settled(self, message: "Message") -> Result:
        """Score a message that is its burst's only one, and has been settled so."""
        from grbz_infer.messages.collation import as_measurement

        measurement = as_measurement(message)
        if not message.aliases:
            return self.predict_measurement(measurement)
        rows = Measurements.of([measurement])  # the burst may be known under any of its names
        rows.aliases = objects([message.aliases])
        return self._predict(rows.take(slice(None)), rows, np.zeros(1, np.intp), None)[0]

    def predict_measurement(self, measurement: Measurement) -> Result:
        """Score one burst that a reader has already turned into floats, or found a fault in."""
        name, values, fault, photometry = measurement
        model = self._swift if self._is_for_swift(values) else self.model
        if photometry or has_other_evidence(values, model.intake):
            return self.predict_measurements(Measurements.of([measurement]))[0]
        faults = [(True, fault)] if fault else []
        scored = score(model, name, values, model.known.one(name), faults, self.seed)
        return Result.of(name, values, model, scored)

    def predict_table(
        self,
        table: Any,
        *,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        merge: bool = False,
        progress: Callable[[int], object] | None = None,
        filters: Mapping[str, Any] | None = None,
        system: str | None = None,
        trigger_time: Any = None,
    ) -> Results:
        """Score a path, an astropy Table, a DataFrame, a dict of arrays, or a list of those.

        `columns` maps fields to columns that are not recognised by name, and `ignore` to any that
        are not to be read. What is left out or assumed gives a warning. With `merge`, there is one
        row for each burst, from all its measurements. `progress` is called with the number of rows
        in each finished block.

        For photometry, `filters` maps a name to a known filter, to `ignore` or to a curve, and
        `system` and `trigger_time` stand in where the tables give none.
        """
        from grbz_infer.readers.catalog import read_catalog
        from grbz_infer.readers.photometry.options import PhotometryOptions

        options = PhotometryOptions(filters, system, trigger_time)
        catalog = read_catalog(table, columns, merge=merge, options=options)
        for note in catalog.notes:
            warnings.warn(note, stacklevel=2)
        if merge:
            catalog.require_times()
        results = self.predict_measurements(catalog.measurements, merge=merge, progress=progress)
        results.index, burst_of = catalog.index, results.origin.burst_of
        if catalog.index is not None and burst_of is not None:  # a burst takes its first row's
            numbers, first_rows = np.unique(burst_of, return_index=True)
            results.index = catalog.index[first_rows[numbers >= 0]]
        return results

    def predict_measurements(
        self,
        rows: Measurements,
        *,
        merge: bool = False,
        progress: Callable[[int], object] | None = None,
    ) -> Results:
        """`predict_table`, on what a reader has already read."""
        if not merge:
            return self._predict(rows, rows, None, progress)
        from grbz_infer.messages.collation import collate

        return self.predict_collated(collate(rows), progress)

    def predict_collated(
        self, collated: "Collated", progress: Callable[[int], object] | None = None
    ) -> Results:
        """A result for each burst, of rows that have been sorted into bursts."""
        return self._predict(collated.merged(), collated.rows, collated.burst_of, progress)

    def _predict(
        self,
        bursts: Measurements,
        rows: Measurements,
        burst_of: Indices | None,
        progress: Callable[[int], object] | None,
    ) -> Results:
        origin = Origin(rows, burst_of, self.__getstate__())

        to_swift = np.broadcast_to(self._is_for_swift(bursts.values), len(bursts))
        if not to_swift.any():
            models = [self.model]
        else:
            models = [self._swift] if to_swift.all() else [self.model, self._swift]
        scores = Scores.empty(len(bursts))
        scores.model_index[:] = to_swift & (len(models) > 1)
        # A merged burst may be known under any of its names.
        known: list[Known | None] = [None] * len(models)
        if burst_of is not None and bursts is not rows:
            names, row_of = rows.all_names()
            is_used = burst_of[row_of] >= 0
            known = [m.known.of_bursts(names[is_used], burst_of[row_of[is_used]]) for m in models]

        def score_block(
            block: slice,
        ) -> tuple[list[tuple[Indices, Fault]], list[tuple[Indices, Gridded]]]:
            faults, grids, numbers = [], [], np.arange(*block.indices(len(bursts)))
            for index, (model, facts) in enumerate(zip(models, known, strict=True)):
                own = numbers[scores.model_index[block] == index] if len(models) > 1 else numbers
                if not len(own):
                    continue
                part = block if len(own) == len(numbers) else own
                first_base = sum(len(earlier.bases) for earlier in models[:index])
                found, grid = self._score_rows(model, bursts, part, facts, scores, first_base)
                faults += [(own[np.broadcast_to(mask, len(own))], fault) for mask, fault in found]
                grids += [(own[mask], gridded) for mask, gridded in grid]
            return faults, grids

        fault_codes, all_grids = {OK: 0}, []
        for block, (faults, grids) in map_blocks(
            score_block, len(bursts), BLOCK_ROWS, self.threads
        ):
            for faulty, fault in faults:
                if len(first := faulty[scores.fault_index[faulty] == 0]):
                    scores.fault_index[first] = fault_codes.setdefault(fault, len(fault_codes))
            all_grids += grids
            if progress:
                progress(len(scores.flags[block]))
        scores.keep_grids(all_grids)
        afterglow = self.afterglow.manifest if scores.rests_on(AFTERGLOW) else None
        return Results(bursts, scores, list(fault_codes), models, origin, afterglow)

    @cached_property
    def afterglow(self) -> "AfterglowModel":
        """The afterglow likelihood, loaded when it is first needed."""
        from grbz_infer.inference.afterglow.model import AfterglowModel

        return AfterglowModel()

    @cached_property
    def host(self) -> "HostModel":
        """The host galaxy's likelihood, loaded when it is first needed."""
        from grbz_infer.inference.host import HostModel

        return HostModel(**read_shipped("host")["parameters"])

    @cached_property
    def _swift(self) -> Model:
        return Model(SWIFT_MODEL)

    def _is_for_swift(self, values: Values) -> Each:
        """Only the gamma rays choose the stack. Without them, the prior is Swift's bursts'."""
        if self._choice is not None:
            return False
        if not any_of(more := has_other_evidence(values, self.model.intake)):
            return is_narrow_band(values)
        is_located = has_own_prior(values) | (has_any(values, [marks.ANNOUNCED]) ^ True)
        return is_narrow_band(values) | (more & is_located & (has_any(values, BRIGHTNESS) ^ True))

    def _score_rows(
        self,
        model: Model,
        table: Measurements,
        rows: slice | Indices,
        known: Known | None,
        scores: Scores,
        first_base: int,
    ) -> tuple[list[tuple[Each, Fault]], list[tuple[Each, Gridded]]]:
        """Fill some rows of `scores`. Returns their faults, and any gridded distributions."""
        bursts = table.take(rows).with_fit(model.intake.fit)
        known = (
            model.known.many(bursts.names) if known is None else Known(*(k[rows] for k in known))
        )
        with np.errstate(all="ignore"):  # invalid rows may hold anything
            scored = score(model, bursts.names, bursts.values, known, bursts.faults, self.seed)
        for index, values in enumerate(scored.numbers):
            scores.numbers[index, rows] = values
        scores.location[rows], scores.scale[rows] = scored.location, scored.scale
        scores.base_index[rows] = scored.base_index + first_base
        scores.flags[rows], scores.evidence[rows] = scored.flags, scored.evidence
        scores.reported_kind[rows] = scored.reported_kind
        more = has_other_evidence(bursts.values, model.intake)
        if not any_of(more) or not any_of(more := more & ~np.isnan(scored.location)):
            return scored.faults, []

        from grbz_infer.inference.product import Product

        stack = ClosedForm(model.bases, scored.location, scored.scale, scored.base_index).take(more)
        product = Product(stack, bursts.take(more), model.intake, self)
        own = (np.arange(*rows.indices(len(table))) if isinstance(rows, slice) else rows)[more]
        scores.evidence[own] |= product.evidence
        faults = list(scored.faults)
        for reason in dict.fromkeys(product.refused.values()):
            refused = [row for row, each in product.refused.items() if each == reason]
            scores.evidence[own[refused]] = 0
            is_refused = np.isin(np.arange(len(more)), np.flatnonzero(more)[refused])
            faults.append((is_refused, Fault("invalid_input", reason)))
        has_evidence = scores.evidence[own] > 0
        scores.flags[own] = (scores.flags[own] | product.flags) * has_evidence
        scores.photometry_kind[own] = product.kind
        scores.location[own[~has_evidence]] = np.nan
        for name, values in product.summary(scored.quantile[more]).items():
            scores.numbers[NUMBERS.index(name), own] = np.where(has_evidence, values, np.nan)
        is_empty = more & (scores.evidence[rows] == 0)
        grids = [(more & ~is_empty, product.distribution.take(has_evidence))]
        return [*faults, (is_empty, _SAYS_NOTHING)], grids
