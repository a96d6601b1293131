"""LaTeX's tables, whole or as the bare rows that are pasted from a paper's source."""

import re

from grbz_infer.readers.tables.formats.grid import read_sheet
from grbz_infer.readers.tables.formats.self_describing import read_with_astropy
from grbz_infer.readers.tables.table import Interest, RawTable

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_TABLE = re.compile(
    rf"(?s)\\begin\{{(tabular|longtable|deluxetable)\*?\}}(?:\[\w*\]|{_GROUP})*(.*?)\\end\{{\1"
)
_AS_TEXT = (
    (r"(?<!\\)%.*|(?s:\\enddata.*)", ""),
    (r"\\\\\*?(?:\[[^]]*\])?|\\startdata", "\0"),
    (rf"\\(?:table(?!head)\w+|caption|label|noalign|cline|cmidrule|cite\w*){_GROUP}", ""),
    (r"\\multicolumn\{(\d\d?)\}\{[^{}]*\}([^&\0]*)", lambda m: m[2] + "&" * (int(m[1]) - 1)),
    (r"\^\{?(?:\\rm )?[a-z*]\}?(?![a-z])|\^\{?\\(?:ast|dagger)\}?", ""),  # footnote marks
    (r"\\(alpha|beta|log|ln|%|_)", r"\1"),
    (r"\\(pm|times|leq?|geq?|lesssim|gtrsim)(?![a-z])", lambda m: "±×<>"["ptlg".index(m[1][0])]),
    (r"\^?\{?\\prime\}?|\\arcmin", "'"),
    (r"\\(mu|sigma|Delta)(?![a-z]) ?", lambda m: {"mu": "u", "sigma": "sigma", "Delta": "d"}[m[1]]),
    (r"\\&", "+"),
    (r"\\[,; ]|[~\r\n]", " "),
    (r"\\[a-zA-Z]+|\\!|[${}]", ""),
)  # fmt: skip


def read_latex(text: str, interest: Interest) -> list[RawTable]:
    """Every table. astropy reads only a plain `tabular`, so each is first made one."""
    tables = []
    for body in [match[2] for match in _TABLE.finditer(text)] or [text]:
        for pattern, replacement in _AS_TEXT:
            body = re.sub(pattern, replacement, body)
        rows = [row for row in body.split("\0") if "&" in row] or [""]
        width = max(row.count("&") for row in rows)
        header = "&".join(f"c{index}" for index in range(width + 1))
        lines = [row + " &" * (width - row.count("&")) + r" \\" for row in (header, *rows)]
        lines = [r"\begin{tabular}", *lines, r"\end{tabular}"]
        columns = read_with_astropy(lines, "latex", converters={"*": str}, comment=None).columns
        tables += read_sheet(zip(*(column.texts() for column in columns), strict=True), interest)
    # Of several tables, none can tell which caption is its own.
    for table in tables if len(tables) == 1 else ():
        table.remarks = _prose(text)
    return tables


def _prose(text: str) -> str:
    """The caption and the notes: all but the rows and the commands."""
    text = re.sub(r"(?m)(?<!\\)%.*|^.*(?<!\\)&.*", "", text).replace(r"\sigma", " sigma")
    text = re.sub(r"\\(?:table(?:caption|comments|notetext|foot)|caption|item)", ". ", text)
    return " ".join(re.sub(r"\\[a-zA-Z]+|[\\~${}]", " ", text).split())
