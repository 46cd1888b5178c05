"""What a page calls its sections."""

from collections import Counter
from itertools import groupby

import numpy as np

from melograft.engine.music.form import Role
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import LEAD_IN_MARKER

_BARS_TO_A_MARKER, _LONGEST_NAME = 1.5, 40


def section_names(sheet: Sheet) -> dict[int, str]:
    """By bar: the song's markers; else its phrases' roles; else their letters."""
    return _marked(sheet) or _by_role(sheet)


def _marked(sheet: Sheet) -> dict[int, str]:
    song = sheet.song
    markers = [marker for marker in song.markers if marker.text != LEAD_IN_MARKER]
    if len(markers) > 1 + song.bar_count / _BARS_TO_A_MARKER:  # so many are chords or words
        return {}
    starts = song.bar_lines[:-1]
    return {int(np.abs(starts - tick).argmin()): text[:_LONGEST_NAME] for tick, text in markers}


def _by_role(sheet: Sheet) -> dict[int, str]:
    runs = [(role, list(run)) for role, run in groupby(sheet.form.phrases, lambda phrase: phrase.role)]
    verses, names = Counter(role for role, _ in runs)[Role.VERSE], {}
    verse = 0
    for role, phrases in runs:
        verse += role is Role.VERSE
        if role is None:
            names |= {phrase.first_bar: phrase.label for phrase in phrases if phrase.sung}
        else:
            names[phrases[0].first_bar] = f"Verse {verse}" if role is Role.VERSE and verses > 1 else role.capitalize()
    return names
