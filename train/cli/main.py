"""The commands and their options."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from grbz_infer.cli.display import console, figures_table
from grbz_infer.errors import GrbzError, InputError, OutputError
from grbz_infer.readers.catalog import read_catalog
from train.data.name_table import write_name_table
from train.data.redshift_table import write_redshift_table
from train.data.sample import add_own_table, describe, empty_sample, read_sample
from train.data.sources import SOURCES, DataFiles, data_folder
from train.stack.dataset import Dataset, make_dataset
from train.stack.declarations import DECLARATIONS

_AFTERGLOW = "afterglow"
_MODELS = (*DECLARATIONS, _AFTERGLOW)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m train", description="Train grbz-infer's models on the data in GRBZ_DATA."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    fetch = commands.add_parser("fetch", help="download the public catalogues into GRBZ_DATA")
    fetch.add_argument("--refresh", action="store_true", help="replace files that are there")
    fetch.add_argument("--timeout", type=float, default=60.0, help="seconds without data (60)")
    fetch.set_defaults(run=_fetch)

    sample = commands.add_parser("sample", help="show a model's sample and what each rule removed")
    model = commands.add_parser("model", help="validate, fit and export models")
    for command in (sample, model):
        command.add_argument("names", nargs="*", metavar="NAME", help="prompt by default, or all")
        command.add_argument(
            "--table", type=Path, action="append", default=[], help="add your own labelled bursts"
        )
        command.add_argument("--only-tables", action="store_true", help="use no public catalogue")
    sample.set_defaults(run=_sample)
    model.add_argument("-o", "--output", type=Path, help="the model's folder (models/NAME)")
    model.add_argument("--overwrite", action="store_true", help="replace a model that is there")
    model.add_argument("--seed", type=int, default=0)
    model.add_argument("--folds", type=int, default=10, choices=range(2, 21), metavar="2-20")
    model.add_argument("--repeats", type=int, default=3, choices=range(1, 21), metavar="1-20")
    model.set_defaults(run=_model)

    redshifts = commands.add_parser("redshifts", help="rebuild the tables of redshifts and names")
    redshifts.add_argument(
        "-o", "--output", type=Path, default=Path("models"), help="(%(default)s)"
    )
    redshifts.set_defaults(run=_redshifts)

    for name, summary in (
        ("reproduce", "rebuild the paper's Tables 2-5 and Figures 1-7"),
        ("population", "rebuild the tests of population studies"),
        ("compare", "rebuild the comparison with other estimators"),
        ("replay", "replay the circulars: fit hosts and missions, and measure the skill"),
        ("notifications", "choose the listener's default condition, and replay 2024-25 with it"),
        ("lookup", "rebuild the table of every burst, and its page"),
        ("card", "rebuild the tables of the shipped models, and the README's"),
        ("ideas", "measure what each part of the afterglow likelihood gives"),
        ("fit", "rebuild the tests of grbz-infer fit"),
        ("plan", "check plan's forecasts and choices of filter on held-out bursts"),
        ("circulars", "rebuild the tables of how well circulars are read"),
    ):
        study = commands.add_parser(name, help=summary)
        study.add_argument(
            "-o", "--output", type=Path, default=Path("docs"), help="a folder (docs)"
        )
        if name not in ("card", "circulars"):
            study.add_argument("--seed", type=int, default=0)
        if name == "lookup":
            study.add_argument(
                "--replay", action="store_true", help="run replay first, and share its refits"
            )
        if name in ("replay", "lookup"):
            study.add_argument(
                "--models", type=Path, default=Path("models"), help="for what it fits (models)"
            )
        study.set_defaults(run=_study, study=name)
    return parser


def _study(options: argparse.Namespace) -> None:
    data = data_folder()
    from train.studies import (
        afterglow,
        afterglow_ideas,
        card,
        circulars,
        fit,
        peers,
        planning,
        population,
        reproduction,
    )

    if options.study == "card":
        card.write_card(data, options.output)
        afterglow.write_afterglow_page(options.output)
    elif options.study == "circulars":
        circulars.write_accuracy(data, options.output)
    elif options.study == "ideas":
        afterglow_ideas.write_ideas(data, options.output, options.seed)
    elif options.study == "lookup":
        _lookup(data, options)
    elif options.study == "replay":
        from train.studies.replay_tables import write_replay

        write_replay(data, options.output, options.models, options.seed)
    elif options.study == "notifications":
        from train.studies.notifications import write_notifications

        write_notifications(data, options.output, options.seed)
    else:
        run = {
            "reproduce": reproduction.reproduce,
            "fit": fit.write_fit,
            "plan": planning.write_planning,
            "compare": peers.write_comparison,
            "population": population.write_population,
        }[options.study]
        run(data, options.output, options.seed)


def _lookup(data: Path, options: argparse.Namespace) -> None:
    from train.studies.lookup import write_lookup
    from train.studies.replay_models import held_out_replay
    from train.studies.replay_tables import write_replay

    if options.replay:
        replay = write_replay(data, options.output, options.models, options.seed)
    else:
        replay, _ = held_out_replay(DataFiles(data), options.seed)
    write_lookup(DataFiles(data), replay, options.output, options.models)


def _fetch(options: argparse.Namespace) -> None:
    from train.data.fetch import fetch

    fetch(SOURCES.values(), data_folder(), refresh=options.refresh, timeout=options.timeout)


def _redshifts(options: argparse.Namespace) -> None:
    for write, name in ((write_redshift_table, "redshifts"), (write_name_table, "names")):
        path = options.output / f"{name}.json"
        print(f"Wrote {write(data_folder(), path)} bursts to {path}")


def _names(options: argparse.Namespace) -> list[str]:
    names: list[str] = list(_MODELS) if options.names == ["all"] else options.names
    if unknown := set(names) - set(_MODELS):
        raise InputError(f"no model is named {min(unknown)!r}; choose from {', '.join(_MODELS)}")
    return names or ["prompt"]


def _dataset(name: str, options: argparse.Namespace) -> Dataset:
    declaration = DECLARATIONS[name]
    if options.only_tables and not options.table:
        raise InputError("--only-tables needs a --table")
    sample = (
        empty_sample()
        if options.only_tables
        else read_sample(data_folder(), declaration.instruments)
    )
    for table in options.table:
        sample = add_own_table(sample, table)
    dataset = make_dataset(declaration, sample)
    print(f"{name}\n{describe(dataset.sample)}", flush=True)
    return dataset


def _sample(options: argparse.Namespace) -> None:
    if options.names == [_AFTERGLOW]:
        raise InputError("afterglow lists its bursts in its manifest, and has no sample of rows")
    for name in _names(options):
        if name != _AFTERGLOW:
            _dataset(name, options)


def _model(options: argparse.Namespace) -> None:
    names = _names(options)
    if options.output and len(names) > 1:
        raise InputError("--output is for one model at a time")
    if options.table and not options.output:
        raise InputError("a model with your own bursts needs its own folder: add --output DIR")
    if _AFTERGLOW in names and (options.table or options.only_tables):
        raise InputError("afterglow is trained on the public light curves alone; leave out --table")
    folders = {name: options.output or Path("models", name) for name in names}
    for folder in folders.values():
        if (folder / "manifest.json").exists() and not options.overwrite:
            raise OutputError(f"{folder} already holds a model; add --overwrite to replace it")

    from train.cli.build import build_afterglow, build_model
    from train.stack.networks import Recipe
    from train.stack.validation import GROUPS, Plan

    plan = Plan(options.seed, options.folds, options.repeats)
    for name, folder in folders.items():
        if name == _AFTERGLOW:
            held_out = build_afterglow(data_folder(), folder, plan)["validation"]
            console().print(figures_table(held_out["samples"]), f"Wrote {folder}")
            continue
        dataset = _dataset(name, options)
        catalogue = None
        if not options.only_tables:
            source = "swift_all" if name == "swift" else "gbm"
            catalogue = read_catalog(DataFiles(data_folder())[source]).measurements
        if options.table:  # results must not pass for a shipped model's
            description = f"the inputs of {name}, trained with a user's own bursts"
            own = replace(dataset.declaration, name=folder.resolve().name, description=description)
            dataset = replace(dataset, declaration=own)
        manifest, _ = build_model(
            dataset, folder, Recipe(trees=dataset.declaration.trees), plan, catalogue
        )
        rows = {k: v for group in GROUPS for k, v in manifest["validation"][group].items()}
        console().print(figures_table(rows), f"Wrote {folder}")


def main(arguments: list[str]) -> int:
    """Run a command, and return its exit code."""
    options = _parser().parse_args(arguments)
    try:
        options.run(options)
    except GrbzError as error:
        print(f"train: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    return 0
