"""HEASARC's Swift burst catalogue, `swiftgrb`."""

from collections.abc import Sequence

import numpy as np

from grbz_infer.bursts.fields import BRIGHTNESS
from grbz_infer.readers.publishers.publisher import OWN, Publisher, Read, by_key, say
from grbz_infer.readers.publishers.swift import credit_bat
from grbz_infer.readers.tables.headers import parse_header
from grbz_infer.readers.tables.reading import Reading
from grbz_infer.readers.tables.table import RawTable

_MEANINGS = {
    "duration": OWN,  # days of observing
    "starttime": OWN,
    "stoptime": OWN,
    "batt90": "t90",
    "batfluence": "BAT fluence",
    "batfluenceerr": "fluence error (90%)",
    "batpeakfluxp": "BAT peak_photon_flux",
    "batpeakfluxperr": "peak_photon_flux error (90%)",
    "batplsl": "photon_index",
    "batplslerr": "photon_index error (90%)",
}
_ITS_OWN = frozenset({"starttime", "stoptime", "batpeakfluxp", "batplsl"})


def _catalogue_of(table: RawTable) -> str | None:
    keys = by_key(table).keys()
    is_spelt_so = any(column.header.lower() == "bat_t90" for column in table.columns)
    has_own = "batt90" in keys and not _ITS_OWN.isdisjoint(keys)
    return "swiftgrb" if has_own or (is_spelt_so and "duration" in keys) else None


def _read(tables: Sequence[RawTable], read: Read) -> Reading:
    reading = credit_bat(read(say(tables[0], _MEANINGS)))
    for field in (field for field in BRIGHTNESS if field in reading.meanings):
        if reading.meanings[field].column.published:
            _drop_limits(reading, field)
    return reading


def _drop_limits(reading: Reading, field: str) -> None:
    """A brightness without an error may be an upper limit, which no model can take."""
    values, header = reading.values, reading.meanings[field].column.header
    if f"{field}_err" not in values:
        reading.notes.append(
            f"{header!r} may hold upper limits, which only a missing error marks; export its "
            "error column too"
        )
    elif (is_limit := (values[field] > 0) & ~(values[f"{field}_err"] > 0)).any():
        values[field] = np.where(is_limit, np.nan, values[field])
        reading.notes.append(
            f"{is_limit.sum():,} values of {header!r} have no error, so may be upper limits, and "
            f"were left out. To keep them, add --column ignore={reading.used[f'{field}_err'][0]}"
        )


PUBLISHER = Publisher(lambda header: parse_header(header).key in _MEANINGS, _catalogue_of, _read)
