"""Marks: what is noted of a measurement beside its fields. Users neither give nor see them.

Each is a column of numbers like a field's, so that one rule serves one burst and a million. A mark
that says yes or no is 1 or missing. `Measurements` refuses a column that is declared nowhere.
"""

from grbz_infer.bursts.fields import BRIGHTNESS, FIELDS, ISOTROPIC

INSTRUMENT = "instrument"
"""The place in `INSTRUMENTS` of the one that measured the row."""
LOCATOR = "locator"
"""For a merged burst, the same for the first of `LOCATED_BY` that saw it."""
CATALOGUE = "catalogue"
"""A number for the table that the row is from. One table does not list a burst twice."""
RANK = "rank"
"""A message's place among its burst's, the oldest first. A table's row has none."""
POINTS = "points"
"""The number of the row's photometric points."""
UVOT_DELAY = "uvot_delay"
"""The seconds from the trigger to UVOT's first exposure."""
Z_REPORTED_KIND = "z_reported_kind"
"""The place of `z_reported`'s kind in `REPORTED_KINDS`."""
REPORTED_KINDS = ("photometric", "tentative", "host")
PHOTOMETRIC, TENTATIVE, HOST = range(len(REPORTED_KINDS))
WXT_DURATION, WXT_FLUX, WXT_INDEX = "wxt_duration", "wxt_flux", "wxt_index"
"""Einstein Probe's figures at 0.5-4 keV: in s, in erg/cm2/s on average, and for E^-index."""

ANNOUNCED = "announced"
"""It is a first alert, which gets the prior if it has too little for the stack."""
CALLED_SHORT = "called_short"
"""A gamma-ray team says that the burst is, or may be, short."""
CONVERTED = "converted"
"""A value came from another convention."""
DISAGREES = "conflict"
"""The measurements or messages that were merged disagree."""
QUOTED_REDSHIFT = "quoted_redshift"
"""The redshift is a first report, which may have been superseded."""

HELD_FIXED = {prefix: f"{prefix}distrusted" for prefix in ("", "peak_")}
"""For each spectral fit: its Epeak was held fixed."""
ROUGH = {field: f"{field}_rough" for field in ("t90", *BRIGHTNESS)}
"""For each field: the value is a poor one, such as a guess by eye."""
LENT_BY = {field: f"{field}_from" for field in ("t90", "epeak", "peak_epeak", *BRIGHTNESS)}
"""For each field: the instrument that filled this gap, if it is not the row's."""
OWN_BAND = {field: (f"{field}_emin", f"{field}_emax") for field in BRIGHTNESS}
"""For each brightness: its band, if it is not the row's."""
OWN_WINDOW = {field: f"{field}_window" for field in BRIGHTNESS[1:]}
"""For each peak flux: its timescale, if it is not the row's."""

MARKS = frozenset(
    {
        *(INSTRUMENT, LOCATOR, CATALOGUE, RANK, POINTS, UVOT_DELAY, Z_REPORTED_KIND),
        *(WXT_DURATION, WXT_FLUX, WXT_INDEX),
        *(ANNOUNCED, CALLED_SHORT, CONVERTED, DISAGREES, QUOTED_REDSHIFT),
        *(mark for each in (HELD_FIXED, ROUGH, LENT_BY, OWN_WINDOW) for mark in each.values()),
        *(edge for band in OWN_BAND.values() for edge in band),
    }
)
DECLARED = frozenset({*FIELDS, *ISOTROPIC, *(f"{name}_err" for name in ISOTROPIC), *MARKS})
"""Every column that measurements may have."""
