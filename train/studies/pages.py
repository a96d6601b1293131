"""Keeping the tables and figures of the manual up to date."""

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


def _block(name: str) -> re.Pattern[str]:
    return re.compile(rf"<!-- {re.escape(name)} -->\n.*?<!-- end -->", re.DOTALL)


def write_page(docs: Path, tables: Mapping[str, str], figures: Mapping[str, Any]) -> None:
    """Put each table between its marks, and the figures in `figures/`.

    The marks may be on any page under `docs`, or in the README beside it. If two pages have them,
    the table goes to the one with more of these tables. If none has, it goes to `unplaced.md`.
    """
    (docs / "figures").mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        save(figure, docs / "figures" / f"{name}.png", overwrite=True, dpi=110)
    pages = [*sorted(docs.rglob("*.md")), *docs.parent.glob("README.md")]
    texts = {page: page.read_text("utf-8") for page in pages}
    marks = {page: [name for name in tables if _block(name).search(texts[page])] for page in pages}
    for name, table in tables.items():
        homes = (page for page in pages if name in marks[page])
        page = max(homes, key=lambda home: len(marks[home]), default=docs / "unplaced.md")
        text, block = texts.get(page, ""), f"<!-- {name} -->\n{table}\n<!-- end -->"
        found = _block(name).search(text)
        texts[page] = text.replace(found[0], block) if found else f"{text}\n{block}\n"
        with atomic_write(page, overwrite=True) as file:
            file.write(texts[page].encode())
        print(f"{table}\n\nWrote that to {page}\n")
