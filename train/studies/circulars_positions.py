"""How well circulars' positions are read, against UVOT's in the Swift table.

grbLC's positions are rounded to an arcminute, which is too coarse for a slit. The reader was
developed on the bursts of even days of the month.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from grbz_infer.bursts.names import gcn_key
from grbz_infer.messages.collation import as_rows, collate
from grbz_infer.messages.message import Message
from grbz_infer.readers.circulars.coordinates import ARCSEC, Place
from train.studies.pages import markdown_table

_COLUMNS = slice(23, 25)
_ANGLE = re.compile(r"([-+]?)(\d\d?):(\d\d):(\d\d\.\d+)")
_CLOSE = 2 * ARCSEC


def uvot_positions(table: Path, parity: int) -> dict[str, Place]:
    """Those of the bursts whose day of the month has the parity."""
    places = {}
    for line in table.read_text("latin-1").splitlines()[1:]:
        cells = line.split("\t")
        angles = [_ANGLE.fullmatch(cell.strip()) for cell in cells[_COLUMNS]]
        if len(angles) == 2 and all(angles) and int(cells[0][4:6]) % 2 == parity:
            hours, dec = (_degrees(angle) for angle in angles if angle)
            places[gcn_key(cells[0])] = Place(15 * hours, dec, 0)
    return places


def _degrees(angle: re.Match[str]) -> float:
    size = int(angle[2]) + int(angle[3]) / 60 + float(angle[4]) / 3600
    return -size if angle[1] == "-" else size


def offsets(truth: dict[str, Place], messages: Iterable[Message]) -> dict[str, dict[str, float]]:
    """In degrees: of each observer's position, and of each burst's with and without UVOT."""
    own = defaultdict(list)
    for message in messages:
        if "ra" in message.values and (key := gcn_key(message.name)) in truth:
            own[key].append(message)
    found: dict[str, dict[str, float]] = {"each": {}, "others": {}, "all": {}}
    for key, placed in own.items():
        observers = [each for each in placed if _is_an_observers(each)]
        for each in observers:
            place = Place(each.values["ra"], each.values["dec"], 0)
            found["each"][str(each.circular_id)] = place.distance(truth[key])
        if observers:
            others = [each for each in placed if each in observers or not _is_fine(each)]
            found["others"][key] = _merged(others).distance(truth[key])
        if any(map(_is_fine, placed)):
            found["all"][key] = _merged(placed).distance(truth[key])
    return found


def _is_fine(message: Message) -> bool:
    """XRT's errors are never this small."""
    return message.values.get("position_err", 1) < 1.35 * ARCSEC


def _is_an_observers(message: Message) -> bool:
    """The table's positions are from the Swift team's circulars, which are no test of it."""
    return _is_fine(message) and not (message.instrument or "UVOT" in message.subject)


def _merged(messages: list[Message]) -> Place:
    burst = collate(as_rows(messages)).merged()
    return Place(burst.column("ra")[0], burst.column("dec")[0], 0)


def share_close(distances: dict[str, float]) -> float:
    """The share within 2 arcseconds."""
    return sum(each <= _CLOSE for each in distances.values()) / len(distances)


def table(swift_table: Path, messages: Iterable[Message]) -> str:
    """The Markdown table of the manual."""
    found = offsets(uvot_positions(swift_table, 1), messages)
    labels = {
        "each": "Optical and radio positions in single circulars, UVOT's aside",
        "others": "Bursts' merged positions, without UVOT's circulars",
        "all": "Bursts' merged positions, with them",
    }
    rows = (
        [text, len(found[key]), f"{share_close(found[key]):.1%}"] for key, text in labels.items()
    )
    return markdown_table(["Bursts of odd days", "Number", "Within 2″ of UVOT's"], rows)
