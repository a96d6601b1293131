"""How well circulars' redshifts are read, against lists that others compiled."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from grbz_infer.bursts.fields import SAME_REDSHIFT
from grbz_infer.readers.circulars.reader import read_circular
from train.data.archive import Archive, Circular, read_circulars
from train.data.labels import decide
from train.data.redshift_lists import Claim, bat_claims, read_greiner
from train.data.sources import DataFiles
from train.studies.circulars_optical import ODD, Check, _prints, _table

_DOUBT = re.compile(r"(?i)tentative|possible|probable|putative|candidate|photo")


def _listed_redshifts(files: DataFiles) -> Iterator[Claim]:
    claims = defaultdict(list)
    for claim in bat_claims(files["bat_redshifts"]) + read_greiner(files["greiner"])[0]:
        claims[claim.key].append(claim)
    for verdict in map(decide, claims.values()):
        if isinstance(verdict, Claim) and verdict.quality == "spectroscopic":
            yield verdict


def redshift_checks(files: DataFiles, archive: Archive, parity: int) -> dict[str, list[Check]]:
    """Each value and limit read, and each burst by the first circular that prints its redshift."""
    checks: dict[str, list[Check]] = {
        "right": [],
        "found": [],
        "firm": [],
        "limit": [],
        "report": [],
    }
    for claim in _listed_redshifts(files):
        z, slack = claim.z, SAME_REDSHIFT * claim.z
        circulars = archive.about([claim.key])
        reports = {c: read_circular(c.subject, c.body) for c in circulars if c.number % 2 == parity}
        is_found = False
        for circular, report in reports.items():
            for field, value in report.values.items() if report else ():
                what = f"{claim.key} {field} {value} against {z}"
                if field == "redshift":
                    agrees = abs(value - z) <= slack
                    is_found |= agrees
                    is_printed = agrees or _prints([circular], z, slack / 10)
                    checks["right"].append(Check(circular.number, what, agrees, is_printed))
                elif field in ("z_min", "z_max"):
                    agrees = value <= z + slack if field == "z_min" else value >= z - slack
                    checks["limit"].append(Check(circular.number, what, agrees))
        first = next((c for c in circulars if _prints_redshift(c, z)), None)
        if first in reports and first:
            what, report = f"{claim.key} {z}", reports[first]
            checks["found"].append(Check(first.number, what, is_found))
            if not _DOUBT.search(first.subject):
                checks["firm"].append(checks["found"][-1])
            checks["report"].append(
                Check(first.number, what, bool(report and report.is_redshift_report))
            )
    return checks


def _prints_redshift(circular: Circular, z: float) -> bool:
    """Whether a number within 1% of it follows closely on `z` or `redshift`."""
    text = " ".join(f"{circular.subject} {circular.body}".split())
    numbers = re.findall(r"(?:\bz\b|[Rr]edshift)\D{0,30}(\d\.\d+)", text)
    return bool(np.isclose([float(each) for each in numbers], z, rtol=0.01).any())


def tables(data: Path, parity: int = ODD) -> dict[str, str]:
    """The Markdown table of docs/circulars.md, by its mark."""
    files = DataFiles(data)
    redshifts = redshift_checks(files, Archive(read_circulars(files["circulars"])), parity)
    redshift_rows = {
        "Redshifts: right": redshifts["right"],
        "Redshifts: found": redshifts["found"],
        "Found, where the subject voices no doubt": redshifts["firm"],
        "Limits that hold": redshifts["limit"],
        "First mentions known as reports": redshifts["report"],
    }
    return {"redshift accuracy": _table(redshift_rows)}
