"""The long bursts of result files, each once, and draws of their redshifts."""

import os
from collections import Counter
from collections.abc import Mapping

import numpy as np

from grbz_infer.analysis.imputation import draw_under
from grbz_infer.arrays import Floats, Indices, Mask
from grbz_infer.bursts.identity import identify
from grbz_infer.bursts.known import KnownBursts
from grbz_infer.bursts.marks import PHOTOMETRIC, REPORTED_KINDS
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.inference.distribution import Mixed
from grbz_infer.inference.model import Model
from grbz_infer.inference.quantiles import Quantiles
from grbz_infer.manifests import DEFAULT_MODEL, shipped_names
from grbz_infer.readers.result_files import Stored


class StoredBursts:
    """`rows` has the row that speaks for each long burst, in an order that the bursts decide."""

    def __init__(self, stored: Stored) -> None:
        self._stored = stored
        burst = identify(Measurements(stored.names, {"trigger_time": stored.trigger_time}))
        # Rows cannot be merged without their inputs. The best informed one speaks for a burst, and
        # of several the last, as in a stream.
        is_ok, kinds = stored.status == "ok", np.strings.count(stored.evidence, ",")
        has_grid = np.isin(np.arange(len(burst)), stored.gridded_rows)
        order = np.lexsort((has_grid, kinds, is_ok, stored.status == "retracted", burst))
        best = order[np.diff(burst[order], append=-1) != 0]

        def of_bursts(values: Floats) -> Floats:
            """Each burst's latest."""
            found, (rows,) = np.full(len(best), np.nan), np.nonzero(values > 0)
            found[burst[rows]] = values[rows]
            return found

        is_photometric = stored.z_reported_kind == REPORTED_KINDS[PHOTOMETRIC]
        measured = of_bursts(stored.z_measured)
        photometric = of_bursts(np.where(is_photometric, stored.z_reported, np.nan))
        adopted = np.where(measured > 0, measured, photometric)
        is_short = is_ok[best] & KnownBursts(()).of_bursts(stored.names, burst).is_classed_short
        long = np.flatnonzero(is_ok[best] & ~is_short)
        long = long[np.lexsort((adopted[long], *stored.points_z[best[long]].T))]

        self.total, self.joined = len(best), len(burst) - len(best)
        self.left_out = dict(Counter(stored.status[best[~is_ok[best]]].tolist()))
        self.left_out |= {"classed as short": int(is_short.sum())} if is_short.any() else {}
        self.rows: Indices = best[long]
        self.z_adopted: Floats = adopted[long]
        """As `adopted_redshifts`."""
        self.is_photometric: Mask = (photometric > 0)[long] & np.isnan(measured[long])

    def models(self, own: str | os.PathLike[str] | None) -> dict[str, Model]:
        """By each name in the files: the user's own model, a shipped one, or else the default."""
        given = Model(DEFAULT_MODEL if own is None else own)
        return {
            name: Model(name) if name != given.name and name in shipped_names() else given
            for name in np.unique(self._stored.model[self.rows]).tolist()
        }

    def draw(
        self, rows: Indices, models: Mapping[str, Model], count: int, rng: np.random.Generator
    ) -> Floats:
        """(count, rows) redshifts, with the models' uncertainty."""
        stored, grid_of = self._stored, np.full(len(self._stored.names), -1)
        grid_of[stored.gridded_rows] = np.arange(len(stored.gridded_rows))
        redshifts, seed = rng.random((count, len(rows))), int(rng.integers(1 << 63))
        for name, model in models.items():
            if not len(places := np.flatnonzero(stored.model[rows] == name)):
                continue
            own, has_grid = rows[places], grid_of[rows[places]] >= 0
            rebuilt = Quantiles.through(
                model.bases[0], stored.points_z[own], stored.points_below[own]
            )
            row = np.where(has_grid, grid_of[own], np.arange(len(own)))
            distribution = Mixed([rebuilt, stored.grids], has_grid.astype(np.intp), row)
            redshifts[:, places] = draw_under(
                model.manifest, model.prior, distribution, None, redshifts[:, places], seed
            )
        return redshifts
