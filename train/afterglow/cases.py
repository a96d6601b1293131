"""The sets of photometry that are fitted and scored: several views of each burst."""

import csv
from collections.abc import Iterator, Sequence
from math import nan
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grbz_infer.bursts.filters import band_of, passband_of, system_of
from grbz_infer.bursts.names import gcn_key
from grbz_infer.bursts.photometry import OWN, Photometry
from grbz_infer.inference.afterglow.light_curve import Bands, reduce
from grbz_infer.inference.afterglow.points import find_reddening
from grbz_infer.inference.afterglow.templates import Templates
from grbz_infer.times import DAY, HOUR
from train.afterglow.circulars import Reported, Sent, fullest_circular, merged, read_messages
from train.afterglow.gamma_rays import Population
from train.afterglow.grblc import read_grblc
from train.data.sources import SOURCES, DataFiles, find

THREE_HOURS, TWO_DAYS = "circulars of the first 3 hours", "circulars of the first 48 hours"
FIRST_HOUR, FIRST_DAY = "grbLC's first hour", "grbLC's first day"
ONE_CIRCULAR = "one team's circular, as one's own"
ONE_TELESCOPE, ONE_EPOCH = "one telescope of grbLC, as one's own", "one epoch of it, untimed"
SWIFT_TABLE, PYGRBZ = "the Swift table", "pyGRBz's spectra"
FITTED_VIEWS = (THREE_HOURS, TWO_DAYS, FIRST_DAY, ONE_CIRCULAR, ONE_EPOCH, SWIFT_TABLE)
VIEWS = (
    *FITTED_VIEWS[:2],
    FIRST_HOUR,
    *FITTED_VIEWS[2:4],
    ONE_TELESCOPE,
    *FITTED_VIEWS[4:],
    PYGRBZ,
)

NO_COLUMN = (nan, nan)

_AT_ONCE = 0.03  # decades in time


class Case(NamedTuple):
    """Some of one burst's photometry."""

    view: str
    burst: int
    """Its index in the `Population`."""
    choices: Sequence[Bands]
    """As `reduce` gives them; empty if it has no usable point."""
    column: tuple[float, float] = NO_COLUMN
    """The X-ray excess and its error."""


def read_pygrbz(path: Path) -> dict[str, Photometry]:
    """pyGRBz's sample spectra. It fitted them without a Galactic correction, and so do we."""
    points: dict[str, list[Photometry]] = {}
    for row in csv.DictReader(path.read_text().splitlines()):
        name = passband_of(row["filter"], row["telescope"])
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
    log_time, passbands = np.log10(points.time), points.passband.tolist()
    ends = np.searchsorted(log_time, log_time + _AT_ONCE)
    spans = (slice(start, end) for start, end in enumerate(ends))
    epoch = points.take(max(spans, key=lambda span: len(set(passbands[span]))))
    epoch = epoch.take(np.unique(epoch.passband, return_index=True)[1])
    return epoch.replace(time=np.nan)


def _of_grblc(points: Photometry) -> Iterator[tuple[str, Reported]]:
    day = points.take((points.time > 0) & (points.time <= DAY))
    yield FIRST_HOUR, Reported(day.take(day.time <= HOUR))
    yield FIRST_DAY, Reported(day)
    # What one observer has: the first day from the ground-based telescope with the most filters.
    ground = sorted(each for each in set(day.telescope) if not each.endswith("UVOT"))
    if own := [day.take(day.telescope == each).replace(source=OWN) for each in ground]:
        best = max(own, key=lambda each: (len(set(map(band_of, each.passband))), len(each)))
        yield ONE_TELESCOPE, Reported(best)
        yield ONE_EPOCH, Reported(_fullest_epoch(best))


def _of_circulars(sent: Sequence[Sent]) -> Iterator[tuple[str, Reported]]:
    for view, hours in ((THREE_HOURS, 3), (TWO_DAYS, 48)):
        if reported := merged([each.message for each in sent if each.delay <= hours * HOUR]):
            yield view, reported
    if best := fullest_circular([each.message for each in sent]):
        yield ONE_CIRCULAR, Reported(best.points.replace(source=OWN), best.values)


def read_views(files: DataFiles, population: Population) -> list[tuple[str, int, Reported]]:
    """Each view of each burst that has a redshift, and all of the Swift table."""
    labels = population.dataset.sample.labels
    known = {burst: labels[burst] for burst in np.flatnonzero(population.z > 0).tolist()}
    labelled = {key: burst for burst, label in known.items() for key in label.keys}
    found = [
        (view, burst, reported)
        for burst, sent in read_messages(files, known).items()
        for view, reported in _of_circulars(sent)
    ]
    found += [
        (view, labelled[key], reported)
        for key, points in read_grblc(files["grblc"]).items()
        if key in labelled
        for view, reported in _of_grblc(points)
        if len(reported.points)
    ]
    # These only test the model, and have to be put into one table by hand.
    has_spectra = find(SOURCES["pygrbz_seds"], files.folder)
    spectra = read_pygrbz(files["pygrbz_seds"]) if has_spectra else {}
    found += [(PYGRBZ, labelled[k], Reported(spectra[k])) for k in spectra if k in labelled]
    return found + [(SWIFT_TABLE, b, Reported(points)) for b, points in population.uvot.items()]


def as_case(
    view: str, burst: int, reported: Reported, population: Population, templates: Templates
) -> Case:
    """With all that is done to photometry before any fitted number enters."""
    ebv, excess, error = (
        reported.values.get(n, nan) for n in ("ebv", "nh_excess", "nh_excess_err")
    )
    reddening = find_reddening(templates.tables, ebv, *population.position[burst])
    return Case(view, burst, reduce(reported.points, reddening, templates), (excess, error))


def read_cases(files: DataFiles, population: Population, templates: Templates) -> list[Case]:
    """Every view, ready for the likelihood."""
    return [as_case(*each, population, templates) for each in read_views(files, population)]
