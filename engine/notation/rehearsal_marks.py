"""What a page calls its sections."""

import numpy as np

from melograft.engine.music.form import Role
from melograft.engine.music.sections import has_section_markers, sections
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import LEAD_IN_MARKER

_LONGEST = 40


def rehearsal_marks(sheet: Sheet) -> dict[int, str]:
    """By bar: the song's own markers, unless a section has been named otherwise since; else its sections' names."""
    song, phrases = sheet.song, sheet.form.phrases
    markers = song.markers if has_section_markers(song, phrases) else ()
    marks = {int(np.abs(song.bar_lines[:-1] - tick).argmin()): text for tick, text in markers if text != LEAD_IN_MARKER}
    unmarked = not marks and (len(phrases) > 1 or phrases[0].role is not None)
    for name, (first, *_) in sections(sheet.form):
        marked_role = marks.get(first.first_bar, "").lower().rstrip(" 0123456789")
        if unmarked or first.name or first.role and marked_role in Role and marked_role != first.role:
            marks[first.first_bar] = name
    return {bar: name[:_LONGEST] for bar, name in marks.items()}
