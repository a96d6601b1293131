"""GRBweb's summary table (P. Coppin), which gathers figures from several catalogues."""

from collections.abc import Sequence

import numpy as np

from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import BAT_BAND, DEFAULT_BAND
from grbz_infer.bursts.instruments import CODE_OF
from grbz_infer.bursts.known import KnownBursts
from grbz_infer.physics.elementwise import given
from grbz_infer.readers.publishers.publisher import OWN, Publisher, Read, by_key, say
from grbz_infer.readers.tables.headers import parse_header
from grbz_infer.readers.tables.reading import Reading
from grbz_infer.readers.tables.table import RawTable

_MEANINGS = {"mjd": "trigger_time"} | dict.fromkeys(("grbnamefermi", "gbmlocated", "t90start"), OWN)
_SWIFTS_FIRST_BURST = 53_356  # MJD


def _catalogue_of(table: RawTable) -> str | None:
    return "GRBweb" if {"grbname", "grbnamefermi"} <= by_key(table).keys() else None


def _demote_redshifts(reading: Reading) -> None:
    """They have no quality flags, and some are wrong, so they only fill the lists' gaps."""
    listed = KnownBursts(()).many(reading.bursts.names)
    is_listed = given(listed.redshift) | given(listed.z_reported)
    z = np.where(is_listed, np.nan, reading.values.pop("redshift"))
    reading.offer("z_reported", z, *reading.used.pop("redshift"))
    reading.offer(marks.Z_REPORTED_KIND, float(marks.TENTATIVE))


def _read(tables: Sequence[RawTable], read: Read) -> Reading:
    reading, column = read(say(tables[0], _MEANINGS)), by_key(tables[0])
    is_gbms = np.array([name.startswith("GRB") for name in column["grbnamefermi"].texts()])
    is_guess = given(reading.bursts.column("fluence")) & ~is_gbms
    is_recent = reading.bursts.column("trigger_time") >= _SWIFTS_FIRST_BURST
    if "redshift" in reading.values and not reading.meanings["redshift"].column.chosen:
        _demote_redshifts(reading)
    reading.offer(marks.INSTRUMENT, np.where(is_gbms, CODE_OF["gbm"], CODE_OF["gamma"]))
    if is_guess.any() and "emin" not in reading.values and not reading.meanings["fluence"].band:
        for edge, bats, usual in zip(("emin", "emax"), BAT_BAND, DEFAULT_BAND, strict=True):
            reading.offer(edge, np.where(is_guess & is_recent, bats, usual))
        reading.offer(marks.CONVERTED, is_guess.astype(float))
        reading.notes.append(
            f"GRBweb gives no band for a fluence without a Fermi name ({is_guess.sum():,} rows, "
            "flagged converted). It was taken as BAT's 15-150 keV since Swift's launch, and as "
            "10-1000 keV before; no redshift has tested the estimates for those older bursts"
        )
    return reading


PUBLISHER = Publisher(lambda header: parse_header(header).key in _MEANINGS, _catalogue_of, _read)
