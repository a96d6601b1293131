"""The commands and their options. Nothing heavy is imported here, so `--help` is instant."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from grbz_infer.bursts.fields import FIELDS
from grbz_infer.errors import InputError
from grbz_infer.version import __version__

_DESCRIPTION = """\
Calibrated redshift distributions for long gamma-ray bursts.

  grbz-infer catalog.fits              a summary on a terminal; every row as CSV when piped
  grbz-infer catalog.fits -o z.fits    the same, to a file
  grbz-infer burst --t90 24.7 --alpha -0.68 --epeak 310 --fluence 1.1e-5
  grbz-infer burst --mag r=22.1+-0.1 --mag z=19.9+-0.05 --mag 'g>23.5'
"""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: object) -> None:
        super().__init__(allow_abbrev=False, **options)  # type: ignore[arg-type]
        # argparse takes -1e-5 for an option.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def _field_and_column(text: str) -> tuple[str, str]:
    field, _, column = text.partition("=")
    if not column:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form FIELD=COLUMN")
    return field.strip().lower().replace("-", "_"), column


def _name_and_filter(text: str) -> tuple[str, str]:
    name, _, meaning = text.partition("=")
    if not meaning:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=FILE, NAME=r or NAME=ignore")
    return name.strip(), meaning.strip()


def _seed(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text) < 1 << 63):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to 2^63")
    return int(text)


def _add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", metavar="NAME|DIR", help="see grbz-infer models")
    parser.add_argument("--seed", type=_seed, default=0, metavar="N", help="fixes random draws (0)")


def _add_photometry(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        type=_field_and_column,
        action="append",
        default=[],
        metavar="FIELD=COLUMN",
        help="read a field from a column, as in 't90=Dur (ms)'; ignore=COLUMN leaves one out",
    )
    parser.add_argument(
        "--filter",
        type=_name_and_filter,
        action="append",
        default=[],
        metavar="NAME=FILE|r|ignore",
        help="give a filter its own curve, read it as a known one, or leave its points out",
    )
    parser.add_argument(
        "--system",
        type=lambda text: {"ab": "AB", "vega": "Vega"}.get(text.lower(), text),
        choices=("AB", "Vega"),
        help="of the magnitudes for which none is stated",
    )


def _add_catalog(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="- for standard input")
    _add_photometry(parser)
    parser.add_argument(
        "--trigger-time", metavar="T", help="an MJD or ISO time in UTC, for photometry with dates"
    )
    parser.add_argument(
        "--threads", type=int, metavar="N", help="default: the usable cores, up to 8"
    )
    _add_model(parser)


def _add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def _add_explain(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--explain",
        action="store_true",
        help="say what one burst's p(z) rests on, and how far each piece moved it",
    )


def _add_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace existing files")


def _add_plot(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plot", type=Path, metavar="FILE", help="a figure: .png, .pdf or .svg")
    _add_overwrite(parser)


def _add_rest_frame(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("rest frame")
    group.add_argument("--h0", type=float, metavar="X", help="in km/s/Mpc (67.3)")
    group.add_argument("--omega-m", type=float, metavar="X", help="of a flat universe (0.315)")
    band = group.add_mutually_exclusive_group()
    band.add_argument(
        "--rest-band",
        type=float,
        nargs=2,
        metavar=("EMIN", "EMAX"),
        help="of Eiso and Liso, in keV (1 10000)",
    )
    band.add_argument(
        "--no-k-correction", action="store_true", help="use the measured band, as the paper does"
    )


def _add_energetics(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--energetics", action="store_true", help="add ep_rest, e_iso and l_iso")
    _add_rest_frame(parser)


def _add_outputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, help="ending in .fits, .ecsv, .csv, .vot, .parquet or .jsonl"
    )
    parser.add_argument("--pdf", type=Path, metavar="FILE", help="write the full p(z) as qp FITS")


def _add_lookup(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="such as 090423 or EP240315a")
    parser.add_argument("--all", action="store_true", help="every burst; as CSV when piped")
    _add_outputs(parser)
    _add_json(parser)
    _add_plot(parser)
    parser.set_defaults(files=())


def _add_score(parser: argparse.ArgumentParser) -> None:
    _add_catalog(parser)
    _add_outputs(parser)
    parser.add_argument(
        "--keep-columns", action="store_true", help="carry the input's columns along"
    )
    parser.add_argument(
        "--merge", action="store_true", help="one row for each burst, from all its measurements"
    )
    parser.add_argument("--name", help="only this burst, under any of its names")
    _add_explain(parser)
    _add_plot(parser)
    _add_energetics(parser)


def _add_mag(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--mag",
        action="append",
        default=[],
        metavar="POINT",
        help="an afterglow's magnitude or 3-sigma limit, such as r=22.1+-0.1, 'g>23.5' or "
        "'J=19.2+-0.1 AB @2h'; may be repeated",
    )


def _add_fit(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="tables of photometry")
    _add_mag(parser)
    add("--name", default="", help="the burst, if the files hold several")
    add("--z", type=float, metavar="Z", help="fix the redshift, to measure the dust")
    add("--prior", type=str.lower, choices=("flat", "population"), default="flat", help="(flat)")
    add("--dust", type=str.lower, choices=("smc", "lmc", "mw"), help="one law (default: all three)")
    add("--beta", metavar="B+-E", help="a prior on the slope, as from X-rays (0.75+-0.5)")
    for name in ("ebv", "ra", "dec", "trigger_time"):
        add(f"--{name.replace('_', '-')}", metavar="X", help=FIELDS[name].meaning)
    _add_photometry(parser)
    _add_json(parser)
    add("--corner", type=Path, metavar="FILE", help="a corner plot")
    add("-o", "--output", type=Path, metavar="FILE", help="posterior samples, in any output format")
    _add_plot(parser)
    add("--seed", type=_seed, default=0, metavar="N", help="fixes the samples (0)")


def _add_fields(parser: argparse.ArgumentParser) -> None:
    fields = parser.add_argument_group(
        "burst fields", "In the observer frame. Each has a 1-sigma error, such as --epeak-err."
    )
    fields.add_argument("--name", default="", help="identifier")
    _add_mag(fields)
    fields.add_argument(
        "--photometry", action="append", default=[], metavar="FILE", help="a table of such points"
    )
    for name, field in FIELDS.items():
        text = field.meaning + (f" [{field.unit}]" if field.unit else "")
        shown = text if not name.endswith("_err") else argparse.SUPPRESS
        fields.add_argument(f"--{name.replace('_', '-')}", metavar="X", help=shown)
        if "_" in name:
            fields.add_argument(f"--{name}", help=argparse.SUPPRESS)
    _add_photometry(parser)
    _add_model(parser)
    _add_json(parser)


def _add_burst(parser: argparse.ArgumentParser) -> None:
    _add_fields(parser)
    _add_explain(parser)
    _add_plot(parser)
    _add_energetics(parser)


def _add_plan(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="circulars, notices, catalogues or photometry")
    add("--state", type=Path, metavar="FILE", help="a listener's (with nothing else, the default)")
    add("--filters", required=True, metavar="g,r,i,z,J", help="those that you can choose from")
    add("--depth", required=True, metavar="MAG", help="your 3-sigma limit, or one for each filter")
    add("--at", metavar="TIME", help="UTC, or since the trigger as in 2h; hides all later (now)")
    _add_fields(parser)


def _add_correlate(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("relation", type=str.lower, choices=("amati", "yonetoku"))
    _add_catalog(parser)
    parser.add_argument(
        "--redshifts", choices=("measured", "pseudo"), default="measured", help="(measured)"
    )
    parser.add_argument("--invert", action="store_true", help="fit Epeak against Eiso or Liso")
    _add_json(parser)
    _add_plot(parser)
    _add_rest_frame(parser)


def _add_compare(parser: argparse.ArgumentParser) -> None:
    _add_catalog(parser)
    parser.add_argument(
        "--against",
        default="training",
        metavar="training|measured|FILE",
        help="the model's training redshifts (default), the catalogue's own, or another file's",
    )
    _add_json(parser)
    _add_plot(parser)


def _add_survey(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("luminosity function and rate")
    group.add_argument(
        "--flux-limit",
        type=float,
        metavar="X",
        help="in the unit and band of the peak flux (default: found from the catalogue)",
    )
    group.add_argument(
        "--evolution", type=float, metavar="K", help="assume L = L0 (1+z)^K (default: fitted)"
    )
    group.add_argument(
        "--exposure",
        type=float,
        metavar="YEARS",
        help="span x duty cycle x share of the sky in view, for an absolute rate",
    )


def _add_population(parser: argparse.ArgumentParser) -> None:
    _add_catalog(parser)
    parser.add_argument("--z-edges", metavar="Z,Z,...", help="of the bins (0,0.5,1,...,6,10,30)")
    _add_json(parser)
    parser.add_argument(
        "-o", "--output", type=Path, help="the table of bins in z, in any output format"
    )
    _add_plot(parser)
    _add_survey(parser)
    _add_rest_frame(parser)


def _add_report(parser: argparse.ArgumentParser) -> None:
    _add_catalog(parser)
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("report.html"), help="(report.html)"
    )
    _add_overwrite(parser)
    _add_survey(parser)
    _add_rest_frame(parser)


def _add_validate(parser: argparse.ArgumentParser) -> None:
    _add_catalog(parser)
    _add_json(parser)


def _add_models(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME|DIR")
    _add_json(parser)


def _add_stream(parser: argparse.ArgumentParser) -> None:
    _add_model(parser)


def _add_timeline(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="circulars, or GCN's archive")
    parser.add_argument("--name", required=True, help="the burst, under any of its names")
    _add_model(parser)
    _add_json(parser)
    _add_plot(parser)


def _add_tonight(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="circulars or notices, or GCN's archive")
    add("--state", type=Path, metavar="FILE", help="a listener's (without files, the default one)")
    add("--site", metavar="NAME|LAT,LON", help="an observatory, or degrees north and east")
    add("--at", metavar="TIME", help="the present, as ISO or an MJD in UTC; hides all sent later")
    add("--days", type=float, default=3.0, metavar="N", help="list the bursts of so many (3)")
    add("-o", "--output", type=Path, metavar="FILE.html", help="write the page")
    _add_overwrite(parser)
    _add_json(parser)
    _add_model(parser)


def _add_listen(parser: argparse.ArgumentParser) -> None:
    from grbz_infer.cli.listen_options import add_listen_options

    _add_model(parser)
    add_listen_options(parser)


# Each command runs the function `run` of the module of its name.
COMMANDS = {
    "score": (_add_score, "score every burst in catalogue files (the default command)"),
    "burst": (_add_burst, "score one burst given as options"),
    "fit": (_add_fit, "fit one afterglow's photometry for z, dust and slope, for a paper"),
    "lookup": (_add_lookup, "what is known of past bursts' distances, with no file or network"),
    "models": (_add_models, "list the models, with their inputs and held-out skill"),
    "population": (_add_population, "redshift distribution, luminosity function and burst rate"),
    "correlate": (_add_correlate, "fit the Amati or Yonetoku relation"),
    "compare": (_add_compare, "KS test of pseudo-redshifts against measured ones"),
    "report": (_add_report, "write an offline HTML page on a catalogue"),
    "validate": (_add_validate, "check a model on your bursts with measured redshifts"),
    "tonight": (_add_tonight, "list the last days' bursts, for the observer on shift"),
    "plan": (_add_plan, "say which filter to observe a burst in next, and what it should show"),
    "timeline": (_add_timeline, "show how one burst's p(z) changed, circular by circular"),
    "stream": (_add_stream, "score alerts on standard input, a JSON line out for each line in"),
    "listen": (_add_listen, "score circulars as GCN's Kafka service sends them"),
}


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """The command, in `command`, and its options."""
    if not arguments or arguments[0] in ("-h", "--help"):
        _overview().print_help()
        raise SystemExit(0 if arguments else 2)
    if arguments[0] == "--version":
        print(f"grbz-infer {__version__}")
        raise SystemExit(0)
    is_named = arguments[0] in COMMANDS
    command = arguments[0] if is_named else "score"
    add_options, summary = COMMANDS[command]
    parser = _Parser(
        prog=f"grbz-infer {command}" if is_named else "grbz-infer", description=summary
    )
    add_options(parser)
    return parser.parse_intermixed_args(arguments[is_named:], argparse.Namespace(command=command))


def _overview() -> argparse.ArgumentParser:
    commands = "\n".join(f"  {name:<12}{summary}" for name, (_, summary) in COMMANDS.items())
    parser = _Parser(
        prog="grbz-infer",
        usage="grbz-infer FILE... [options]\n       grbz-infer COMMAND [options]",
        description=f"{_DESCRIPTION}\n\ncommands, each with its own --help:\n{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    _add_score(parser)
    return parser
