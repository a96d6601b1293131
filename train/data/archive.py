"""The archive of GCN Circulars, looked up by burst."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from grbz_infer.bursts.names import gcn_key
from grbz_infer.errors import InputError
from grbz_infer.readers.archive import read_archive
from grbz_infer.times import mjd_of_unix

# Not `GRB 050814.485` or Fermi's `GRB 080916009`, whose letter is unknown.
_GRB = re.compile(r"GRB[ _-]?(\d{6}[A-Z]?)(?![A-Z\d]|\.\d)", re.IGNORECASE)
_EINSTEIN_PROBE = re.compile(r"\bEP ?(\d{6}[a-z])\b", re.IGNORECASE)


class Archived(NamedTuple):
    """One circular, as its authors wrote it."""

    number: float
    subject: str
    body: str
    sent: float | None = None
    """An MJD."""


def grb_names(subject: str) -> set[str]:
    """The bare GCN names in a subject, as they are written: with or without a letter."""
    return {name.upper() for name in _GRB.findall(subject)}


def _sent(milliseconds: float | None) -> float | None:
    return mjd_of_unix(milliseconds / 1000) if milliseconds else None


def read_circulars(path: Path) -> list[Archived]:
    """Every circular in the archive, in either form."""
    records = read_archive(path)
    try:
        return [
            Archived(float(r["circularId"]), r["subject"], r["body"], _sent(r.get("createdOn")))
            for r in records
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a whole archive of circulars ({error!r})") from error


class Archive:
    """Circulars by the names in their subjects: keys such as `090618A`, or `EP240315a`."""

    def __init__(self, circulars: Iterable[Archived]) -> None:
        self.by_name: dict[str, list[Archived]] = defaultdict(list)
        self._aliases: dict[str, set[str]] = defaultdict(set)
        for circular in circulars:
            keys = set(map(gcn_key, grb_names(circular.subject)))
            transients = {f"EP{name.lower()}" for name in _EINSTEIN_PROBE.findall(circular.subject)}
            for name in keys | transients:
                self.by_name[name].append(circular)
            if len(keys) == len(transients) == 1:
                self._aliases[keys.pop()] |= transients

    def aliases(self, key: str) -> list[str]:
        """Einstein Probe's names that share a subject, and a date, with the burst's."""
        return sorted(name for name in self._aliases.get(key, ()) if name[2:8] == key[:6])

    def transients(self, date: str) -> list[str]:
        """Einstein Probe's names of one day."""
        return sorted(name for name in self.by_name if name.startswith(f"EP{date}"))

    def about(self, names: Iterable[str]) -> list[Archived]:
        """The circulars under any of the names, oldest first."""
        return sorted({circular for name in names for circular in self.by_name.get(name, ())})
