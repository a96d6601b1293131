"""Points that are typed as `r=22.1+-0.1`."""

import re
from typing import Any

from grbz_infer.bursts.filters import FILTERS, find_filter
from grbz_infer.errors import InputError
from grbz_infer.readers.tables.cells import parse_lone_cell, plain
from grbz_infer.times import SECONDS_IN

_TYPED = re.compile(
    r"(?P<filter>[^=><]+?) ?(?:=|(?=[><]))(?P<amount>.+?) ?(?P<flux>[mnuμ]?Jy)?"
    r"(?:[ ,:]*\(?(?P<system>AB|Vega)\)?)?"
    r"(?:[ ,]*@ ?(?P<time>(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) ?(?P<unit>[a-z]*?))?"
    r"(?:[ ,:]+(?P<after>AB|Vega))?",
    re.IGNORECASE,
)


def typed_point(text: str, has_system: bool) -> dict[str, Any]:
    """A point such as `g>23.5`, `J=19.2+-0.1 AB @2h`, `i=3+-1 uJy` or `6200/1400=20.1 AB`."""
    match = _TYPED.fullmatch(plain(text[:200]))
    if not match or not parse_lone_cell(match["amount"].lstrip("<> ")):
        raise InputError(f"{text!r} is not a point such as r=22.1+-0.1, g>23.5 or 'J=19.2 AB @2h'")
    own = re.fullmatch(r"([\d.]+)/([\d.]+)", match["filter"])
    point: dict[str, Any] = (
        {"wavelength": own[1], "width": own[2]} if own else {"filter": match["filter"]}
    )
    if match["flux"]:
        point |= {"flux": match["amount"], "flux_unit": match["flux"]}
    else:
        # In a table, sncosmo's `uvot::v` may be AB. Typed, it is on its filter's usual system.
        name = None if has_system or match["filter"] == "Z" else find_filter(match["filter"])
        usual = FILTERS[name].system if name else None
        point |= {"mag": match["amount"], "system": match["system"] or match["after"] or usual}
    if match["time"]:
        if (unit := match["unit"].lower() or "s") not in SECONDS_IN:
            raise InputError(f"time cannot be in {unit!r}; use s, min, h or d")
        point["time (s)"] = float(match["time"]) * SECONDS_IN[unit]
    return point
