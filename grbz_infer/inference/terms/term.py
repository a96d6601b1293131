"""What a term of evidence is: a factor of p(z), beside the stack's or the prior."""

from collections.abc import Callable, Iterable, Mapping
from math import nan
from typing import TYPE_CHECKING, NamedTuple, Protocol

from grbz_infer.arrays import Each, Singles
from grbz_infer.bursts.measurements import Measurements
from grbz_infer.inference.distribution import Distribution
from grbz_infer.inference.gridded import Gridded, tabulate

if TYPE_CHECKING:
    from grbz_infer.inference.afterglow.model import AfterglowModel
    from grbz_infer.inference.host import HostModel


class Likelihoods(Protocol):
    """The terms' fitted models. An estimator loads each when it is first needed."""

    @property
    def afterglow(self) -> "AfterglowModel":
        """Of photometry and X-ray columns."""

    @property
    def host(self) -> "HostModel":
        """Of host galaxies."""


class Case(NamedTuple):
    """What a term is given: the bursts that have one of its fields."""

    bursts: Measurements
    before: Distribution
    """Their p(z) from the stack and the earlier terms."""
    likelihoods: Likelihoods

    def masses(self) -> Singles:
        """`before` in the cells of the grid, as a new array with a row for each burst."""
        if isinstance(self.before, Gridded):
            return self.before.masses.copy()
        return tabulate(self.before, nan, nan)[0].masses


class Contribution(NamedTuple):
    """What a term makes of its bursts."""

    after: Gridded
    used: Mapping[str, Each]
    """By the name of each of its clues: the bursts for which that carried weight."""
    flags: Each = 0
    kind: Each = 0
    """One more than the photometry's place in `KINDS`, and 0 if it carried no weight."""
    refused: Mapping[int, str] = {}
    """The bursts whose evidence is impossible or past a limit, each with the reason."""


class Clue(NamedTuple):
    """One kind of evidence that a term takes."""

    name: str
    """As the `evidence` column has it."""
    title: str
    fields: tuple[str, ...]
    method: str
    """What was done to p(z), as a paper would say it after "p(z) was"."""


class Term(NamedTuple):
    """One factor of p(z). Clues that are not independent of each other share a term."""

    name: str
    clues: tuple[Clue, ...]
    weigh: Callable[[Case], Contribution]
    """Multiplies by its likelihood on the grid."""
    explain: Callable[[Case], Iterable[str]]
    """The lines of `--explain`, for one burst."""

    @property
    def fields(self) -> tuple[str, ...]:
        """All that it takes."""
        return tuple(field for clue in self.clues for field in clue.fields)
