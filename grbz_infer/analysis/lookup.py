"""What is known of any past burst's distance, from the table that comes with the package."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cache, cached_property
from math import nan
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from grbz_infer.arrays import Indices
from grbz_infer.bursts import marks, register
from grbz_infer.bursts.columns import Column, Labels
from grbz_infer.bursts.fields import PLACE
from grbz_infer.bursts.measurements import Fault, Measurements, objects
from grbz_infer.bursts.register import column, labels
from grbz_infer.errors import InputError
from grbz_infer.inference.closed_form import Base
from grbz_infer.inference.evidence import evidence_names
from grbz_infer.inference.flags import flag_names
from grbz_infer.inference.gridded import Gridded
from grbz_infer.inference.model import Model
from grbz_infer.inference.packing import unpack
from grbz_infer.inference.scoring import NUMBERS
from grbz_infer.manifests import DEFAULT_MODEL, SWIFT_MODEL
from grbz_infer.results import Origin, Result, Results, Scores

MODELS = (DEFAULT_MODEL, SWIFT_MODEL)
MARKS = (marks.INSTRUMENT, *dict.fromkeys(marks.LENT_BY.values()))
"""The instruments' codes, from which `evidence` is spelt."""
SCORES = tuple(each.name for each in fields(Scores) if not each.name.startswith("grid"))
DESCRIPTIONS = {
    "trigger_time": "Trigger time, as an MJD in UTC",
    **{name: PLACE[name].meaning for name in ("ra", "dec", "position_err")},
    "names": "All the burst's names, separated by commas",
    "burst_class": "long, short, merger or unknown",
    "z_source": "The lists or the circular that give z_measured, or else z_reported",
    "held_out": "Whether the models were trained on it, so that p(z) is from a refit without it",
    "circulars": "The GCN Circulars that any value was read from, separated by commas",
}
"""The columns that follow the result columns."""
_TEXTS = ("burst_class", "z_source")


@dataclass(slots=True)
class Entry(Result):
    """A burst of the table: its result, and who, when and where it was."""

    trigger_time: float = nan
    """MJD."""
    ra: float = nan
    dec: float = nan
    position_err: float = nan
    names: tuple[str, ...] = ()
    burst_class: str = ""
    z_source: str = ""
    held_out: bool = False
    circulars: tuple[float, ...] = ()
    trust: str = ""
    """How held-out bursts with such evidence fared."""

    def to_dict(self) -> dict[str, Any]:
        """The result columns and the table's own, ready for `json.dumps`."""
        own = {name: getattr(self, name) for name in DESCRIPTIONS}
        own = {name: value if value == value else None for name, value in own.items()}
        lists = {"names": list(self.names), "circulars": list(self.circulars)}
        return Result.to_dict(self) | own | lists


class Entries(Results):
    """`Results` of the table's bursts, with its own columns too. A row is an `Entry`."""

    def __getattr__(self, name: str) -> NDArray[Any]:
        return self._column(name).array() if name in DESCRIPTIONS else super().__getattr__(name)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return getattr(self, key) if key in DESCRIPTIONS else super().__getitem__(key)
        is_one = not isinstance(key, slice) and not np.ndim(key)
        return _entry(int(self._rows[key])) if is_one else self.take(key)

    @cached_property
    def _rows(self) -> Indices:
        return np.array(list(map(register.row_named, self.measurements.names.tolist())), np.intp)

    def take(self, rows: Any) -> Results:
        """The entries that a mask, a slice or row numbers pick."""
        vars(taken := super().take(rows)).pop("_rows", None)
        return taken

    def row_named(self, name: str) -> int:
        """A burst's row, by any of its names."""
        found = np.flatnonzero(self._rows == register.row_named(name))
        return int(found[0]) if len(found) else super().row_named(name)

    def metadata(self) -> dict[str, Any]:
        """The provenance of the table itself, and the day on which its data end."""
        hashes = {key: column(key).item().decode() for key in ("modelsha", "aglowsha")}
        own = {"model": ",".join(MODELS), **hashes, "dataend": register.last_day()}
        return super().metadata() | own

    def columns(self) -> list[Column]:
        """The result columns, and then the table's own."""
        results = [each for each in super().columns() if each.name not in DESCRIPTIONS]
        return results + list(map(self._column, DESCRIPTIONS))

    def _column(self, name: str) -> Column:
        if name not in DESCRIPTIONS:
            return super()._column(name)
        data: NDArray[Any] | Labels
        if name in _TEXTS:
            data = labels(name)[self._rows]
        elif name == "circulars":
            data = np.array([",".join(map(str, _circulars(row))) for row in self._rows], str)
        else:
            data = column(name)[self._rows].astype(str if name == "names" else column(name).dtype)
        unit = PLACE[name].unit if name in PLACE else ""
        return Column(name, data, unit, DESCRIPTIONS[name], exact=name in PLACE)


def _circulars(row: int) -> tuple[float, ...]:
    counts = column("circular_counts")
    numbers = column("circulars")[int(counts[:row].sum()) :][: counts[row]].tolist()
    return tuple(int(number) if number % 1 == 0 else number for number in numbers)


def _text(name: str, row: int) -> str:
    return str(column(f"{name}_labels")[column(name)[row]].decode())


@cache
def _faults() -> list[Fault]:
    return [Fault(status.decode(), reason.decode()) for status, reason in column("faults").tolist()]


def _grids(places: Indices | int) -> Gridded:
    return Gridded(unpack(column("masses")[:, places]), *column("spans")[:, places])


def _entry(row: int) -> Entry:
    """It needs no model, which would take longer to load than the table does."""
    score = {name: column(name)[..., row].tolist() for name in SCORES}
    codes = {name: float(column(name)[row]) for name in MARKS}
    closed = Base(column("bases")[score["base_index"]]), score["location"], score["scale"]
    status, reason = _faults()[score["fault_index"]]
    return Entry(
        name=(names := register.names_of(row))[0],
        **dict(zip(NUMBERS, score["numbers"], strict=True)),
        model=MODELS[score["model_index"]],
        status=status,
        flags=flag_names(score["flags"]),
        reason=reason,
        evidence=evidence_names(score["evidence"], codes),
        z_reported_kind=("", *marks.REPORTED_KINDS)[score["reported_kind"]],
        _form=_grids(place) if (place := int(column("grid")[row])) >= 0 else closed,
        **{name: column(name)[row].item() for name in (*PLACE, "held_out")},
        names=names,
        burst_class=_text("burst_class", row),
        z_source=_text("z_source", row),
        circulars=_circulars(row),
        trust=_text("trust", row),
    )


def _entries(rows: Indices) -> Entries:
    from grbz_infer.inference.afterglow.model import AfterglowModel
    from grbz_infer.inference.terms.afterglow import TERM as AFTERGLOW

    arrays: dict[str, Any] = {name: column(name)[..., rows] for name in SCORES}
    scores, places = Scores(**arrays), column("grid")[rows]
    scores.numbers = scores.numbers.astype(np.float64)
    if len(gridded := np.flatnonzero(places >= 0)):
        scores.keep_grids([(gridded, _grids(places[gridded]))])
    names = list(map(register.names_of, rows.tolist()))
    values = {name: column(name)[rows].astype(np.float64) for name in (*PLACE, *MARKS)}
    classes = labels("burst_class")[rows].expand()
    values[marks.CALLED_SHORT] = np.where(classes == "short", 1.0, nan)
    bursts = Measurements(np.array([own[0] for own in names], str), values)
    bursts.aliases = objects([own[1:] for own in names])
    origin = Origin(bursts, np.arange(len(rows)), {"model": None, "seed": 0, "threads": None})
    afterglow = AfterglowModel().manifest if scores.rests_on(AFTERGLOW) else None
    entries = Entries(bursts, scores, _faults(), list(map(Model, MODELS)), origin, afterglow)
    entries._bases = list(map(Base, column("bases")))  # each refit has its own
    entries._rows = rows
    return entries


@overload
def lookup(names: str) -> Entry: ...  # type: ignore[overload-overlap]
@overload
def lookup(names: Iterable[str] | None = None) -> Entries: ...
def lookup(names: Any = None) -> Entry | Entries:
    """One name's `Entry`; `Entries` for a list of names, in its order; or without one, all.

    A name may be GCN's, Fermi's, Einstein Probe's or a trigger's. One that the table lacks raises
    `InputError`, with the nearest names.
    """
    if names is None:
        return _entries(np.arange(len(column("day"))))
    if isinstance(names, str | bytes) or not isinstance(names, Iterable):
        return _entry(_row(names))
    return _entries(np.array(list(map(_row, names)), np.intp))


def _row(name: object) -> int:
    if not isinstance(name, str | bytes):
        raise InputError(f"a burst's name is text, such as '090423', not {name!r:.40}")
    return register.row_named(name if isinstance(name, str) else name.decode(errors="replace"))
