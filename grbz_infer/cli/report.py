"""`grbz-infer report`."""

import hashlib
from argparse import Namespace
from pathlib import Path

from grbz_infer.cli.frames import rest_frame
from grbz_infer.cli.inputs import score_bursts, survey
from grbz_infer.outputs.atomic import atomic_write, check_target
from grbz_infer.outputs.report import report_page
from grbz_infer.outputs.wording import describe_columns


def run(options: Namespace) -> None:
    """Write the page."""
    check_target(options.output, options.overwrite, options.files)
    frame = rest_frame(options)
    catalog, results = score_bursts(options)
    provenance = {
        "Input": "; ".join(map(_identify, options.files)),
        "Columns": describe_columns(catalog.used),
    }
    for number, note in enumerate(catalog.notes, 1):
        for source in options.files:
            note = note.replace(source, Path(source).name)
        provenance[f"Note {number}"] = note
    page = report_page(results, frame, provenance, **survey(options))
    with atomic_write(options.output, options.overwrite) as file:
        file.write(page.encode(errors="replace"))


def _identify(source: str) -> str:
    """A file's name and hash. Its folder stays out of a page that may be shared."""
    if not (path := Path(source)).is_file():
        return "standard input"
    with path.open("rb") as file:
        return f"{path.name}, SHA-256 {hashlib.file_digest(file, 'sha256').hexdigest()}"
