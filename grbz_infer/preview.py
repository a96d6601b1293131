"""The first and last rows of some results, as a prompt or a notebook shows them."""

from collections.abc import Sequence
from html import escape
from typing import Any

HEADERS = ("name", "z_est", "68%", "90%", "p_z_gt_4", "z_measured", "status", "evidence", "flags")
_ROWS_AT_EACH_END = 8
_LONGEST_NAME = 40


def shown(count: int) -> list[int | None]:
    """The rows to show, with None for those left out."""
    if count <= 2 * _ROWS_AT_EACH_END + 1:
        return list(range(count))
    return [*range(_ROWS_AT_EACH_END), None, *range(count - _ROWS_AT_EACH_END, count)]


def redshift_cell(result: Any, digits: int = 6) -> str:
    """The measured redshift, or else any reported one, in brackets with its kind."""
    if result.z_measured == result.z_measured:
        return f"{result.z_measured:.{digits}g}"
    kind = result.z_reported_kind
    return f"({result.z_reported:.{digits}g} {kind[:4]})" if kind else ""


def peak_cells(result: Any, digits: int) -> tuple[list[str], list[str]]:
    """Each peak's median, with its probability if there are several, and each one's 68%."""
    peaks = result.peaks
    return (
        [f"{peak.z:.2f}" + f" ({peak.probability:.0%})" * (len(peaks) > 1) for peak in peaks],
        [f"{peak.z_lo68:.{digits}f}-{peak.z_hi68:.{digits}f}" for peak in peaks],
    )


def cells(result: Any) -> list[str]:
    """A `Result` under `HEADERS`, or None as a gap."""
    if result is None:
        return ["...", *[""] * (len(HEADERS) - 1)]
    estimates = [
        *(" or ".join(column) for column in peak_cells(result, digits=2)),
        f"{result.z_lo90:.2f}-{result.z_hi90:.2f}",
        f"{result.p_z_gt_4:.3f}",
    ]
    name = "".join(c if c.isprintable() else repr(c)[1:-1] for c in result.name[:_LONGEST_NAME])
    return [
        name + "..." * (len(result.name) > _LONGEST_NAME),
        *(estimates if result.status == "ok" else [""] * len(estimates)),
        redshift_cell(result),
        result.status,
        ",".join(result.evidence),
        ",".join(result.flags),
    ]


def text_lines(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows of cells in aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def html_table(rows: Sequence[Sequence[str]], caption: str = "") -> str:
    """Rows of cells, of which the first is the header. All of it is taken as text."""
    head, *body = (
        "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"
        for index, row in enumerate(rows)
        for tag in ["td" if index else "th"]
    )
    title = f"<caption>{escape(caption)}</caption>" if caption else ""
    lines = "\n".join(body)
    return f"<table>{title}<thead>{head}</thead><tbody>\n{lines}\n</tbody></table>"
