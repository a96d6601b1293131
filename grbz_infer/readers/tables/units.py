"""Units, as files and headers spell them."""

import re
import warnings
from functools import lru_cache
from math import nan
from typing import Any

from grbz_infer.bursts.fields import FIELDS, ISOTROPIC, MEASURED
from grbz_infer.errors import InputError
from grbz_infer.readers.tables.cells import plain
from grbz_infer.readers.tables.headers import take_facts
from grbz_infer.times import SECONDS_IN

_SCALE = re.compile(
    r"(?:in |units of |[x*] ?)*"
    r"(?:(?P<mantissa>\d+\.?\d*)?e(?P<power>[-+]?\d{1,2})"
    r"|10(?:\^|\*\*|(?=[-+]))[({]?(?P<tens>[-+]?\d{1,2})[)}]?"
    r"|(?P<plain>0\.0*1|10*)(?![\d.,-]))[ .*x]*",
    re.IGNORECASE,
)
_WORDS = {
    # To astropy, m is a metre.
    **{
        "|".join(
            word for word, each in SECONDS_IN.items() if each == SECONDS_IN[unit] and word != "m"
        ): unit
        for unit in ("ms", "s", "ks", "min", "h", "d")
    },
    r"ergs?": "erg",
    r"photons?|phot|ph": "ph",
    r"kev": "keV",
    r"mev": "MeV",  # nobody means milli-electronvolts here, however it is typed
    r"gev": "GeV",
    r"cm": "cm",
}
_MICROJANSKYS_IN = {"": 1e6, "m": 1e3, "milli": 1e3, "u": 1.0, "μ": 1.0, "micro": 1.0, "n": 1e-3}
_NO_UNIT = frozenset({"", "-", "--", "---", "none", "dimensionless", "unitless"})


@lru_cache(maxsize=256)
def _parse(text: str) -> Any:
    """The astropy unit, with photons as a pure number; None if the text is not a unit."""
    from astropy import units

    text = plain(text)
    text = re.sub(r"(?i)sq\.? ?cm", "cm2", text)
    if len(text) > 80:
        return None
    scale = 1.0
    if match := _SCALE.match(text):
        power = int(match["power"] or match["tens"] or 0)
        scale = float(f"{match['mantissa'] or match['plain'] or 1}e{power}")
        text = text[match.end() :]
    if re.match(r"[-+\d.]", text):  # astropy would take any number for a scale
        return None
    for spellings, symbol in _WORDS.items():
        text = re.sub(rf"(?<![a-z])(?:{spellings})(?![a-z])", symbol, text, flags=re.IGNORECASE)
    text = re.sub(r"(?<=[a-zV\d])[._](?=[a-zA-Z])", " ", re.sub(r"[{}$]", "", text))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # astropy frowns on erg/cm2/s
            unit = units.Unit(f"1{text}" if text.startswith("/") else text)
        if not isinstance(unit, units.UnitBase):
            return unit
        photons = dict(zip(unit.bases, unit.powers, strict=True)).get(units.ph, 0)
        return units.Unit(scale * unit / units.ph**photons)
    except (ValueError, TypeError, units.UnitsError):
        return None


def microjanskys_in(text: str) -> float:
    """NaN unless the text is a unit of flux density."""
    if match := re.fullmatch(r"(?i)(micro|milli|[mnuμ]?)[ -]?j(?:y|anskys?)", plain(text)):
        return _MICROJANSKYS_IN[match[1].lower()]  # nobody means megajanskys here
    unit: Any = _parse(text) if text else None
    return float(unit.to("uJy")) if hasattr(unit, "bases") and unit.is_equivalent("Jy") else nan


def is_qualifier(text: str) -> bool:
    """Whether the text is a unit that some field can have, or a band or the like."""
    if any(name in ("band", "frame", "system") for name, _ in take_facts(text)[1]):
        return True
    if text.strip("()[]") in ("MJD", "JD", "UT", "UTC") or microjanskys_in(text.strip("()[]")) > 0:
        return True
    unit = _parse(text.strip("()[]"))
    kinds = {field.unit for field in (MEASURED | ISOTROPIC).values()} - {""}
    return unit is not None and any(unit.is_equivalent(_parse(kind)) for kind in kinds)


def unit_factor(text: str, field: str) -> float:
    """What a value in the given unit must be multiplied by to be in the field's."""
    wanted = (FIELDS.get(field) or ISOTROPIC[field.removesuffix("_err")]).unit
    if text == wanted or text.strip().lower() in _NO_UNIT:
        return 1.0
    unit, target = _parse(text), _parse(wanted)
    if unit is not None and hasattr(unit, "bases"):
        if not unit.bases and unit.scale != 1:  # a bare 1e-7 scales the field's own unit
            return float(unit.scale)
        if unit.is_equivalent(target):
            return float(unit.to(target))
    expected = f"a multiple of {wanted}" if wanted else "a pure number"
    raise InputError(f"{field} cannot be in {text!r}: it must be {expected}")
