"""The catalogues that give training its rows, read by the shipped readers."""

from collections.abc import Callable
from functools import partial

from grbz_infer.bursts.measurements import Measurements
from grbz_infer.bursts.names import gcn_key
from grbz_infer.readers.catalog import read_catalog
from train.data.sightings import Sighting, bat_sightings, sightings_of
from train.data.sources import DataFiles

GBM, KONUS_I, KONUS_II, SWIFT = "GBM", "Konus-Wind I", "Konus-Wind II", "Swift"

Rows = tuple[Measurements, list[Sighting]]


def _read(names: tuple[str, ...], files: DataFiles) -> Rows:
    rows = read_catalog([files[name] for name in names]).measurements
    return rows, sightings_of(rows)


def _swift(files: DataFiles) -> Rows:
    """The table's own times are typed by hand; BAT's catalogue has most of its bursts' exactly."""
    rows = read_catalog(files["swift_all"]).measurements
    exact = {gcn_key(sighting.name): sighting for sighting in bat_sightings(files["bat_bursts"])}
    return rows, [exact.get(gcn_key(name), Sighting(name)) for name in rows.names.tolist()]


CATALOGUES: dict[str, Callable[[DataFiles], Rows]] = {
    GBM: partial(_read, ("gbm",)),
    KONUS_I: partial(_read, ("konus1_bursts", "konus1_spectra")),
    KONUS_II: partial(_read, ("konus2_bursts", "konus2_spectra", "konus2_fluxes")),
    SWIFT: _swift,
}
