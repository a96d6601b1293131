"""The condition of `--when`: comparisons of result columns, which are parsed and never run."""

import operator
import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

from grbz_infer.bursts.fields import PLACE
from grbz_infer.bursts.instruments import INSTRUMENTS
from grbz_infer.bursts.marks import REPORTED_KINDS
from grbz_infer.errors import InputError
from grbz_infer.inference.evidence import BIT_OF
from grbz_infer.inference.flags import FLAG_NAMES
from grbz_infer.inference.scoring import NUMBERS

DEFAULT_CONDITION = "p_z_gt_4>0.4"
"""`python -m train notifications` fails unless its rule chooses this."""

_LONGEST = 1000  # characters
_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
}
_NUMERIC = (*NUMBERS, *PLACE)
_WORDS = {
    "status": ("ok", "short", "merger", "missing_input"),
    "flags": FLAG_NAMES,
    "z_reported_kind": REPORTED_KINDS,
    "evidence": (*(each.name for each in INSTRUMENTS), *BIT_OF),
}
_COMPARISON = re.compile(r"""(\w+) ?([<>=!]=|[<>=]) ?(["']?)([\w.+-]+ ?%?)\3""", re.ASCII)
_NUMBER = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?) ?(%?)")
_ESTIMATES = ("z_est", "z_peak", "z_draw", "z_lo68", "z_hi68", "z_lo90", "z_hi90")


class _Clause(NamedTuple):
    """One column against a number, a word or null."""

    column: str
    sign: str
    value: float | str | None

    def holds(self, line: Mapping[str, Any]) -> bool:
        """A missing number is neither above nor below any. A list equals each of its words."""
        own, compare = line[self.column], _OPERATORS[self.sign]
        if isinstance(own, list):
            return compare(self.value in own, True)
        return (own is not None or self.value is None) and compare(own, self.value)


class Condition:
    """_Clauses joined by `and` (or a comma) and by `or`, which binds less tightly."""

    def __init__(self, text: str = DEFAULT_CONDITION) -> None:
        if len(text) > _LONGEST:
            raise InputError(f"a condition may have {_LONGEST:,} characters")
        self.text = " ".join(text.lower().split())
        self._alternatives = [
            [_comparison(each.strip()) for each in re.split(r" and |,|&&?", alternative)]
            for alternative in re.split(r" or |\|\|?", self.text)
        ]

    def holds(self, line: Mapping[str, Any]) -> bool:
        """Whether a burst's line meets it, and its measured redshift, if any, bears that out."""
        lines = [line] if line["z_measured"] is None else [line, _as_measured(line)]
        return any(
            all(comparison.holds(each) for comparison in alternative for each in lines)
            for alternative in self._alternatives
        )


def _as_measured(line: Mapping[str, Any]) -> dict[str, Any]:
    """A measured redshift never enters p(z), so the estimates can go on contradicting it."""
    z = line["z_measured"]
    chances = {"p_z_gt_2": z > 2, "p_z_gt_4": z > 4, "p_z_gt_6": z > 6, "p_z_lt_0p5": z < 0.5}
    return {**line, **dict.fromkeys(_ESTIMATES, z), **chances}


def _comparison(text: str) -> _Clause:
    if not (match := _COMPARISON.fullmatch(text)):
        raise InputError(
            f"{text!r} is not a comparison; a condition is like 'p_z_gt_4>0.3 and dec<30'"
        )
    column, sign, _, value = match.groups()
    if column not in (columns := (*_NUMERIC, *_WORDS)):
        known = get_close_matches(column, columns, 1, 0.8) or columns
        raise InputError(f"a condition cannot compare {column}; try {', '.join(known)}")
    if column in _NUMERIC and value != "null":
        return _Clause(column, sign, _number(column, value))
    if "<" in sign or ">" in sign:
        raise InputError(f"{text!r} needs == or !=")
    if column in _WORDS and value not in _WORDS[column]:
        raise InputError(f"{column} is never {value}; it may be {', '.join(_WORDS[column])}")
    return _Clause(column, sign, value if column in _WORDS else None)


def _number(column: str, text: str) -> float:
    is_chance = column.startswith("p_")
    if not (match := _NUMBER.fullmatch(text)) or (match[2] and not is_chance):
        raise InputError(f"{column} must be compared with a number, not {text!r}")
    number = float(match[1]) / (100 if match[2] else 1)
    if is_chance and not 0 <= number <= 1:
        raise InputError(f"{column} is between 0 and 1, and never {text}; write 0.3 or 30%")
    return number
