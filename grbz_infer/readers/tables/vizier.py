"""The `#Column` lines above a VizieR table, which spreadsheets and editors often damage."""

import re

from grbz_infer.readers.tables.headers import take_facts
from grbz_infer.readers.tables.table import RawTable

# The name, any Fortran format, and the description, between separators of any kind.
_GAP = r"[ \t,;|\"']"
_COLUMN = re.compile(
    rf"(?i)#{_GAP}*Column:?{_GAP}+([^\s,;|\"']+){_GAP}*(?:\(?\d*[adefi][\d.*]+\)?(?!\w))?(.*)"
)


def column_descriptions(notes: str) -> dict[str, str]:
    """By the columns' names, as written and in lower case."""
    matches = filter(None, map(_COLUMN.search, notes.splitlines()))
    found = {m[1]: re.sub(r"\[ucd=.*", "", m[2]).strip(" \t,;|\"'") for m in matches}
    return {name.lower(): words for name, words in found.items()} | found


def stray_band(table: RawTable) -> tuple[float, float] | None:
    """A band that those lines state, and that no column's description came to hold."""

    def bands(*lines: str) -> set[tuple[float, float]]:
        return {value for line in lines for name, value in take_facts(line)[1] if name == "band"}

    if not (first := _COLUMN.search(table.notes)):
        return None
    stated = bands(*table.notes[first.start() :].splitlines())
    return min(stated - bands(*(column.description for column in table.columns)), default=None)
