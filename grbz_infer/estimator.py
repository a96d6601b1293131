"""Bursts in, redshift distributions out."""

import operator
import os
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from grbz_infer.afterglow import has_swift_fields
from grbz_infer.bursts import Bursts, Fault
from grbz_infer.distribution import Distribution
from grbz_infer.elementwise import Indices
from grbz_infer.errors import InputError
from grbz_infer.fields import FIELDS
from grbz_infer.manifests import DEFAULT_MODEL, SWIFT_MODEL, Manifest
from grbz_infer.model import Model
from grbz_infer.parallel import map_blocks
from grbz_infer.results import OK, Result, Results, Scores
from grbz_infer.scoring import score_block, score_one

_BLOCK_ROWS = 8192  # small enough for the network's activations to stay in cache


class Estimator:
    """Gives bursts a calibrated p(z). Thread-safe and picklable.

    `model` is a shipped model's name or an exported folder. Without one, bursts that come with
    Swift's fields go to `swift`, and all others to `prompt`. `seed` fixes `z_draw`. `threads` is
    for tables, and never changes a result.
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

    def predict(self, name: str = "", **fields: Any) -> Result:
        """Score one burst, given as floats in the fields' units or as Quantities.

        A bad value gives a result with a `status` and a `reason`. An unknown field, or a Quantity
        of the wrong kind, raises `InputError`.
        """
        fault = None
        for field, value in fields.items():
            if type(value) is not float or field not in FIELDS:
                from grbz_infer.keywords import read_keyword

                fields[field], found = read_keyword(field, value)
                fault = fault or found
        return self.predict_values("" if name is None else str(name), fields, fault)

    def predict_alert(self, message: Any) -> Result:
        """Score a GCN Circular, a GCN JSON notice or a burst record: text, bytes or a dict.

        A message with nothing to score gives the status `skipped`, and a `reason`.
        """
        from grbz_infer.alerts.messages import read_alert

        alert = read_alert(message)
        return self.predict_values(alert.name, alert.values, alert.fault)

    def predict_values(
        self, name: str, values: Mapping[str, float], fault: Fault | None = None
    ) -> Result:
        """Score one burst that a reader has already turned into floats, or found a fault in."""
        is_swift = self._choice is None and has_swift_fields(values)
        return score_one(self._swift if is_swift else self.model, name, values, self.seed, fault)

    def predict_table(
        self,
        table: Any,
        *,
        columns: Mapping[str, str] | None = None,
        progress: Callable[[int], object] | None = None,
    ) -> Results:
        """Score a path, a list of paths, an astropy Table, a DataFrame or a dict of arrays.

        `columns` maps fields to columns that are not recognised by name. `progress` is called with
        the number of rows in each finished block.
        """
        if isinstance(table, Bursts):
            return self._score(table, progress)
        from grbz_infer.catalogs import read_catalog

        return self._score(read_catalog(table, columns).bursts, progress)

    @cached_property
    def _swift(self) -> Model:
        return Model(SWIFT_MODEL)

    def _score(self, bursts: Bursts, progress: Callable[[int], object] | None) -> Results:
        to_swift = np.broadcast_to(
            self._choice is None and has_swift_fields(bursts.values), len(bursts)
        )
        if not to_swift.any():
            models = [self.model]
        else:
            models = [self._swift] if to_swift.all() else [self.model, self._swift]
        scores = Scores.empty(len(bursts))
        scores.model_index[:] = to_swift & (len(models) > 1)

        def score(block: slice) -> list[tuple[Indices, Fault]]:
            faults, numbers = [], np.arange(*block.indices(len(bursts)))
            for index, model in enumerate(models):
                own = numbers[scores.model_index[block] == index]
                rows = block if len(own) == len(numbers) else own
                part, found = score_block(model, bursts.take(rows), self.seed)
                part.model_index[:] = index
                part.base_index += sum(len(earlier.bases) for earlier in models[:index])
                for name, values in vars(part).items():
                    getattr(scores, name)[..., rows] = values
                faults += [(own[mask], fault) for mask, fault in found]
            return faults

        fault_codes = {OK: 0}
        for block, faults in map_blocks(score, len(bursts), _BLOCK_ROWS, self.threads):
            for rows, fault in faults:
                if len(first := rows[scores.fault_index[rows] == 0]):
                    scores.fault_index[first] = fault_codes.setdefault(fault, len(fault_codes))
            if progress:
                progress(len(scores.flags[block]))
        return Results(bursts, scores, list(fault_codes), models, self.seed)
