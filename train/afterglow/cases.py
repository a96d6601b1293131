"""The sets of photometry that are fitted and scored: several views of each burst."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grbz_infer.bursts.filters import filter_name, system_of
from grbz_infer.bursts.names import gcn_key
from grbz_infer.bursts.photometry import LATEST, Photometry
from grbz_infer.inference.afterglow.epoch import Epoch, reduce
from grbz_infer.inference.afterglow.points import find_reddening
from grbz_infer.inference.afterglow.templates import Templates
from grbz_infer.times import DAY, HOUR
from train.afterglow.gamma_rays import Population
from train.afterglow.grblc import LightCurve, read_grblc
from train.data.sources import SOURCES, DataFiles, find

FIRST_HOUR, FIRST_DAY, ONE_TELESCOPE = "first hour", "first day", "one telescope"
ONE_EPOCH, SWIFT_TABLE, PYGRBZ = "one epoch", "Swift table", "pyGRBz's spectra"
WINDOWS = {
    FIRST_HOUR: (0, HOUR),
    "1-6 hours": (HOUR, 6 * HOUR),
    "6-24 hours": (6 * HOUR, DAY),
    "1-3 days": (DAY, LATEST),
    FIRST_DAY: (0, DAY),
}
FITTED_VIEWS = (FIRST_HOUR, FIRST_DAY, ONE_TELESCOPE, ONE_EPOCH, SWIFT_TABLE)

_AT_ONCE = 0.03  # decades in time


class Case(NamedTuple):
    """Some of one burst's photometry."""

    view: str
    burst: int
    """Its index in the `Population`."""
    epoch: Epoch | None
    """None if it has no usable point."""


def read_pygrbz(path: Path) -> dict[str, Photometry]:
    """pyGRBz's sample spectra. It fitted them without a Galactic correction, and so do we."""
    points: dict[str, list[Photometry]] = {}
    for row in csv.DictReader(path.read_text().splitlines()):
        name = filter_name(row["filter"])
        point = Photometry.of_mags(
            name,
            float(row["mag"] or row["mag_limit"]),
            float(row["mag_err"] or "nan"),
            is_limit=not row["mag"],
            system=system_of(name, row["system"]),
            ebv=0,
        )
        points.setdefault(gcn_key(row["name"]), []).append(point)
    return {key: Photometry.concatenate(parts) for key, parts in points.items()}


def _fullest_epoch(points: Photometry) -> Photometry:
    """The first moment with the most filters, without its time, as a user types one in."""
    points = points.take(np.argsort(points.time, kind="stable"))
    log_time = np.log10(points.time)
    ends = np.searchsorted(log_time, log_time + _AT_ONCE)
    spans = (slice(start, end) for start, end in enumerate(ends))
    epoch = points.take(max(spans, key=lambda span: len(set(points.passband[span]))))
    epoch = epoch.take(np.unique(epoch.passband, return_index=True)[1])
    return epoch.replace(time=np.nan)


def _views(curve: LightCurve) -> Iterator[tuple[str, Photometry]]:
    points, telescope = curve
    for view, (start, end) in WINDOWS.items():
        yield view, points.take((points.time > start) & (points.time <= end))
    # What one observer has: the first day from the ground-based telescope with the most filters.
    on_ground = (points.time > 0) & (points.time <= DAY) & ~np.strings.endswith(telescope, "UVOT")
    own = (points.take(on_ground & (telescope == each)) for each in np.unique(telescope))
    best = max(own, key=lambda each: (len(set(each.passband)), len(each)))
    yield ONE_TELESCOPE, best
    if len(best):
        yield ONE_EPOCH, _fullest_epoch(best)


def read_cases(
    files: DataFiles, population: Population, templates: Templates, *, mend: bool = True
) -> list[Case]:
    """grbLC and pyGRBz for the bursts that have a redshift, and all of the Swift table."""
    labelled = {
        key: burst
        for burst, keys in enumerate(population.keys)
        for key in keys
        if population.z[burst] > 0
    }
    found = [
        (view, labelled[key], points)
        for key, curve in read_grblc(files["grblc"], mend=mend).items()
        if key in labelled
        for view, points in _views(curve)
        if len(points)
    ]
    # These only test the model, and have to be put into one table by hand.
    has_spectra = find(SOURCES["pygrbz_seds"], files.folder)
    spectra = read_pygrbz(files["pygrbz_seds"]) if has_spectra else {}
    found += [(PYGRBZ, labelled[key], spectra[key]) for key in spectra if key in labelled]
    found += [(SWIFT_TABLE, burst, points) for burst, points in population.uvot.items()]
    reddenings = [find_reddening(templates.tables, np.nan, *at) for at in population.position]
    return [
        Case(view, burst, reduce(points, reddenings[burst], templates))
        for view, burst, points in found
    ]
