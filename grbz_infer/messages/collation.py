"""Sorting rows into bursts, with what messages correct in each other put right.

One message, a merged file and the tracker all come through here, so they give the same answer.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from math import inf, nan
from typing import NamedTuple

import numpy as np

from grbz_infer.arrays import Indices, Mask
from grbz_infer.bursts import marks
from grbz_infer.bursts.identity import identify, rows_named
from grbz_infer.bursts.instruments import CODE_OF, INSTRUMENTS
from grbz_infer.bursts.measurements import Fault, Measurement, Measurements, objects
from grbz_infer.bursts.merging import merge
from grbz_infer.bursts.names import bare_name, name_kind
from grbz_infer.bursts.photometry import CIRCULAR, Photometry
from grbz_infer.messages import corrections
from grbz_infer.messages.message import Message
from grbz_infer.messages.points import with_usable_points
from grbz_infer.physics.elementwise import or_else

MAX_MESSAGES = 1000
"""Of one burst. GRB 221009A has about 150."""
TOO_MANY = Fault(
    "invalid_input",
    f"a burst may have {MAX_MESSAGES:,} messages; give different bursts different names",
)
ADDS_NOTHING = Fault("skipped", "the message adds nothing to what is known of the burst")

_NO_USABLE_POINT = Fault("missing_input", "no point is known to be from the first three days")
_MOST_REASONS = 200
_NAME_KINDS = ("gcn", "date", "transient", "fermi", None)
"""The best first."""


class Collated(NamedTuple):
    """Rows, and their bursts."""

    rows: Measurements
    """In their first order. A message's has its burst's names, and only what still counts."""
    burst_of: Indices
    """In order of appearance; -1 for a replaced version, and for a circular about no burst."""
    order: Indices
    """The bursts' rows, in an order that does not depend on that of the messages."""

    def merged(self) -> Measurements:
        """A row for each burst."""
        if self.rows.messages is not None:
            rows = replace(self.rows, messages=None, aliases=None)
            return merge(rows.take(self.order), self.burst_of[self.order])
        is_each_alone = self.burst_of.max(initial=-1) + 1 == len(self.rows)
        return self.rows if is_each_alone else merge(self.rows, self.burst_of)

    def rows_of(self, name: str) -> Mask:
        """Which rows are of the burst that has this among its names."""
        burst_of, (names, row_of) = self.burst_of, self.rows.all_names()
        is_used = burst_of[row_of] >= 0
        return np.isin(burst_of, burst_of[row_of[is_used][rows_named(names[is_used], name)]])

    def take(self, rows: Mask) -> "Collated":
        """The rows of some whole bursts."""
        order = (np.cumsum(rows) - 1)[self.order[rows[self.order]]]
        return Collated(self.rows.take(rows), _by_appearance(self.burst_of[rows]), order)


def alone(message: Message) -> Message:
    """The message as it is settled if no other is of its burst."""
    return _settled([message._replace(name=message.label)], nan)[0]


def as_rows(messages: Sequence[Message], *, each_alone: bool = False) -> Measurements:
    """A row for each message, to be collated. With `each_alone`, they can also be scored so."""
    rows = _table(map(as_measurement, map(alone, messages)) if each_alone else map(_row, messages))
    return replace(rows, messages=objects(messages), aliases=objects([m.aliases for m in messages]))


def as_measurement(settled: Message) -> Measurement:
    """What there is to score."""
    return _row(settled)._replace(photometry=Photometry(settled.points) if settled.points else None)


def _row(message: Message) -> Measurement:
    code = CODE_OF.get(message.instrument)
    values = message.values if code is None else {**message.values, marks.INSTRUMENT: code}
    return Measurement(message.label, values, message.fault)


def _table(rows: Iterable[Measurement]) -> Measurements:
    """Each reason costs a mask as long as the table, and some quote the value that is wrong."""
    seen: set[Fault] = set()

    def with_few_reasons(row: Measurement) -> Measurement:
        if row.fault and row.fault not in seen:
            if len(seen) >= _MOST_REASONS:
                reason = "too many reasons to list; grbz-infer stream gives each"
                return row._replace(fault=Fault(row.fault.status, reason))
            seen.add(row.fault)
        return row

    return Measurements.of(list(map(with_few_reasons, rows)))


def collate(rows: Measurements, known_aliases: Mapping[str, str] | None = None) -> Collated:
    """Number each row's burst. `known_aliases` is as for `identify`."""
    if rows.messages is None:
        return Collated(rows, identify(rows, known_aliases), np.arange(len(rows)))
    every: list[Message | None] = rows.messages.tolist()
    others = np.flatnonzero([message is None for message in every])
    current = _current(every)
    if rows.photometry is not None:
        current |= _with_tables_values(rows, current)
    numbers, settled = _sorted(current, rows.take(others), known_aliases)
    order = np.concatenate([others, list(settled)]).astype(np.intp)
    burst_of = np.full(len(rows), -1)
    burst_of[order] = numbers
    return Collated(_rewritten(rows, settled, burst_of), _by_appearance(burst_of), order)


def bursts_in(messages: Sequence[Message]) -> list[dict[int, Message]]:
    """`collate` without a table: each burst's settled messages, by their places in the list."""
    numbers, settled = _sorted(_current(messages), None, None)
    bursts: dict[int, dict[int, Message]] = defaultdict(dict)
    for burst, (place, message) in zip(numbers.tolist(), settled.items(), strict=True):
        bursts[burst][place] = message
    return list(bursts.values())


def collated_of(bursts: Sequence[Collection[Message]]) -> Collated:
    """Settled bursts, ready to score. Of the messages without values, one row stands for all."""
    kept = []
    photometry: list[Photometry | None] = []
    for burst in bursts:
        plain = {message.fault: message for message in burst if not message.values}
        kept.append([*plain.values(), *(message for message in burst if message.values)])
        points = Photometry(point for message in burst for point in message.points)
        photometry += [points, *[None] * (len(kept[-1]) - 1)]
    rows = _ranked_rows([message for own in kept for message in own]).with_photometry(photometry)
    burst_of = np.repeat(np.arange(len(kept)), list(map(len, kept)))
    return Collated(rows, burst_of, np.arange(len(rows)))


def _sorted(
    current: dict[int, Message], tabled: Measurements | None, known: Mapping[str, str] | None
) -> tuple[Indices, dict[int, Message]]:
    """The burst of each table's row and then of each message that is kept, and those, settled."""
    messages = [m if m.name else m._replace(name=m.label) for m in current.values()]
    corrections.correct_names(messages)
    current = _about_bursts(dict(zip(current, messages, strict=True)))
    numbers = _identified(list(current.values()), tabled, known)
    catalogued, tables = np.full(len(numbers), nan), len(numbers) - len(current)
    if tabled is not None:
        np.fmin.at(catalogued, numbers[:tables], tabled.column("trigger_time"))
    rows_of = defaultdict(list)
    for row, burst in zip(current, numbers[tables:].tolist(), strict=True):
        rows_of[burst].append(row)
    namesakes = Counter[str]()
    for burst, own in rows_of.items():
        messages = _settled([current[row] for row in own], float(catalogued[burst]), namesakes)
        current.update(zip(own, messages, strict=True))
    return numbers, current


def _current(messages: Sequence[Message | None]) -> dict[int, Message]:
    """The messages by row, the oldest first, without the versions that an edit replaced."""
    latest: dict[tuple[bool, float], tuple[int, Message]] = {}
    for row, message in enumerate(messages):
        if message is not None:
            key = (False, row) if message.circular_id is None else (True, message.circular_id)
            if key not in latest or message.supersedes(latest[key][1]):
                latest[key] = row, message
    return dict(sorted(latest.values(), key=lambda pair: _age(pair[1])))


def _with_tables_values(rows: Measurements, messages: Mapping[int, Message]) -> dict[int, Message]:
    """A table of photometry may have given its burst's rows a time, a place or a redshift."""
    held = rows.points()
    return {
        row: message._replace(values={**rows.given(row), **message.values})
        for row, message in messages.items()
        if (points := held[row]) and (points.source != CIRCULAR).any()
    }


def _age(message: Message) -> tuple[float, int, float, str]:
    if message.circular_id is not None:
        return message.circular_id, 0, 0, ""
    # A retraction need not repeat its series' count.
    record = message.record_number or (message.is_not_grb << 62)
    content = repr(message._replace(values=dict(sorted(message.values.items()))))
    return message.rank, record, message.sent or 0, content


def _about_bursts(messages: dict[int, Message]) -> dict[int, Message]:
    """Without the circulars that neither name nor measure one, unless there is nothing else."""
    kept = {
        row: message
        for row, message in messages.items()
        if message.name
        or message.measures
        or not message.fault
        or message.fault.status != "skipped"
    }
    return kept or messages


def _identified(
    messages: Sequence[Message], tabled: Measurements | None, known: Mapping[str, str] | None
) -> Indices:
    """Most messages have only a name to go by, so the first with each name stands for the rest."""
    distinct: dict[object, tuple[int, Message]] = {}
    places = []
    for index, each in enumerate(messages):
        is_plain = each.circular_id and not (each.aliases or "trigger_time" in each.values)
        key = each.name if is_plain and each.name else index
        places.append(distinct.setdefault(key, (len(distinct), each))[0])
    if len(distinct) == 1 and not tabled:
        return np.zeros(len(messages), np.intp)
    messages = [message for _, message in distinct.values()]
    own = as_rows(messages)
    # Plain records are rows of one catalogue. Any other message speaks for itself.
    is_record = np.array([not (m.subject or m.series or m.circular_id) for m in messages], bool)
    own.values[marks.CATALOGUE] = np.where(is_record, -1, -2.0 - np.arange(len(messages)))
    numbers = identify(Measurements.concatenate([tabled, own]) if tabled else own, known)
    tables = len(numbers) - len(own)
    return np.append(numbers[:tables], numbers[tables:][places])


def _settled(
    messages: list[Message], catalogued_trigger: float, namesakes: Counter[str] | None = None
) -> list[Message]:
    """One burst's messages, corrected, with their points timed, and under the burst's names."""
    name, aliases = _names(messages)
    had_something = any(message.measures for message in messages)
    if namesakes is not None and name and (had_something or any(m.corrects for m in messages)):
        namesakes[name] += 1  # the lines of a stream know a burst by its name alone
        if namesakes[name] > 1:
            name, aliases = f"{name} ({namesakes[name]})", (name, *aliases)
    if len(messages) > MAX_MESSAGES:
        return [Message(name, fault=TOO_MANY, aliases=aliases)] * len(messages)

    corrections.correct_values(messages)
    trigger = or_else(_trigger(messages), catalogued_trigger)
    is_corrected = any(message.measures for message in messages)
    if any(message.points for message in messages):
        messages = with_usable_points(messages, trigger)
    nothing_left = None
    if had_something and not any(message.measures for message in messages):
        nothing_left = _NO_USABLE_POINT if is_corrected else corrections.WITHDRAWN
        if any(message.fault == corrections.NOT_A_GRB for message in messages):
            messages = [each._replace(fault=corrections.NOT_A_GRB) for each in messages]
    settled = []
    for message in messages:
        values, fault = message.values, message.fault
        if "trigger_time" in values:
            values = {**values, "trigger_time": trigger}
        if not fault or fault.status == "skipped":
            # A message that was skipped as too little by itself may complete the others.
            fault = None if message.measures else nothing_left or fault or ADDS_NOTHING
        if (name, aliases, values, fault) != (
            message.name,
            message.aliases,
            message.values,
            message.fault,
        ):
            message = message._replace(name=name, aliases=aliases, values=values, fault=fault)
        settled.append(message)
    return settled


def _trigger(messages: Sequence[Message]) -> float:
    """Observers count from the trigger of the instrument that gave them the position."""

    def error(message: Message) -> float:
        own = INSTRUMENTS[int(CODE_OF.get(message.instrument, 0))].position_error
        return own if "ra" in message.values else inf

    timed = [message for message in messages if "trigger_time" in message.values]
    return min(timed, key=error).values["trigger_time"] if timed else nan


def _names(messages: Sequence[Message]) -> tuple[str, tuple[str, ...]]:
    """The burst's best name, and all its others. One that is only mentioned comes last."""
    rank: dict[str, tuple[bool, int, float]] = {}
    for place, message in enumerate(messages):
        for name in filter(None, (message.name, *message.aliases)):
            if name not in rank or rank[name][0]:
                tells = bool(message.aliases) or message.corrects or message.measures
                rank[name] = (not tells, _NAME_KINDS.index(_kind(name)), place if tells else inf)
    names = (
        sorted(rank, key=rank.__getitem__)
        or [
            f"GCN {message.circular_id}"
            for message in messages
            if message.circular_id and message.measures
        ][:1]
    )
    return "".join(names[:1]), tuple(names[1:])


def _kind(name: str) -> str | None:
    bare = bare_name(name)
    return "transient" if bare[:2] == "EP" and name_kind(bare[2:]) else name_kind(bare)


def _ranked_rows(settled: Sequence[Message]) -> Measurements:
    """They come with the oldest first. A plain record ranks with a table's rows."""
    rows = as_rows(settled)
    is_ranked = [message.circular_id is not None or bool(message.series) for message in settled]
    rows.values[marks.RANK] = np.where(is_ranked, np.arange(len(rows)), nan)
    return rows


def _rewritten(
    rows: Measurements, settled: Mapping[int, Message], burst_of: Indices
) -> Measurements:
    """The rows with the settled messages in their places. A burst's first has all its points."""
    places, own = np.fromiter(settled, np.intp), _ranked_rows(list(settled.values()))
    bursts = defaultdict(list)
    for row, number in zip(settled, burst_of[places].tolist(), strict=True):
        bursts[number].append(row)
    source = np.arange(len(rows)) + len(own)
    source[places] = np.arange(len(own))
    joined = Measurements.concatenate([own, rows]).take(source)
    held, photometry = rows.points(), joined.points()
    for burst in bursts.values():
        parts = {"": Photometry(point for row in burst for point in settled[row].points)}
        for points in filter(None, (held[row] for row in burst)):
            # A table of photometry is given to every row of its burst, and counts once.
            tabled = points.take(points.source != CIRCULAR)
            parts.setdefault(repr(list(tabled)), tabled)
        photometry[burst[0]] = Photometry.concatenate(list(parts.values()))
    return joined.with_photometry(photometry)


def _by_appearance(burst_of: Indices) -> Indices:
    _, first, inverse = np.unique(burst_of[burst_of >= 0], return_index=True, return_inverse=True)
    numbers = np.full(len(burst_of), -1)
    numbers[burst_of >= 0] = first.argsort().argsort()[inverse]
    return numbers
