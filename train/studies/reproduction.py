"""Tables 2-5 and Figures 1-7 of Aldowma & Razzaque 2024, from the real data."""

from pathlib import Path

import numpy as np

from grbz_infer.readers.catalog import read_catalog
from train.data.sample import read_sample
from train.data.sources import DataFiles
from train.progress import counting
from train.stack.dataset import make_dataset
from train.stack.declarations import PAPER_MODELS
from train.stack.networks import Recipe
from train.studies import paper_relations, paper_samples, paper_skill, published
from train.studies.pages import write_page
from train.studies.stack_diagram import figure_1


def reproduce(data: Path, docs: Path, seed: int) -> None:
    """Update the manual's tables and figures."""
    files, sample = DataFiles(data), read_sample(data)
    datasets = {each.name: make_dataset(each, sample) for each in PAPER_MODELS}
    gbm = read_catalog(files["gbm"]).measurements
    known = [name for each in sample.labels if each.z > 0 or each.is_merger for name in each.names]
    unlabelled = gbm.take(~np.isin(gbm.names, known))

    scores: dict[str, list[dict[str, paper_skill.Scored]]] = {name: [] for name in datasets}
    with counting("plain stacks", len(datasets) * paper_skill.SPLITS) as advance:
        for name, dataset in datasets.items():
            for split in range(paper_skill.SPLITS):
                scores[name].append(
                    paper_skill.score_plain_stack(dataset, np.random.default_rng([seed, split]))
                )
                advance()
    pseudo = {
        name: paper_samples.pseudo_redshifts(datasets[name], unlabelled, seed)
        for name in published.KS_P_VALUES
    }
    fits = paper_relations.fit_relations(datasets, unlabelled, seed)

    tables = {
        "table-2": paper_samples.table_2(sample, unlabelled, files["konus2_spectra"]),
        "table-3": paper_skill.table_3(scores),
        "table-4": paper_samples.table_4(pseudo),
        "table-5": paper_relations.table_5(fits),
    }
    combined = ["kw-gbm-comp-flux", "kw-gbm-comp-fluence-flux", "kw-gbm-band-fluence-flux"]
    figures = {
        "paper-1": figure_1(Recipe()),
        "paper-2": paper_skill.scatter_figure(scores, combined),
        "paper-3": paper_skill.scatter_figure(
            scores, ["kw-comp-fluence-flux", "gbm-comp-fluence-flux"]
        ),
        "paper-4": paper_samples.figure_4(pseudo),
        "paper-5": paper_relations.relation_figure(fits, "amati"),
        "paper-6": paper_relations.relation_figure(fits, "yonetoku"),
        "paper-7": paper_relations.figure_7(fits),
    }
    write_page(docs, tables, figures)
