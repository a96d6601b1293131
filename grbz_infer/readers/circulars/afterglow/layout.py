"""Where a circular's tables begin and end."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grbz_infer.readers.circulars.afterglow.attribution import is_disowned
from grbz_infer.readers.circulars.afterglow.headers import Header, read_header
from grbz_infer.readers.circulars.afterglow.notation import ERROR, FILTER, MAG
from grbz_infer.readers.circulars.afterglow.times import NUMBER

_HOLDS_MAGNITUDE = re.compile(
    r"[.<>±](?:(?<=\d\.)(?<!\d{3}\.)(?<![:.]\d\d\.)\d|(?<=[<>]) ?[12]\d|(?<=±))"
)
"""`19.3`, `>21` and `±`, but not `12:19.3`. It starts with the rarest characters, for speed."""
_PLAIN_WORD = re.compile(r"\b(?!sigma|upper|limit|uv[wm])[a-z]{2,}\b")
_MARKED = rf"> ?{MAG}|{MAG} ?± ?{ERROR}"
_LONE_MAGNITUDES = re.compile(rf"(?:{_MARKED})(?: (?:{_MARKED})){{0,6}}")
_UNFINISHED_ROW = re.compile(rf"{FILTER}(?: {NUMBER}){{3}}|.*(?:{_MARKED})")
_LONE_FILTERS = re.compile(rf"{FILTER}(?: {FILTER}){{0,6}}")
_UNFINISHED_HEADINGS = re.compile(rf".*[\])] (?:{_LONE_FILTERS.pattern})")
_LONGEST_ROW = 250  # characters
_MOST_WORDS = 4
_HEADER_LINES = 4


class Table(NamedTuple):
    """The lines from `top` up to `end`."""

    top: int
    end: int
    header: Header
    headings: str
    rows: list[str]


def _is_row(line: str) -> bool:
    return (
        len(line) <= _LONGEST_ROW
        and _HOLDS_MAGNITUDE.search(line) is not None
        and len(_PLAIN_WORD.findall(line)) <= _MOST_WORDS
    )


def _is_subheading(line: str) -> bool:
    """As `Coadded images`, after which the same columns go on."""
    is_short = line.count(" ") < _MOST_WORDS and not line.endswith((".", ":"))
    return is_short and not is_disowned(line) and not read_header((line,))


def _continues(previous: str, line: str) -> bool:
    if _LONE_MAGNITUDES.fullmatch(line):
        return len(previous) <= _LONGEST_ROW and bool(_UNFINISHED_ROW.fullmatch(previous))
    if _LONE_FILTERS.fullmatch(line):
        return len(previous) <= _LONGEST_ROW and bool(_UNFINISHED_HEADINGS.fullmatch(previous))
    return False


def unwrapped(lines: Sequence[str]) -> list[str]:
    """With the magnitudes and filters that mail has pushed off their lines put back."""
    joined: list[str] = []
    for line in lines:
        if joined and _continues(joined[-1], line):
            joined[-1] += f" {line}"
        else:
            joined.append(line)
    return joined


def find_tables(lines: Sequence[str]) -> Iterator[Table]:
    """Each run of rows that has headings above it."""
    is_row = [*map(_is_row, lines), False, False]
    end = 0
    for first in range(1, len(lines)):
        if first <= end or not is_row[first] or is_row[first - 1]:
            continue
        above = max(end, first - _HEADER_LINES)
        if found := read_header(tuple(lines[above:first])):
            top, end = above + found[0], first
            while is_row[end] or (is_row[end + 1] and _is_subheading(lines[end])):
                end += 1
            rows = [lines[index] for index in range(first, end) if is_row[index]]
            yield Table(top, end, found[1], " ".join(lines[top:first]), rows)
