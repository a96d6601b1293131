"""The host galaxy as a term. Nothing else speaks for a near burst."""

from collections.abc import Iterator

import numpy as np

from grbz_infer.bursts.fields import HOST
from grbz_infer.inference.gridded import Gridded
from grbz_infer.inference.terms.term import Case, Clue, Contribution, Term

GALAXY = Clue(
    "host",
    "the host galaxy",
    HOST,
    "multiplied by the likelihood of the galaxy at the afterglow's position, which may be a chance "
    "alignment, fitted to hosts in the GCN Circulars and in Blanchard et al. 2016",
)


def _weigh(case: Case) -> Contribution:
    after = case.masses() * np.add(*case.likelihoods.host.likelihood(case.bursts))
    return Contribution(Gridded(after / after.sum(axis=1, keepdims=True)), {GALAXY.name: True})


def _explain(case: Case) -> Iterator[str]:
    values = case.bursts.given(0)
    is_seen = "host_mag" in values or "host_z" in values
    yield "Host galaxy:"
    for name in (name for name in HOST if name in values):
        is_outranked = is_seen and name == "host_mag_limit"
        yield f"  {name} = {values[name]:g}" + ": left out, as a galaxy is seen" * is_outranked
    if is_seen:
        parts = case.likelihoods.host.likelihood(case.bursts)
        host, chance = (float((case.masses() * part).sum()) for part in parts)
        yield f"  The galaxy is a chance alignment with probability {chance / (host + chance):.0%}."


TERM = Term("host", (GALAXY,), _weigh, _explain)
