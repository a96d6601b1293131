"""Columns that are not understood. One that could change the answer stops the run."""

import re
from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Mask
from grbz_infer.errors import InputError
from grbz_infer.physics.elementwise import given
from grbz_infer.readers.photometry.brightness import Fluxes
from grbz_infer.readers.photometry.columns import Columns
from grbz_infer.readers.tables.table import TIME_LIKE, RawColumn

_FLAG, _NUMBER = r"[01](?:\.0*)?|[tfyn]|true|false|yes|no", r"\d*\.?\d+(?:e[-+]?\d+)?"
_SMALL, _DATE = r"\d?(?:\.\d+)?", r"(?:24)?[56]\d{4}\.\d+|\d{4}-\d\d-\d\d.\d\d:.*"
_HARMLESS = frozenset({"0", "0.0", "false", "no"})
_AT_ODDS = re.compile(r"(?i)abs(?:olute)?|rest(?:[ _-]?frame)?")
_OF_LIMITS = re.compile(r"(?i)limit|\bUL\b|no[nt]?[ -]?detect")
_OF_SYSTEMS = re.compile(r"\b(?:AB|[Vv]ega)\b")
_MOST_CODES = 3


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


def _sets_apart(columns: Columns, column: RawColumn, rows: Mask) -> bool:
    """Whether a column of few values has one for these rows, and others for the rest."""
    texts, code = columns.peek(column)
    is_coded = len(texts) <= _MOST_CODES and all(
        re.fullmatch(rf"(?i){_FLAG}|\D*", t) for t in texts
    )
    return is_coded and len(own := np.unique(code[rows])) == 1 and own[0] not in code[~rows]


def refuse_doubtful(columns: Columns, brightness: Fluxes) -> None:
    """Once all else has been read."""
    has_error = given(brightness.flux_err)
    is_bare = ~(has_error | brightness.is_limit) & has_error.any()
    for column in columns.unknown():
        for doubt in _DOUBTS:
            is_settled = not columns.used.keys().isdisjoint(doubt.settled_by)
            if re.search(doubt.header, column.header) and not is_settled:
                _refuse(columns, column, doubt)
        if is_bare.any() and _sets_apart(columns, column, ~has_error):
            _refuse(columns, column, _DOUBTS[0])
        if columns.holds_numbers(column):
            continue
        labels = columns.peek(column)
        is_unheeded = labels.map(lambda text: bool(_OF_LIMITS.search(text)), bool) & is_bare
        said = [
            *filter(_AT_ODDS.fullmatch, labels.texts),
            *filter(_OF_SYSTEMS.search, labels.texts * ("system" not in columns.used)),
            *(labels.texts[code] for code in labels.code[is_unheeded][:1]),
        ]
        if said:
            raise InputError(
                f"column {column.header!r} says {said[0][:60]!r}, which was not applied; apply it "
                f"to the points, or if it does not matter, add --column 'ignore={column.header}'"
            )
    if is_bare.any() and "mag_err" in columns.used:
        columns.notes.append(
            f"points with no error, as in row {columns.first(is_bare)}, were taken as detections"
        )
