"""`grbz-infer tonight`."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from datetime import datetime
from math import nan
from pathlib import Path
from shutil import get_terminal_size
from textwrap import wrap

from grbz_infer.alerts import facts
from grbz_infer.alerts.board.page import check_board, write_board
from grbz_infer.alerts.live import LOOK_BACK, LiveBurst, live_among, unplaced
from grbz_infer.alerts.replay import few_of, recall
from grbz_infer.alerts.state import default_path
from grbz_infer.bursts.fields import PLACE
from grbz_infer.cli.encoding import printable
from grbz_infer.cli.inputs import print_notes
from grbz_infer.errors import InputError
from grbz_infer.estimator import Estimator
from grbz_infer.sky.sites import Site, find_site
from grbz_infer.sky.visibility import Night
from grbz_infer.times import JD_OF_MJD_ZERO, mjd_now, mjd_of

_MOST_DAYS = 366
_LABEL = 13
_WIDEST = 110
_MOST_SUBJECTS = 3


def run(options: Namespace) -> None:
    """List the live bursts, or write their page."""
    if not 0 < options.days <= _MOST_DAYS:
        raise InputError(f"--days must be above 0, and at most {_MOST_DAYS}")
    site = None if options.site is None else find_site(options.site)
    at = None if options.at is None else moment_given(options.at)
    now, source = at or mjd_now(), source_given(options)
    if options.output:
        if options.output.suffix.lower() not in (".html", ".htm"):
            raise InputError("-o writes a page, so its name must end in .html; for data use --json")
        check_board(options.output, options.overwrite, options.files or [str(source)])

    estimator = Estimator(options.model, seed=options.seed)
    known = recall(source, estimator, now - options.days - LOOK_BACK, at)
    bursts = live_among(known.messages, known.estimator, now, options.days, site)
    print_notes(known.notes)
    if names := unplaced(known.messages):
        print_notes([f"not listed, for want of a time or a position: {few_of(names)}"])
    if not bursts and at is None and options.files:
        print_notes(["the files have no burst of these days; for another night, give --at"])
    if options.output:
        write_board(options.output, bursts, now, site, options.days, overwrite=options.overwrite)
    if options.json:
        print(json.dumps([burst.to_record(has_site=bool(site)) for burst in bursts], indent=2))
    elif options.output:
        count = facts.describe_count(len(bursts), options.days)
        print(f"{count}. Wrote {printable(str(options.output))}", file=sys.stderr)
    else:
        sys.stdout.writelines(f"{line}\n" for line in _lines(bursts, now, options.days, site))


def moment_given(text: str) -> float:
    """The MJD of `--at`."""
    try:
        mjd = float(text)
        mjd -= JD_OF_MJD_ZERO * (mjd > JD_OF_MJD_ZERO)
    except ValueError:
        try:
            mjd = mjd_of(datetime.fromisoformat(text.removesuffix("C").removesuffix("UT").strip()))
        except ValueError:
            mjd = nan
    first, last = PLACE["trigger_time"].valid
    if not first < mjd < last:
        raise InputError(
            f"--at {text!r} is not a time from 1966 to 2131; write it in UTC as 2025-03-15T01:30, "
            "or as an MJD"
        )
    return mjd


def source_given(options: Namespace) -> Sequence[str] | Path:
    """The files, or else the state."""
    if options.files and options.state:
        raise InputError("give files of messages or --state, not both")
    if options.files:
        return list(options.files)
    if not (state := Path(options.state or default_path())).exists():
        raise InputError(
            f"there is no state file {state}; give files of circulars, or run grbz-infer listen"
        )
    return state


def _lines(
    bursts: Sequence[LiveBurst], now: float, days: float, site: Site | None
) -> Iterator[str]:
    yield f"{facts.describe_count(len(bursts), days)}, at {facts.date_and_time(now)}"
    if site:
        yield facts.describe_night(Night(site, now))
    width = min(max(get_terminal_size((_WIDEST, 0)).columns, 40), _WIDEST)
    indent = " " * _LABEL
    for burst in bursts:
        result = burst.result
        yield ""
        name = printable(result.name) or "Unnamed"
        yield f"{name}, {facts.age(burst)} old: {facts.verdict(result)}"
        chances = ", ".join(" ".join(pair) for pair in facts.chances(result).items())
        said = {"Chances": chances} | facts.facts(burst)
        for label, text in (*said.items(), *_unread(burst)):
            start = f"  {label}".ljust(_LABEL)
            yield from wrap(printable(text), width, initial_indent=start, subsequent_indent=indent)


def _unread(burst: LiveBurst) -> Iterator[tuple[str, str]]:
    """The newest circulars that were not read in full, and the numbers of the others."""
    doubtful = [report for report in reversed(burst.circulars) if report.problems]
    own = f"{burst.result.name}:"
    lines = [
        f"GCN {each.circular_id}: {each.subject.removeprefix(own).strip()}".rstrip(": ")
        for each in doubtful[:_MOST_SUBJECTS]
    ]
    if older := ", ".join(str(each.circular_id) for each in doubtful[_MOST_SUBJECTS:]):
        lines.append(f"GCN {older}")
    return (("" if place else "Unread", line) for place, line in enumerate(lines))
