"""Columns that are not understood. One that could change the answer stops the run."""

import re
from typing import NamedTuple

from grbz_infer.errors import InputError
from grbz_infer.readers.photometry.columns import Columns
from grbz_infer.readers.tables.table import TIME_LIKE, RawColumn

_FLAG, _NUMBER = r"[01](?:\.0*)?|[tfyn]|true|false|yes|no", r"\d*\.?\d+(?:e[-+]?\d+)?"
_SMALL, _DATE = r"\d?(?:\.\d+)?", r"(?:24)?[56]\d{4}\.\d+|\d{4}-\d\d-\d\d.\d\d:.*"
_HARMLESS = frozenset({"0", "0.0", "false", "no"})
_AT_ODDS = re.compile(r"(?i)abs(?:olute)?|rest(?:[ _-]?frame)?")


class _Doubt(NamedTuple):
    what: str
    header: str
    """A pattern for those that raise it."""
    settled_by: tuple[str, ...]
    remedies: dict[str, str]
    """What to give `--column`, and a pattern for the cells that it would then read."""


_DOUBTS = (
    _Doubt(
        "mark limits",
        r"(?i)(?<!pre)lim|upper|(?<![a-z])(?:ul|flag)(?![a-z])|detect(?!or)",
        (),
        {"mag_limit={}": rf"{_FLAG}|[12]\d(?:\.\d+)?", "detected={}": _FLAG},
    ),
    _Doubt(
        "hold the errors",
        r"(?i)^(?!ra|dec|z_|redshift|t_|time)"
        r".*(?:err|(?<![a-z])(?:unc|sig(?!n)|std|e_)|rms|±|\+/?-)",
        ("mag_err", "flux_err"),
        {"mag_err={}": _SMALL},
    ),
    _Doubt(
        "hold the times",
        TIME_LIKE.pattern,
        ("time", "mjd", "start"),
        {"time={} (d)": r"\d{0,3}(?:\.\d+)?", "time={} (s)": _NUMBER, "mjd={}": _DATE},
    ),
    _Doubt(
        "concern the magnitudes' system",
        r"(?i)sys(?!tematic)|vega|(?<![a-z])ab[ _-]?(?:corr|off|$)",
        ("system",),
        {},
    ),
    _Doubt(
        "concern extinction",
        r"(?i)extin|redden|dered|corr(?!el)|dust|e_?b_?v|^a_?[ugrizbvjhk]$",
        ("ebv", "extinction", "corrected", "mag_corrected"),
        {"extinction={}": _SMALL, "ebv={}": _SMALL},
    ),
)


def _refuse(columns: Columns, column: RawColumn, doubt: _Doubt) -> None:
    stated = {text.lower() for text in columns.peek(column).stated()}
    is_one_time = len(stated) == 1 and "time" in doubt.settled_by
    is_of_quality = column.header.lower() == "flag" and min(map(len, stated), default=0) > 1
    is_of_quality &= not any(re.fullmatch(_FLAG, text) for text in stated)
    if stated <= _HARMLESS or is_one_time or is_of_quality:
        return
    # No one column holds the errors or the limits of all the filters of a wide table.
    fitting = (
        remedy
        for remedy, cells in doubt.remedies.items()
        if all(re.fullmatch(cells, text) for text in stated)
        and not (columns.step > 1 and remedy.startswith(("mag", "detected")))
    )
    options = (f"--column '{each.format(column.header)}'" for each in (*fitting, "ignore={}"))
    raise InputError(f"column {column.header!r} may {doubt.what}; add {' or '.join(options)}")


def refuse_doubtful(columns: Columns) -> None:
    """Once all else has been read."""
    for column in columns.unknown():
        for doubt in _DOUBTS:
            is_settled = not columns.used.keys().isdisjoint(doubt.settled_by)
            if re.search(doubt.header, column.header) and not is_settled:
                _refuse(columns, column, doubt)
        words = () if columns.holds_numbers(column) else columns.peek(column).texts
        for word in filter(_AT_ODDS.fullmatch, words):
            raise InputError(
                f"column {column.header!r} says {word!r}, but the points must be as they were "
                f"observed; convert them, or if they are, add --column 'ignore={column.header}'"
            )
