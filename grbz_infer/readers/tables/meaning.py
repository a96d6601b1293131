"""A column's meaning, from everything that is said of it, and which column gives each field."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from dataclasses import field as default
from typing import Any

from grbz_infer.bursts.fields import BRIGHTNESS, PLACE
from grbz_infer.readers.tables.headers import (
    FALLBACK_NAME_KEYS,
    FIELD_OF_KEY,
    INDIRECT,
    NAME_KEYS,
    Facts,
    parse_header,
    take_facts,
    units_in,
)
from grbz_infer.readers.tables.table import NAME_LIKE, RawColumn, RawTable, cell_text

_BURST_NAME = re.compile(r"(?i)(?:grb|bn|ep)? ?\d{6}(?:[a-z]{1,2}|\d{3})|grb ?\d{6}")
_HORIZON = re.compile(r"(?i)horizon|detect|observable|visible")
_HEASARC_FLUX = re.compile(r"fl?u?x?p?(64|256|1024)")


@dataclass
class Meaning:
    """All that is known of one column."""

    column: RawColumn
    field: str
    """Empty if it has none."""
    role: str
    units: list[str] = default(default_factory=list)
    """Each with any scale. They must agree, and a note that nothing explains counts as one."""
    logarithm: str = ""
    sign: int = 1
    band: tuple[float, float] | None = None
    window: float | None = None
    instrument: str = ""
    """Whose usual band applies, where none is stated."""
    frame: str = ""
    system: str = ""
    sigmas: float = 1.0
    """The confidence level of its errors."""
    companions: "list[Meaning]" = default(default_factory=list)
    """Its columns of errors and of limit marks."""
    conflicts: list[str] = default(default_factory=list)

    def option(self, note: str = "", field: str = "") -> str:
        """The option that reads the column as a field, with a note added."""
        text = self.column.chosen.get(self.field, self.column.header) + f" ({note})" * bool(note)
        return f"--column '{field or self.field}={text}'"


def _in_unit(unit: str, is_timed: bool) -> Facts:
    is_log = unit.startswith("[") and unit.endswith("]")  # CDS's mark
    text, facts = take_facts(unit[1:-1] if is_log else unit, is_timed)
    return (*facts, *units_in(text), *[("logarithm", "log10")] * is_log)


def _in_prose(text: str, field: str) -> Facts:
    """A description also speaks of other things, so only what fits the field counts."""
    is_log = re.match(r"(?i)(?:\?\S*|\[.*?\]|\W)*(?:decimal |natural )?(?:log|ln\b)", text)
    wanted = {
        "band": field in BRIGHTNESS,
        "instrument": field in BRIGHTNESS and not re.search(r"(?i)\b(?:or|otherwise)\b", text),
        "window": field in BRIGHTNESS[1:],
        "logarithm": is_log,
        "frame": field.endswith(("t90", "epeak", "e_folding"))
        or ("rest" in text.lower() and field in BRIGHTNESS),
        "system": field.startswith(("uvot", "mag")),
        "sigmas": field.endswith("_err") and not re.search(r"(?i)90 ?% of|T_?\{?90", text),
    }
    text = re.sub(r"(?i)natural log\w*", "ln", text).replace("{sigma}", " sigma")
    return tuple(fact for fact in take_facts(text)[1] if wanted[fact[0]])


def describe(
    column: RawColumn, field: str = "", known: Mapping[str, str] = FIELD_OF_KEY
) -> Meaning:
    """The column as the given field, or as the one that its publisher or its header names.

    The file and the user must agree. A description and a publisher add what they leave out.
    """
    _, stem, role, _ = parse_header(column.header)
    _, named, named_role, _ = parse_header(column.published or column.header)
    if field:
        role = "error" if field.endswith("_err") else "value"
    elif named in known and not (named == "zmax" and _HORIZON.search(column.description)):
        field, role = known[named] + "_err" * (named_role == "error"), named_role
        units = column.unit + str(dict(parse_header(column.header).facts).get("unit"))
        if re.search(r"(?i)\bph", units):
            field = field.replace("peak_flux", "peak_photon_flux")
    meaning, is_timed = Meaning(column, field, role), "flux" in field
    option = column.chosen.get(field, "")
    meaning.sign = -1 if option.startswith("-") and not column.header.startswith("-") else 1
    by_user = () if option in ("", column.header) else parse_header(option, is_timed).facts
    stated = [
        *parse_header(column.header, is_timed).facts,
        *_in_unit(column.unit.strip(), is_timed),
    ]
    overruled = {name for name, _ in by_user} | {
        name for name, _ in stated if name in ("instrument", "frame")
    }
    stated += [
        *by_user,
        *(f for f in _in_prose(column.description, field) if f[0] not in overruled),
    ]
    facts: dict[str, list[Any]] = {}
    for name, value in stated:
        value = 1.024 if (name, value) == ("window", 1) else value
        facts[name] = list(dict.fromkeys([*facts.get(name, ()), value]))
    usual = dict(parse_header(column.published or "", is_timed).facts)
    if is_timed and (match := _HEASARC_FLUX.fullmatch(stem)):
        usual = (
            {"window": int(match[1]) / 1000}
            | ({"instrument": "gbm"} if "flux" in stem else {})
            | usual
        )
    if re.fullmatch(r"(?:flnc|pflx).*(?:flnc|flux)b", stem):  # HEASARC's mark for BATSE's band
        usual["instrument"] = "batse"
    facts = {name: [value] for name, value in usual.items()} | facts
    meaning.units = facts.pop("unit", [])
    for name, values in facts.items():
        setattr(meaning, name, values[0])
        if len(values) > 1 and name != "instrument":
            meaning.conflicts.append(f"has two values for its {name}, {values[0]} and {values[1]}")
    return meaning


def _rank(meaning: Meaning) -> tuple[Any, ...]:
    """Of a field's columns the lowest is read: the user's, a publisher's, then the plainest."""
    column, (key, stem, _, _) = meaning.column, parse_header(meaning.column.header)
    is_indirect = meaning.field in INDIRECT or meaning.frame == "rest"
    is_qualified = key != stem and not column.published
    order = NAME_KEYS.index(stem) if stem in NAME_KEYS else 0
    return (
        meaning.field not in column.chosen,
        is_indirect,
        bool(meaning.logarithm),
        is_qualified,
        order,
    )


def _affinity(companion: Meaning, owner: Meaning) -> int:
    """How surely a column of errors or marks is this column's; 0 if it is not."""
    theirs, ours = (parse_header(each.column.header) for each in (companion, owner))
    stated, own = dict(theirs.facts), dict(ours.facts)
    same = [
        stated.get(f) == own.get(f) for f in ("logarithm", "frame", "instrument", "band", "window")
    ]
    is_alias = bool(owner.field) and companion.field.removesuffix("_err") == owner.field
    is_named = theirs.stem == ours.stem
    differs = any(stated.get(f, own.get(f)) != own.get(f) for f in ("frame", "instrument", "band"))
    if companion.field in companion.column.chosen:
        return is_alias * (10 + (owner.field in owner.column.chosen))
    return (is_named or is_alias) * (same[0] and not differs) * (1 + 6 * is_named + sum(same))


def match_fields(table: RawTable) -> tuple[dict[str, Meaning], list[Meaning], list[str]]:
    """Each field's column, the columns that are left, and any fields that two columns claim."""
    meanings = [describe(c, field) for c in table.columns for field in c.chosen or [""]]
    owners = sorted((each for each in meanings if each.role == "value"), key=_rank)
    by_word: dict[str, list[Meaning]] = {}
    for each in owners:
        for word in (parse_header(each.column.header).stem, each.field):
            by_word.setdefault(word, []).append(each)
    for each in meanings:
        stem, field = parse_header(each.column.header).stem, each.field.removesuffix("_err")
        if each.role != "value" and (kin := by_word.get(stem, []) + by_word.get(field or "?", [])):
            best = max(kin, key=lambda owner: _affinity(each, owner))
            best.companions += [each] * bool(_affinity(each, best))
    matched: dict[str, Meaning] = {}
    problems = []
    for each in (each for each in owners if each.field not in ("", "ignore")):
        field = INDIRECT.get(each.field, each.field)
        first = matched.setdefault(field, each)
        # A place is often given both in degrees and in hours.
        if (
            first is not each
            and _rank(first) == _rank(each)
            and field not in (*PLACE, "e_iso", "l_iso")
        ):
            problems.append(
                f"columns {first.column.header!r} and {each.column.header!r} could both be "
                f"{field}; choose one, as with {first.option()}"
            )
    if "name" not in matched and (column := _name_column(table)):
        matched["name"] = Meaning(column, "name", "value")
    used = [id(each.column) for each in matched.values()]
    used += [id(companion.column) for each in owners for companion in each.companions]
    is_left = (each for each in meanings if each.role == "value" or each.field[:-4] in matched)
    return matched, [each for each in is_left if id(each.column) not in used], problems


def _name_column(table: RawTable) -> RawColumn | None:
    """Where none is called `name`: one that holds bursts' names, or else any identifiers."""
    free = [column for column in table.columns if not column.chosen]
    for column in (column for column in free if NAME_LIKE.search(column.header)):
        texts = [cell_text(cell) for cell in column.fetch()[:50]]
        if 2 * sum(bool(_BURST_NAME.fullmatch(text)) for text in texts) > len(texts):
            return column
    by_key = {parse_header(column.header).key: column for column in reversed(free)}
    return next((by_key[key] for key in FALLBACK_NAME_KEYS if key in by_key), None)
