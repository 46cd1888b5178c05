"""The command line counts a file's own bars, as a DAW shows them, though the analysis may have drawn better ones."""

from collections.abc import Iterator

import numpy as np

from melograft.engine.errors import InvalidInput
from melograft.engine.music.form import Phrase
from melograft.engine.music.retiming import same_moment
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import Song
from melograft.engine.music.typed import parse_bars


def file_tick(tick: int, song: Song, sheet: Sheet) -> int:
    """The file's own tick for one of the sheet's."""
    return int(same_moment(tick, sheet.song.timeline, song.timeline))


def file_phrases(song: Song, sheet: Sheet) -> Iterator[Phrase]:
    for phrase in sheet.form.phrases:
        if bars := _recounted(phrase.span, sheet.song, song):
            yield Phrase(bars.start, len(bars), phrase.label, role=phrase.role)


def sheet_bars(typed: str, song: Song, sheet: Sheet) -> range:
    """The sheet's bars for a typed range of the file's."""
    bars = parse_bars(typed)
    if bars.stop > song.bar_count:
        raise InvalidInput(f"{song.title} has {song.bar_count} bars, so it has no bar {bars.stop}.")
    holding = int(sheet.song.bar_at(same_moment(song.bar_lines[bars.start], song.timeline, sheet.song.timeline)))
    return _recounted(bars, song, sheet.song) or range(holding, holding + 1)


def _recounted(bars: range, counted_in: Song, wanted_in: Song) -> range:
    def nearest_line(bar: int) -> int:
        if bar == counted_in.bar_count:
            return wanted_in.bar_count
        tick = same_moment(counted_in.bar_lines[bar], counted_in.timeline, wanted_in.timeline)
        return int(np.abs(wanted_in.bar_lines - tick).argmin())

    return range(nearest_line(bars.start), nearest_line(bars.stop))
