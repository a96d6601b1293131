"""HEASARC's Swift burst catalogue, `swiftgrb`."""

from collections.abc import Sequence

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
    return credit_bat(read(say(tables[0], _MEANINGS)))


PUBLISHER = Publisher(lambda header: parse_header(header).key in _MEANINGS, _catalogue_of, _read)
