"""How numbers, their errors and energy bands are written.

Every repetition is bounded or possessive, so that reading takes a time linear in the text.
"""

import re
from typing import NamedTuple, TypeAlias

Band: TypeAlias = tuple[float, float]

KEV = {"kev": 1.0, "mev": 1e3, "gev": 1e6}
ENERGY_UNIT = r"[kmg]ev\b"
TIME_UNIT = r"(?:m?s(?:ecs?)?|(?:milli)?seconds?|min(?:ute)?s?|ks)\b"

NUMBER = r"(?>[1-9]\d?,\d{3}(?!\d)|\d{1,9}(?:\.\d{1,9}|\.(?= sec))?|\.\d{1,9})"
_POWER = r"(?: ?e ?[-+]? ?\d{1,2}(?!\d)| ?[x*]? ?10(?: ?[e^] ?\(?[-+]?|\(?-) ?\d{1,2}(?!\d)\)?)"
QUANTITY = (
    rf"(?P<sign>[-+] ?)?(?P<value>{NUMBER})(?P<own_power>{_POWER})?"
    rf"(?: ?\(?± ?(?P<error>{NUMBER})"
    rf"| ?[(\[]? ?[_^]?[-+] ?(?P<one_side>{NUMBER}) ?[,/;]? ?[_^]?[-+] ?(?P<other_side>{NUMBER})"
    # Old mail lost its plus-or-minus signs, which left "(9.4 1.1)".
    rf"| (?P<bare_error>{NUMBER})(?=\)))?+"
    rf"(?: ?[)\]]){{0,2}}(?P<power>{_POWER})?\)?"
)
BAND = rf"{NUMBER} ?(?:{ENERGY_UNIT})? ?(?:--?|to|and|up to) ?~?{NUMBER}[- ]?{ENERGY_UNIT}"

_ABSURD_ERROR = 10  # times the value
_BAND = re.compile(rf"(?<![\d.,]){BAND}")
_ENERGY = re.compile(rf"({NUMBER})[- ]?({ENERGY_UNIT})?")
_EXPONENT = re.compile(r"([-+]?) ?(\d{1,2})\)?$")


class Quantity(NamedTuple):
    """A value, and its error at whatever confidence the circular uses."""

    value: float
    error: float | None

    def times(self, factor: float) -> "Quantity":
        """The quantity in another unit or sign."""
        return Quantity(self.value * factor, self.error and self.error * abs(factor))


def read_quantity(match: re.Match[str]) -> Quantity:
    """The quantity in a match of `QUANTITY`. Unequal errors are averaged."""
    sides = match.group("error", "bare_error", "one_side", "other_side")
    errors = [_scaled(side, match["power"]) for side in sides if side]
    value = _scaled(match["value"], match["own_power"] or match["power"])
    if not match["own_power"] and 0 < _ABSURD_ERROR * value < max(errors, default=0):
        value = _scaled(match["value"])  # in "0.001 ± 4.3e-6" the exponent is the error's alone
    if match["own_power"] and not match["power"]:  # "1.2e-5 ± 0.1" leaves the error's scale open
        errors = []
    is_negative = (match["sign"] or "").startswith("-")
    return Quantity(-value if is_negative else value, sum(errors) / len(errors) if errors else None)


def _scaled(number: str, power: str | None = None) -> float:
    exponent = _EXPONENT.search(power) if power else None
    return float(f"{number.replace(',', '')}e{''.join(exponent.groups()) if exponent else 0}")


def find_band(text: str, start: int = 0, end: int | None = None) -> Band | None:
    """The first energy band in a stretch of text, in keV."""
    match = _BAND.search(text, start, len(text) if end is None else end)
    if not match:
        return None
    (low, low_unit), (high, high_unit) = _ENERGY.findall(match[0])
    return _scaled(low) * KEV[low_unit or high_unit], _scaled(high) * KEV[high_unit]


_FILLER = (
    "is|was|of|about|approximately|approx\\.?|around|roughly|equals?|to|be|found|estimated|at"
    "|measured|calculated|determined|between|(?<=estimated )as|value|duration|the|this|burst|event"
    "|grb(?: ?\\d{6}[a-z]?)?|in|over|for"
    "|energy|band|range|time[- ]averaged|time[- ]integrated|spectrum|total|whole|entire"
)
LINK = (
    rf"(?:[ ,:=~()\[\]]|{BAND}|(?:{_FILLER})(?![a-z])){{0,40}}+"
    r"(?<! between )(?<! the )(?<! this )(?<! in )(?<! over )(?<! for )"
    r"(?:(?<! at )|(?<=estimated at ))"
)
"""What may stand between a label and its value. Any other word could change what is meant."""
