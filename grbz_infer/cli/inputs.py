"""What every command on catalogue files starts with."""

from argparse import Namespace

from grbz_infer.catalogs import Catalog, read_catalog
from grbz_infer.cli.progress import progress_bar
from grbz_infer.errors import InputError
from grbz_infer.estimator import Estimator
from grbz_infer.results import Results


def score_files(options: Namespace, keep_columns: bool = False) -> tuple[Catalog, Results]:
    """Read the files and score them."""
    columns = dict(options.column)
    if len(columns) < len(set(options.column)):
        raise InputError("--column names two columns for one field")
    estimator = Estimator(options.model, seed=options.seed, threads=options.threads)
    catalog = read_catalog(options.files, columns, keep_columns=keep_columns)
    with progress_bar("Scoring", len(catalog.bursts)) as advance:
        return catalog, estimator.predict_table(catalog.bursts, progress=advance)
