"""A circular in, the afterglow's photometry out."""

import re
from collections.abc import Iterator
from typing import cast

from grbz_infer.messages.message import Message, Unread
from grbz_infer.readers.circulars.afterglow import vetoes
from grbz_infer.readers.circulars.afterglow.finding_chart import OPENING, read_finding_chart
from grbz_infer.readers.circulars.afterglow.remarks import Magnitude, Setting
from grbz_infer.readers.circulars.afterglow.sentences import COULD_HOLD_MAGNITUDE, Prose
from grbz_infer.readers.circulars.afterglow.tables import find_tables, read_table
from grbz_infer.readers.circulars.circular import Circular
from grbz_infer.readers.circulars.subjects import Kind
from grbz_infer.readers.circulars.teams import UVOT
from grbz_infer.readers.circulars.vetoes import sift

_READ = (Kind.FOLLOW_UP, Kind.HOST, Kind.SUPERNOVA, Kind.ARCHIVAL)
_CLUES = ("mag", "Mag", "ptical", "OT", "fterglow", "hotometr", "nfrared", "NIR", "band")
AUTOMATIC = "master-net observations report"
_UNCHECKED = Unread("MASTER's automatic limits", "the images may not have covered the afterglow")
_END_OF_LIST = re.compile(r"[=>~±] ?[\d.]{2,6}[^=>~±]{0,50}$")
_NEW_SENTENCE = re.compile(r"[A-Z][a-z]{1,20},? [a-z\d]")
_LONGEST_ITEM = 70  # characters


def read_afterglow(circular: Circular) -> Message | None:
    """The authors' own magnitudes and limits of the afterglow, and what was left out."""
    has_chart = OPENING in circular.raw
    if AUTOMATIC in circular.heading:
        return Message(unread=(_UNCHECKED,))
    has_clue = any(clue in circular.subject or clue in circular.raw for clue in _CLUES)
    is_joint = circular.kind is Kind.HIGH_ENERGY and "UVOT" in circular.subject
    if not (has_chart or is_joint or (circular.kind in _READ and has_clue)):
        return None
    setting, found, chart = Setting(circular), [], []
    if has_chart:
        setting.team = UVOT
    if (not has_chart or "UVOT" in circular.subject) and COULD_HOLD_MAGNITUDE.search(circular.text):
        found = list(_magnitudes(setting))
    if has_chart and not any(each.is_tabulated for each in found):
        chart = read_finding_chart(setting)
        found = chart or [each for each in found if not each.is_aside]
    kept, unread = sift(found, vetoes.BY_WORDING)
    if (found := cast("list[Magnitude]", kept)) and not chart:
        setting.without_filter(found)
        kept, doubted = sift(found, vetoes.by_circular(circular, found))
        kept, crowded = sift(kept, vetoes.by_company(cast("list[Magnitude]", kept)))
        unread += doubted + crowded
    if not (kept or unread):
        return None
    return Message(
        values={"ebv": setting.reddening} if kept and setting.reddening >= 0 else {},
        points=tuple(each.value for each in kept),
        unread=tuple(unread),
    )


def _magnitudes(setting: Setting) -> Iterator[Magnitude]:
    """Those of the tables, and of the prose between them."""
    circular, prose, start = setting.circular, Prose(setting), 0
    lines, starts = circular.lines, circular.line_starts
    # A list has no full stop, so the sentence after it is known by its capital.
    breaks = [
        starts[index]
        for index in range(len(lines) - 1, 0, -1)
        if len(lines[index - 1]) < _LONGEST_ITEM
        and _NEW_SENTENCE.match(lines[index])
        and _END_OF_LIST.search(lines[index - 1])
    ]
    for table in [*find_tables(lines, starts), None]:
        end = table.start if table else starts[-1]
        while breaks and breaks[-1] < end:
            if (place := breaks.pop()) > start:
                yield from prose.read(start, place - 1)
                start = place
        yield from prose.read(start, max(end - 1, start))
        if table:
            yield from read_table(table, prose)
            start = table.rows[-1][1] + 1
