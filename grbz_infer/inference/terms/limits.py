"""Limits on the redshift, which cut p(z) off."""

from collections.abc import Iterator

from grbz_infer.bursts.fields import LIMITS
from grbz_infer.inference.flags import CONFLICT
from grbz_infer.inference.gridded import tabulate
from grbz_infer.inference.terms.term import Case, Clue, Contribution, Term

LIMIT = Clue("limit", "the limits on z", LIMITS, "cut off at the given limits")
_UNLIKELY = 0.01  # a limit that leaves less of p(z) is in conflict with the rest


def _weigh(case: Case) -> Contribution:
    after, kept = tabulate(case.before, *map(case.bursts.column, LIMITS))
    return Contribution(after, {LIMIT.name: True}, CONFLICT * (kept < _UNLIKELY))


def _explain(case: Case) -> Iterator[str]:
    kept = tabulate(case.before, *map(case.bursts.column, LIMITS))[1][0]
    values = case.bursts.given(0)
    yield f"Limits on z, which leave {kept:.0%} of the probability:"
    yield from (f"  {name} = {values[name]:.4g}" for name in LIMITS if name in values)


TERM = Term("limits", (LIMIT,), _weigh, _explain)
