"""Which burst each row is of, and what else the table says of those bursts."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from math import nan

import numpy as np

from grbz_infer.arrays import Floats
from grbz_infer.bursts.fields import BRIGHTNESS, PLACE, SAME_REDSHIFT
from grbz_infer.bursts.names import bare_name, named_day
from grbz_infer.errors import InputError
from grbz_infer.physics.elementwise import given
from grbz_infer.readers.limits import MAX_NAME_LENGTH
from grbz_infer.readers.photometry.columns import Columns, Distinct, listed, meanings_of
from grbz_infer.readers.photometry.vocabulary import NAMES, OF_THE_BURST
from grbz_infer.readers.tables.cells import is_missing
from grbz_infer.readers.tables.headers import FALLBACK_NAME_KEYS, field_of, parse_header
from grbz_infer.readers.tables.meaning import Meaning, match_fields
from grbz_infer.readers.tables.reading import Reading
from grbz_infer.readers.tables.table import NAME_LIKE, RawColumn, RawTable

_TRANSIENT = re.compile(
    r"(?i)(?:grb|bn|ep|sb|xrf)[ _-]?\d{6}.*|\d{6}[a-z]{1,2}"
    r"|(?:at|sn|ztf|goto|atlas|i?ptf|ps|gaia)?[ _-]?(?:20)?\d\d[a-z]{2,7}|(?:at|sn) ?\d{4}[a-z]"
)
_SEEN = 200


def _holds_bursts(key: str, labels: Distinct, others: Collection[str]) -> bool:
    stated, repeats = labels.stated()[:_SEEN], len(labels.texts) < len(labels.code)
    is_listed = [bare_name(text) in others for text in stated]
    if key in ("id", "grbid", "triggername") and stated and (repeats or all(is_listed)):
        return True  # the numbers of points would not repeat
    is_named = [_TRANSIENT.fullmatch(t) or (repeats and given(named_day(t))) for t in stated]
    is_sure = key != "id" and (any(is_listed) or (key in NAMES and len(stated) > 1))
    return is_sure or 2 * sum(map(bool, is_named)) > len(stated)


def _name_column(columns: Columns, others: Collection[str]) -> RawColumn | None:
    free = [column for column in columns.unread() if "name" in column.chosen] or columns.unknown()
    if named := [column for column in free if column.chosen or field_of(column.header) == "name"]:
        return match_fields(RawTable(named, columns.table.rows))[0]["name"].column
    for column in sorted(free, key=lambda column: parse_header(column.header).key not in NAMES):
        is_usual = (key := parse_header(column.header).key) in (*NAMES, *FALLBACK_NAME_KEYS)
        if (is_usual or NAME_LIKE.search(column.header)) and _holds_bursts(
            key, columns.peek(column), others if is_usual else ()
        ):
            return column
    return None


def read_names(columns: Columns, others: Collection[str]) -> Distinct:
    """The rows' names. `others` has the bare names in the other inputs."""
    found = _name_column(columns, others)
    labels = columns.labels(Meaning(found, "name", "value") if found else None)
    if found and max(map(len, labels.texts)) > MAX_NAME_LENGTH:
        raise InputError(
            f"column {found.header!r} has a name over the limit of {MAX_NAME_LENGTH} characters"
        )
    for column in columns.unknown():  # TOM Toolkit's telescopes
        if column.header.lower() == "source":
            columns.found.setdefault("telescope", [Meaning(column, "telescope", "value")])
    return labels


def read_fields(columns: Columns, names: Distinct) -> dict[str, Floats]:
    """For each name, the first value that its rows give of each field of the burst's."""
    matched = match_fields(RawTable(columns.unread(), columns.table.rows))[0]
    own = [
        each.column
        for field, meaning in matched.items()
        if field in OF_THE_BURST
        for each in (meaning, *meaning.companions * (field not in PLACE))
    ]
    if not own:
        return {}
    # A time of day takes its date from the name.
    named = [RawColumn.of("name", np.array(names.texts)[names.code])] * ("trigger_time" in matched)
    reading = Reading(RawTable([*named, *own], columns.table.rows))
    faults = [fault.reason for rows, fault in reading.bursts.faults if rows.any()]
    for problem in (*reading.problems, *faults):
        raise InputError(problem)
    for field, headers in reading.used.items():
        for column in (column for column in own if column.header in headers):
            columns.use(field, column)
    fields = {}
    for field, values in reading.values.items():
        rows = np.flatnonzero(given(values))[::-1]
        fields[field] = first = np.full(len(names.texts), nan)
        first[names.code[rows]] = values[rows]
        if field == "redshift" and (abs(values / first[names.code] - 1) > SAME_REDSHIFT).any():
            raise InputError(
                "the rows of one burst have different redshifts; give each burst a name, or add "
                + matched[field].option(field="ignore")
            )
    return fields


def catalogue_in(
    table: RawTable,
    columns: Columns,
    names: Distinct,
    filters: Mapping[str, Mapping[str, RawColumn]],
) -> RawTable | None:
    """If the table also has gamma rays, those: a row for each burst and T90, not for each point.

    `columns` are those of its long shape, and `filters` has any columns for each filter.
    """
    own = {id(column) for each in filters.values() for column in each.values()}
    own |= {id(m.column) for m in meanings_of(table) if m.field not in ("ebv", "telescope")}
    roles = dict.fromkeys(columns.used.get("name", ()), "name")
    roles |= {column.header: "ignore" for column in table.columns if id(column) in own}
    rest = [
        replace(c, chosen={roles[c.header]: c.header}) if c.header in roles else c
        for c in table.columns
    ]
    matched = match_fields(table := replace(table, columns=rest))[0]
    if "t90" not in matched or matched.keys().isdisjoint(BRIGHTNESS):
        return None
    for field, meaning in matched.items():
        read = {each.column.header for each in (meaning, *meaning.companions)}
        for column in (each for each in columns.unread() if each.header in read - {"ebv"}):
            columns.use(field, column)
    columns.notes += [f"{listed(filters)} were read as the afterglow's magnitudes"] * bool(filters)
    burst, durations = names.code[:: columns.step], Distinct.of(matched["t90"].column)
    is_blank = durations.map(is_missing, bool)
    is_spare = is_blank & np.isin(burst, burst[~is_blank])
    first = np.unique(burst * len(durations.texts) + durations.code, return_index=True)[1]
    rows = np.sort(first[~is_spare[first]])
    return table if len(rows) == table.rows else table.take(rows)
