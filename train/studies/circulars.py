"""The tables of the manual."""

from collections.abc import Iterable
from pathlib import Path

from grbz_infer.readers.circulars.reader import read_circular
from train.data.archive import Archived, read_circulars
from train.data.labels import read_labels
from train.data.sources import DataFiles
from train.studies import circulars_gamma_rays as gamma_rays
from train.studies import circulars_optical, circulars_positions, circulars_redshifts
from train.studies.pages import write_page


def _read(circulars: Iterable[Archived]) -> list[gamma_rays.Read]:
    return [
        (
            c,
            read_circular(c.subject, c.body, c.number)._replace(
                circular_id=c.number, subject=c.subject
            ),
        )
        for c in circulars
    ]


def write_accuracy(data: Path, docs: Path) -> None:
    """Compare what is read with tables that others compiled, and rewrite the page's tables."""
    files = DataFiles(data)
    read, truth = _read(sorted(read_circulars(files["circulars"]))), gamma_rays.Truth(files)
    even, odd = ([each for each in read if each[0].number % 2 == rest] for rest in (0, 1))
    tables = {
        "first alerts": gamma_rays.answered_table(read_labels(files), truth, read),
        "first alert factors": gamma_rays.factors_table({"Even": even, "Odd": odd}, truth),
        "teams beside gbm": gamma_rays.teams_table(even, odd, truth),
        "gamma-ray accuracy": gamma_rays.accuracy_table(gamma_rays.outcomes(odd, truth)),
    }
    messages = {circular.number: message for circular, message in read}
    tables["redshift accuracy"] = circulars_redshifts.table(data, messages)
    tables["position accuracy"] = circulars_positions.table(files["swift_all"], messages.values())
    write_page(docs, tables | circulars_optical.tables(data), {})
