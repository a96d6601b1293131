"""How well circulars' redshifts are read, against labels and lists that others compiled.

The reader was developed on one half of the circulars that Sharma et al. (2025) labelled, and on
the rest of the archive. The other half was scored once.
"""

import csv
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from grbz_infer.bursts.fields import SAME_REDSHIFT
from grbz_infer.bursts.names import gcn_key
from grbz_infer.messages.message import Message
from train.data.labels import decide
from train.data.redshift_lists import Claim, bat_claims, read_greiner
from train.data.sources import DataFiles
from train.studies.pages import markdown_table

LABELS = "peers/sharma2025_redshifts.csv"
OUTCOMES = ("Firm, right", "Firm, wrong", "Reported, right", "Neither")
_SEED = 19


def labelled_halves(path: Path) -> tuple[dict[float, float], dict[float, float]]:
    """The plain spectroscopic redshifts by circular: those for development, and the others."""
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    numbers = sorted(int(row["circular"]) for row in rows)
    random.Random(_SEED).shuffle(numbers)
    labels = {
        int(row["circular"]): float(row["redshift"])
        for row in rows
        if row["redshift_type"] == "Spectroscopic" and re.fullmatch(r"[\d.]+", row["redshift"])
    }
    develop, test = ({float(n): labels[n] for n in numbers[i::2] if n in labels} for i in (0, 1))
    return develop, test


def outcome(message: Message, z: float) -> str:
    """One of `OUTCOMES`."""
    firm, reported = (message.values.get(field, 0) for field in ("redshift", "z_reported"))
    if firm:
        return OUTCOMES[abs(firm - z) > SAME_REDSHIFT * z]
    return OUTCOMES[2 + (abs(reported - z) > SAME_REDSHIFT * z)]


def _listed(files: DataFiles) -> dict[str, float]:
    claims = defaultdict(list)
    for claim in bat_claims(files["bat_redshifts"]) + read_greiner(files["greiner"])[0]:
        claims[claim.key].append(claim)
    verdicts = {key: decide(own) for key, own in claims.items()}
    return {
        key: verdict.z
        for key, verdict in verdicts.items()
        if isinstance(verdict, Claim) and verdict.quality == "spectroscopic"
    }


def _row(title: str, outcomes: Iterable[str]) -> list[object]:
    counts = Counter(outcomes)
    return [title, counts.total(), *(counts[each] for each in OUTCOMES)]


def table(data: Path, read: Mapping[float, Message]) -> str:
    """The Markdown table of the manual. The labels' rows need their file."""
    rows = []
    if (data / LABELS).exists():
        titles = ("Sharma et al., development half", "Sharma et al., test half")
        for title, labels in zip(titles, labelled_halves(data / LABELS), strict=True):
            rows.append(_row(title, (outcome(read[n], z) for n, z in labels.items())))
    listed = _listed(DataFiles(data))
    firm = (each for each in read.values() if "redshift" in each.values)
    known = (outcome(each, z) for each in firm if (z := listed.get(gcn_key(each.name))))
    rows.append([*_row("All with a firm value, against the lists", known)[:4], "", ""])
    return markdown_table(["Circulars", "Number", *OUTCOMES], rows)
