"""HEASARC's BATSE catalogues, `batsegrb` and `batse4b`."""

from collections.abc import Sequence

import numpy as np

from grbz_infer.bursts import marks
from grbz_infer.bursts.instruments import CODE_OF
from grbz_infer.readers.publishers.publisher import OWN, Publisher, Read, by_key, say
from grbz_infer.readers.tables.headers import parse_header
from grbz_infer.readers.tables.meaning import describe
from grbz_infer.readers.tables.reading import FIT, Reading
from grbz_infer.readers.tables.table import RawTable

UNTESTED = (
    "no redshift has tested the estimates for BATSE's bursts: the models learnt from other "
    "instruments, and their intervals may not hold"
)
# Channels 2 and 3 together span the band of the peak flux. The 4th has no upper edge.
_CHANNELS, _BAND = ("fluence2", "fluence3"), (50.0, 300.0)
_MEANINGS = {
    "flux1024": "peak_photon_flux (50-300 keV)",
    **{f"flux{window}": f"{OWN} (50-300 keV)" for window in (64, 256)},
    "fluence1": f"{OWN} (20-50 keV)",
    "fluence4": f"{OWN} (300-2000 keV)",
    **{channel + suffix: FIT for channel in _CHANNELS for suffix in ("", "error")},
    "triggernum": OWN,
}


def _catalogue_of(table: RawTable) -> str | None:
    column = by_key(table)
    has_fluxes = not column.keys().isdisjoint(("flux64", "flux256", "flux1024"))
    names = column["name"].fetch()[:20] if has_fluxes and "name" in column else ()
    is_own = (has_fluxes and "triggernum" in column) or any("4B " in str(name) for name in names)
    return "BATSE" if is_own or {"fluence1", *_CHANNELS, "fluence4"} <= column.keys() else None


def _read(tables: Sequence[RawTable], read: Read) -> Reading:
    reading, column = read(say(tables[0], _MEANINGS)), by_key(tables[0])
    if "fluence" not in reading.values and set(_CHANNELS) <= column.keys():
        parts = [reading.numbers(describe(column[k], "fluence"), is_fit=True) for k in _CHANNELS]
        reading.offer("fluence", parts[0] + parts[1])
        reading.bands["fluence"] = _BAND
        if all(key + "error" in column for key in _CHANNELS):
            errors = (describe(column[key + "error"], "fluence_err") for key in _CHANNELS)
            reading.offer("fluence_err", np.hypot(*map(reading.numbers, errors)))
    for field in reading.values.keys() & {"fluence", "peak_photon_flux"}:
        reading.values[field][reading.values[field] <= 0] = np.nan  # not measured
    reading.values[marks.INSTRUMENT] = np.full(tables[0].rows, CODE_OF["batse"])
    reading.notes.append(UNTESTED)
    return reading


PUBLISHER = Publisher(lambda header: parse_header(header).key in _MEANINGS, _catalogue_of, _read)
