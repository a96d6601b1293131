"""The page's HTML, and writing it. Whatever came from a message is escaped."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from html import escape
from importlib.resources import files
from math import isnan
from os import PathLike
from pathlib import Path
from urllib.parse import quote

from grbz_infer.alerts import facts
from grbz_infer.alerts.board.charts import charts_of
from grbz_infer.alerts.live import DAYS, LiveBurst, Report
from grbz_infer.alerts.tracked import Tracked
from grbz_infer.outputs.atomic import atomic_write, check_target
from grbz_infer.sky.sites import Site
from grbz_infer.sky.visibility import Night
from grbz_infer.times import DAY, MINUTE, duration, mjd_now, moment_of
from grbz_infer.version import __version__

_START = '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>Bursts tonight</title>'
"""By this, an earlier page is known."""
_CIRCULARS = "https://gcn.nasa.gov/circulars/"
_SAME_MOMENT = 10 * MINUTE / DAY
_WORTH_A_LOOK = 0.3


def check_board(path: Path, overwrite: bool = False, inputs: Iterable[str] = ()) -> None:
    """Refuse a path that cannot be written. Without `overwrite`, only a page may be replaced."""
    check_target(path, overwrite or is_board(path), inputs)


def write_board(
    path: str | PathLike[str],
    bursts: Sequence[LiveBurst],
    now: float,
    site: Site | None = None,
    days: float = DAYS,
    *,
    overwrite: bool = False,
) -> None:
    """Write the page for an MJD, whole or not at all, where `check_board` allows it."""
    page = board_html(bursts, now, site, days).encode(errors="replace")
    with atomic_write(Path(path), overwrite or is_board(Path(path))) as file:
        file.write(page)


def is_board(path: Path) -> bool:
    """Whether a file is such a page, or empty."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(_START)) in (_START.encode(), b"")
    return False


def board_html(bursts: Sequence[LiveBurst], now: float, site: Site | None, days: float) -> str:
    """The whole page."""
    style, script = (
        files("grbz_infer.alerts.board").joinpath(name).read_text("utf-8")
        for name in ("page.css", "page.js")
    )
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = (
        "default-src 'none'; style-src 'unsafe-inline'; connect-src 'self'; img-src data:; "
        f"script-src 'sha256-{digest}'"
    )
    written = mjd_now()
    shown = f'<p class="replay">As of {facts.date_and_time(now)}, which is not the present.</p>'
    night = f"<p>{escape(facts.describe_night(Night(site, now)))}</p>" if site else ""
    return f"""{_START}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<noscript><meta http-equiv="refresh" content="60"></noscript>
<link rel="icon" href="data:,">
<style>{style}</style>
<p id="stale" role="alert" hidden></p>
<header>
<h1>Bursts tonight</h1>
{night}
<p>{facts.describe_count(len(bursts), days)}. Written <time id="written"
datetime="{moment_of(written):%Y-%m-%dT%H:%M:%SZ}">{facts.date_and_time(written)}</time>.</p>
{shown if abs(now - written) > _SAME_MOMENT else ""}
<button id="theme" hidden></button>
</header>
<nav>{"".join(map(_shortcut, bursts)) if len(bursts) > 1 else ""}</nav>
<main>
{"".join(map(_card, bursts))}
</main>
<footer>The likeliest to be beyond z = 4 come first, and those with a measured redshift last.
Positions are J2000, with 90% errors; intervals are 68%; triangles are limits. The values were read
from the circulars by a program, so check one before you act on it.
grbz-infer {__version__}</footer>
<script>{script}</script>
</html>
"""


def _kind(result: Tracked) -> str:
    if not isnan(result.z_measured):
        return "measured"
    return "far" if result.p_z_gt_4 > _WORTH_A_LOOK else ""


def _anchor(result: Tracked) -> str:
    """By name, as a burst's place in the list may change before the next reload."""
    return quote(result.name.replace(" ", ""), safe="", errors="replace")


def _shortcut(burst: LiveBurst) -> str:
    """The whole night then fits on a phone's first screen."""
    result, seen = burst.result, burst.visibility
    lines = [facts.verdict(result)]
    if result.status == "ok" and isnan(result.z_measured):
        lines = [f"P(z > 4) {facts.percent(result.p_z_gt_4)}"]
    if seen:
        lines.append(f"up for {duration(seen.hours_up)}" if seen.hours_up else "not up")
    return (
        f'<a class="{_kind(result)}" href="#{_anchor(result)}"><b>{escape(result.name)}</b>'
        f"{''.join(f'<span>{escape(line)}</span>' for line in lines)}</a>"
    )


def _card(burst: LiveBurst) -> str:
    result = burst.result
    figures = facts.chances(result)
    if burst.outlook and isnan(result.z_measured):
        figures["Next filter"] = burst.outlook.advised_filter
    chances = "".join(
        f"<li><b>{escape(figure)}</b> {escape(label)}</li>" for label, figure in figures.items()
    )
    rows = "".join(
        f"<dt>{label}</dt><dd>{escape(text)}</dd>" for label, text in facts.facts(burst).items()
    )
    return f"""<article class="{_kind(result)}" id="{_anchor(result)}">
<div class="heading"><h2>{escape(result.name or "Unnamed")}</h2><span>{facts.age(burst)} old</span>
<strong>{escape(facts.verdict(result))}</strong></div>
<div class="facts">{f'<ul class="chances">{chances}</ul>' * bool(chances)}<dl>{rows}</dl>
{_circulars(burst)}</div>
<div class="charts">{"".join(charts_of(burst))}</div>
</article>
"""


def _circulars(burst: LiveBurst) -> str:
    if not (count := len(burst.circulars)):
        return ""
    doubtful = sum(bool(report.problems) for report in burst.circulars)
    summary = f"{count} circular{'s' * (count > 1)}" + f", {doubtful} not read in full" * bool(
        doubtful
    )
    return (
        f'<details data-burst="{escape(burst.result.name)}"><summary>{summary}</summary>'
        f"<ul>{''.join(map(_circular, reversed(burst.circulars)))}</ul></details>"
    )


def _circular(report: Report) -> str:
    number = report.circular_id
    problems = "".join(f"<small>{escape(problem)}</small>" for problem in report.problems)
    link = f'<a href="{_CIRCULARS}{number}" target="_blank" rel="noreferrer">{number}</a>'
    return f"<li>{link} <bdi>{escape(report.subject)}</bdi>{problems}</li>"
