"""The conventions of the teams whose photometry is not written in the usual way."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from grbz_infer.bursts.filters import SPELLINGS


class Team(NamedTuple):
    """One team's conventions."""

    subject: str
    """A pattern for the subjects of its circulars."""
    filters: Mapping[str, str] = {}
    """Its own spellings. An empty name marks a filter unlike the standard one of that name."""
    infrared_system: str = ""
    """That of Y, J, H and K where the circular names none."""
    time_unit: str = ""
    """That of its tables' times where they name none."""
    has_other_filters: bool = True
    """Whether the usual spellings hold besides its own."""

    def filter_name(self, written: str) -> str:
        """The standard name of a match of `FILTER`; empty if it is not a known filter."""
        written = _FINDING_CHART.sub("", written)
        if written in self.filters or not self.has_other_filters:
            return self.filters.get(written, "")
        if survey := _SURVEY.fullmatch(written):
            return survey[1].lower()
        name = SPELLINGS.get(written.replace("*", "'").replace(" ", "_"), "")
        return "" if name.startswith("uvot") else name  # elsewhere, white means unfiltered


_FINDING_CHART = re.compile(r"[_ ]?\(?fc\)?$", re.IGNORECASE)
_SURVEY = re.compile(r"(?:SDSS|sdss|Sloan|PS1)[-_ ]?(\w)'?")
_UVOT_FILTERS = {band: band for band in ("white", "v", "b", "u", "uvw1", "uvm2", "uvw2")}
_UVOT_FILTERS |= {"wh": "white", "w1": "uvw1", "m2": "uvm2", "w2": "uvw2"}
_UVOT_FILTERS |= {"uw1": "uvw1", "um2": "uvm2", "uw2": "uvw2", "uu": "u", "bb": "b", "vv": "v"}

UVOT = Team(
    "UVOT",
    {
        spell(written): f"uvot_{band}"
        for written, band in _UVOT_FILTERS.items()
        for spell in (str.lower, str.upper, str.capitalize)
    },
    time_unit="s",
    has_other_filters=False,
)
TEAMS = (
    UVOT,
    Team(r"\bVT\b", {"B": "vt_b", "R": "vt_r"}),
    Team("RATIR", infrared_system="AB"),
    Team("PAIRITEL|SMARTS|ANDICAM|IRSF|Kanata|KANATA", infrared_system="Vega"),
    Team("Mephisto", {"u": ""}),  # 320-365 nm
    Team("XMM", has_other_filters=False),  # the Optical Monitor has its own U, B and V
)
ANYONE = Team("")
_SUBJECTS = [(re.compile(team.subject), team) for team in TEAMS]


def find_team(subject: str) -> Team:
    """The team whose conventions a circular follows."""
    return next((team for pattern, team in _SUBJECTS if pattern.search(subject)), ANYONE)
