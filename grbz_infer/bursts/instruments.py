"""The instruments that measure a burst's gamma rays."""

from typing import NamedTuple


class Instrument(NamedTuple):
    """One source of measurements."""

    name: str
    """As the `evidence` column has it."""
    title: str
    position_error: float
    """In degrees, at 1 sigma, of the positions in its catalogue."""


INSTRUMENTS = (
    Instrument("gamma", "an unnamed instrument", 2.0),
    Instrument("konus", "Konus-Wind", 0.25),  # its catalogues give other instruments' positions
    Instrument("gbm", "Fermi-GBM", 7.0),
    Instrument("bat", "Swift-BAT", 0.25),
    Instrument("grm", "SVOM-GRM", 7.0),
    Instrument("eclairs", "SVOM-ECLAIRs", 0.25),
    Instrument("gecam", "GECAM", 7.0),
    Instrument("hxmt", "Insight-HXMT", 7.0),
    Instrument("glowbug", "Glowbug", 7.0),
    Instrument("wxt", "Einstein Probe's WXT", 0.25),
    Instrument("batse", "BATSE", 4.0),
    Instrument("ibas", "INTEGRAL", 0.25),
    Instrument("maxi", "MAXI", 0.25),
)
CODE_OF = {instrument.name: float(code) for code, instrument in enumerate(INSTRUMENTS)}
"""What a reader puts in the mark `instrument`."""

SWIFT, SVOM, EINSTEIN_PROBE = "Swift", "SVOM", "Einstein Probe"
LOCATED_BY = {SWIFT: "bat", SVOM: "eclairs", EINSTEIN_PROBE: "wxt"}
"""The imager of each mission that finds afterglows. A burst that several saw is the first one's."""
