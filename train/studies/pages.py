"""Keeping the tables and figures of a docs page up to date."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from grbz_infer.outputs.atomic import atomic_write
from grbz_infer.outputs.plots.canvas import save


def markdown_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table whose first column is a label and whose others are figures."""
    lines = [headers, ["---"] + ["--:"] * (len(headers) - 1), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def with_error(value: float | None, error: float | None, digits: int = 2) -> str:
    """A figure and its error; empty if there is none."""
    return "" if value is None or error is None else f"{value:.{digits}f} ± {error:.{digits}f}"


def write_page(page: Path, tables: Mapping[str, str], figures: Mapping[str, Any]) -> None:
    """Put each table between its marks on the page, and the figures in `figures/` beside it.

    A table that the page has no marks for is added at the end, under its name.
    """
    (page.parent / "figures").mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        save(figure, page.parent / "figures" / f"{name}.png", overwrite=True, dpi=110)
    text = page.read_text("utf-8") if page.exists() else ""
    for name, table in tables.items():
        block = f"<!-- {name} -->\n{table}\n<!-- end -->"
        found = re.search(rf"<!-- {name} -->\n.*?<!-- end -->", text, re.DOTALL)
        text = text.replace(found[0], block) if found else f"{text}\n## {name}\n\n{block}\n"
    with atomic_write(page, overwrite=True) as file:
        file.write(text.encode())
    print(*tables.values(), f"Wrote {page} and its figures", sep="\n\n")
