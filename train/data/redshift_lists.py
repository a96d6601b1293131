"""What each published list says of a burst's redshift."""

import html
import re
from pathlib import Path
from typing import Literal, NamedTuple

from grbz_infer.bursts.names import gcn_key
from grbz_infer.readers.tables.table import RawTable

Quality = Literal["spectroscopic", "photometric", "doubtful", "limit or range"]

_PHOTOMETRIC_METHOD = re.compile(r"\b[bh]p\b|photometric|break|drop", re.IGNORECASE)
_HOST_METHOD = re.compile(r"\bh[aep]\b|host|galaxy", re.IGNORECASE)
_LOOSEST_PHOTOMETRY = 0.25  # the larger error, over 1 + z
# After the value, `ph` is photometric, `h` is the host's, and `ul` is an upper limit.
_GREINER_MARKS = re.compile(r"(?P<z>.*?)(?P<photometric>ph)?h?(?P<limit>ul)?")


class Claim(NamedTuple):
    """One list's redshift for one burst."""

    source: Literal["BAT", "Konus-Wind", "Greiner"]
    key: str
    z: float
    quality: Quality
    from_uvot: bool = False
    cites_only_circulars: bool = False
    reported: tuple[float, str] | None = None
    """Its one value, doubted or not, and the `z_reported_kind` that a doubt would give it."""


def _judge(text: str, is_photometric: bool) -> tuple[float, Quality]:
    text = text.strip()
    if re.fullmatch(r"\d+\.?\d*", text):
        return float(text), "photometric" if is_photometric else "spectroscopic"
    is_limit = re.match(r"[<>]|[\d.]+ ?(?:- ?[\d.]|< ?z)", text)
    return float("nan"), "limit or range" if is_limit else "doubtful"


def _reported(text: str, is_hosts: bool = False) -> tuple[float, str] | None:
    value = re.fullmatch(r"(\d+\.?\d*)h? ?(?:\?|\(\?\))?", text.strip())
    return (float(value[1]), "host" if is_hosts else "tentative") if value else None


def bat_claims(path: Path) -> list[Claim]:
    """The Swift-BAT catalogue's redshift list (Lien et al. 2016)."""
    claims = []
    for line in path.read_text("latin-1").splitlines():
        if not re.match(r"GRB\d", line):
            continue
        name, text, method, errors, reference, *_ = (line + "||").split("|")
        z, quality = _judge(text, bool(_PHOTOMETRIC_METHOD.search(method)))
        reported = _reported(text, bool(_HOST_METHOD.search(method)))
        largest_error = max(map(float, re.findall(r"\d+\.?\d*", errors)), default=0.0)
        if largest_error > _LOOSEST_PHOTOMETRY * (1 + z):
            quality = "doubtful"
        if reference.strip(' "').startswith("Preliminary") and ";" not in reference:
            quality = "doubtful"
        # S. Oates's photometric redshifts are fits to UVOT's filters.
        from_uvot = quality == "photometric" and ("UVOT" in method or "Oates" in reference)
        only_circulars = all("GCN" in cited for cited in reference.split(";"))
        claims.append(Claim("BAT", gcn_key(name), z, quality, from_uvot, only_circulars, reported))
    return claims


def konus_claims(table: RawTable) -> list[Claim]:
    """A claim for each row of Part I's `grbs` or Part II's `table1`."""
    is_first = "GRB" in table
    names = table["GRB" if is_first else "ID"].texts()
    methods = table["n_z" if is_first else "f_z"].texts()
    doubts = [""] * table.rows if is_first else table["Com"].texts()
    return [
        Claim(
            "Konus-Wind",
            gcn_key(name),
            *_judge(z + "?" * bool(doubt), method == "p"),
            reported=_reported(z),
        )
        for name, z, method, doubt in zip(names, table["z"].texts(), methods, doubts, strict=True)
    ]


def _greiner_rows(path: Path) -> list[list[str]]:
    text = path.read_text("latin-1")
    if path.suffix == ".csv":
        return [line.split(";") for line in text.splitlines()]
    text = re.sub(r"(?s)<!--.*?-->", "", text)
    return [
        [
            re.sub(r"\s", "", html.unescape(re.sub(r"<[/a-zA-Z][^>]*>", "", cell)))
            for cell in re.split(r"(?i)<t[dh][^>]*>", row)[1:]
        ]
        for row in re.split(r"(?i)<tr[^>]*>", re.sub(r"(?is)</table>.*?(?=<tr|$)", "", text))
    ]


def read_greiner(path: Path) -> tuple[list[Claim], set[str]]:
    """J. Greiner's table, as his page or as CSV: its claims, and the bursts classed short."""
    claims, short = [], set()
    for row in _greiner_rows(path):
        # After the name, S marks a short burst and X an X-ray flash.
        name = re.fullmatch(r"(\d{6}[A-R]?)([SX]?)", row[0].strip()) if len(row) > 1 else None
        if not name:
            continue
        if name[2] == "S":
            short.add(gcn_key(name[1]))
        if marks := row[-1].strip() and _GREINER_MARKS.fullmatch(row[-1].strip()):
            text = "<" * bool(marks["limit"]) + marks["z"]
            verdict = _judge(text, bool(marks["photometric"]))
            reported = _reported(text, "h" in row[-1].replace("ph", ""))
            claims.append(Claim("Greiner", gcn_key(name[1]), *verdict, reported=reported))
    return claims, short
