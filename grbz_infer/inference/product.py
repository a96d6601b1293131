"""The stack's p(z), or the prior, times each term of evidence."""

from collections.abc import Iterator
from dataclasses import replace
from math import nan

import numpy as np

from grbz_infer.arrays import Floats, Indices
from grbz_infer.bursts.measurements import Measurements, has_any
from grbz_infer.inference.distribution import Distribution, Mixed
from grbz_infer.inference.evidence import BIT_OF
from grbz_infer.inference.features import Intake
from grbz_infer.inference.flags import TWO_PEAKS
from grbz_infer.inference.gridded import CELLS, EDGES, Gridded, tabulate
from grbz_infer.inference.model import QUANTILES, REIONISATION_Z, SUPERNOVA_Z, THRESHOLDS
from grbz_infer.inference.peaks import several_peaks
from grbz_infer.inference.terms import TERMS
from grbz_infer.inference.terms.limits import LIMIT
from grbz_infer.inference.terms.term import Case, Contribution, Likelihoods, Term


class Product:
    """Some bursts' p(z) from all their evidence, and what the terms add to their results."""

    def __init__(
        self, stack: Distribution, bursts: Measurements, intake: Intake, likelihoods: Likelihoods
    ) -> None:
        count = len(bursts)
        self.flags, self.evidence = np.zeros((2, count), np.uint16)
        self.kind = np.zeros(count, np.uint8)
        """As in `Contribution`, and so is `refused`."""
        self.refused: dict[int, str] = {}
        self.cases: dict[Term, Case] = {}
        """What each term was given, if any burst has its fields."""
        self._stack, self._is_gridded = stack, np.zeros(count, bool)
        self._masses = np.empty((count, CELLS), np.float32)
        self._low, self._high = np.zeros(count), np.full(count, EDGES[-1])

        if intake.takes_uvot:
            bursts = replace(bursts, values=dict(intake.left_to_terms(bursts.values)))
        for term, rows in _terms_of(bursts):
            own = bursts if len(rows) == count else bursts.take(rows)
            self.cases[term] = case = Case(own, self._so_far(rows), likelihoods)
            self._take_in(term.weigh(case), rows)
        if len(rows := np.flatnonzero(~self._is_gridded)):
            self._take_in(Contribution(tabulate(stack.take(rows), nan, nan)[0], {}), rows)
        self.distribution = Gridded(self._masses, self._low, self._high)
        rows = np.flatnonzero(self.evidence & ~np.uint16(BIT_OF[LIMIT.name]))  # a cut makes no peak
        found = several_peaks(self.distribution.take(rows))
        self._peaks = {int(rows[row]): peaks for row, peaks in found.items()}
        self.flags[list(self._peaks)] |= TWO_PEAKS

    def _so_far(self, rows: Indices) -> Distribution:
        """The stack's closed form lasts until a term needs a grid, so that limits cut it finely."""
        if not (is_gridded := self._is_gridded[rows]).any():
            return self._stack.take(rows)
        gridded = Gridded(self._masses[rows], self._low[rows], self._high[rows])
        if is_gridded.all():
            return gridded
        parts = [self._stack.take(rows), gridded]
        return Mixed(parts, is_gridded.astype(np.intp), np.arange(len(rows)))

    def _take_in(self, added: Contribution, rows: Indices) -> None:
        self._masses[rows], self._is_gridded[rows] = added.after.masses, True
        self._low[rows], self._high[rows] = added.after.low, added.after.high
        self.flags[rows] |= np.asarray(added.flags, np.uint16)
        self.kind[rows] |= np.asarray(added.kind, np.uint8)
        for name, is_used in added.used.items():
            self.evidence[rows] |= np.asarray(BIT_OF[name] * is_used, np.uint16)
        self.refused |= {int(rows[row]): reason for row, reason in added.refused.items()}

    def summary(self, quantile: Floats) -> dict[str, Floats]:
        """The result columns that follow from p(z), with `z_draw` at the given quantile."""
        levels = np.column_stack([np.tile(list(QUANTILES.values()), (len(quantile), 1)), quantile])
        thresholds = THRESHOLDS | {"p_z_gt_6": REIONISATION_Z}
        *tails, beyond_near = self.distribution.sf([*thresholds.values(), SUPERNOVA_Z]).T
        figures = (*self.distribution.ppf(levels).T, *tails)
        columns = dict(zip((*QUANTILES, "z_draw", *thresholds), figures, strict=True))
        z_peak = columns["z_est"].copy()
        z_peak[list(self._peaks)] = [peaks[0].z for peaks in self._peaks.values()]
        return columns | {"z_peak": z_peak, "p_z_lt_0p5": 1 - beyond_near}


def _terms_of(bursts: Measurements) -> Iterator[tuple[Term, Indices]]:
    for term in TERMS:
        if len(rows := np.flatnonzero(has_any(bursts.values, term.fields))):
            yield term, rows
