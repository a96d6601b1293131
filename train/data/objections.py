"""What SHOALS, the circulars and the other lists have against a redshift that the lists accept."""

import re
from collections.abc import Sequence
from pathlib import Path

from grbz_infer.bursts.fields import SAME_REDSHIFT
from grbz_infer.bursts.names import gcn_key, named_day
from grbz_infer.readers.circulars.text import normalise
from train.data.archive import Archived
from train.data.redshift_lists import Claim

# "${4.3}_{-2.4}^{+0.6}$", and "1.35 +or- 0.85" or "1.9500".
_ASYMMETRIC = re.compile(r"\$\{([\d.]+)\}_\{-([\d.]+)\}\^\{\+([\d.]+)\}\$")
_SYMMETRIC = re.compile(r"([\d.]+)(?: \+or- ([\d.]+))?")
_SHOALS_Z_COLUMN = 9

# "z = 1.396", "redshift of 0.46" or "redshift value of z~0.09", but not "z < 2.3".
_STATED = re.compile(r"(?:\bz ?[=~] ?|redshift (?:of |is )?~?)(\d+\.\d+)")
_ROUNDING = 0.01  # of 1 + z: the lists keep more or fewer digits than a circular
_REPORT = re.compile(r"redshift|spectr|host|\bz ?[=~]")
_HEDGE = re.compile(r"tentative|possible|candidate|putative|redshift (?:lower |upper )?limit")
_CHANCE = re.compile(r"chance (?:coincidence|alignment|association)[^.\d]{0,20}(0\.\d+)(?!\d| ?%)")
_LIKELIEST_CHANCE = 0.1
# "The other minimum corresponds to a solution with z=3.8-4.5".
_SECOND_SOLUTION = re.compile(
    r"\b(?:other|another|second(?:ary)?|alternative) (?:minimum|solution)[^.]{0,60}\bz ?[=~]"
)
_WEEK = 7  # days


def read_shoals(path: Path) -> dict[str, tuple[float, float] | None]:
    """The redshifts that SHOALS (Perley et al. 2016) allows each burst; None if it accepts none."""
    allowed: dict[str, tuple[float, float] | None] = {}
    for line in path.read_text("latin-1").splitlines():
        if not re.match(r"\d{6}", line):
            continue
        cells = line.split("\t")
        key, text = gcn_key(cells[0]), cells[_SHOALS_Z_COLUMN].strip()
        if match := _ASYMMETRIC.fullmatch(text):
            z, below, above = map(float, match.groups())
        elif match := _SYMMETRIC.fullmatch(text):
            z, below, above = float(match[1]), float(match[2] or 0), float(match[2] or 0)
        else:
            allowed[key] = None
            continue
        allowed[key] = (z - max(below, SAME_REDSHIFT * z), z + max(above, SAME_REDSHIFT * z))
    return allowed


def shoals_objects(z: float, allowed: tuple[float, float] | None) -> bool:
    """SHOALS reviewed each burst's host, so its having only a limit rejects an earlier value."""
    return allowed is None or not allowed[0] <= z <= allowed[1]


def stating(z: float, circulars: Sequence[Archived]) -> list[Archived]:
    """The circulars that give this redshift."""
    return [
        circular
        for circular in circulars
        if any(
            abs(float(stated) - z) <= _ROUNDING * (1 + z)
            for stated in _STATED.findall(_text(circular))
        )
    ]


def is_hedged(z: float, circulars: Sequence[Archived]) -> bool:
    """Whether every report of this redshift is unsure of it, or of the galaxy's being the host.

    Circulars on other subjects only quote it.
    """
    reports = stating(z, [each for each in circulars if _REPORT.search(each.subject.lower())])
    return bool(reports) and all(
        _HEDGE.search(report.subject.lower())
        or any(float(chance) > _LIKELIEST_CHANCE for chance in _CHANCE.findall(_text(report)))
        for report in reports
    )


def has_second_solution(circulars: Sequence[Archived]) -> bool:
    """Whether a circular says that the photometry fits another redshift too."""
    return any(_SECOND_SOLUTION.search(_text(circular)) for circular in circulars)


def is_misfiled(claim: Claim, claims: Sequence[Claim]) -> bool:
    """Whether another list has exactly this value for a burst of that week that this list lacks."""
    listed = {other.key for other in claims if other.source == claim.source}
    return any(
        other.z == claim.z
        and other.key not in listed
        and abs(named_day(other.key) - named_day(claim.key)) <= _WEEK
        for other in claims
    )


def _text(circular: Archived) -> str:
    return normalise(f"{circular.subject}. {circular.body}").replace("\n", " ").lower()
