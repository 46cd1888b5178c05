"""The song that takes are made from, and typed places in it."""

import re
from dataclasses import dataclass, replace

from melograft.cli.bars import sheet_bars
from melograft.engine.errors import InvalidInput, NoMelody
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import Song
from melograft.engine.music.take import Locks
from melograft.song_file import SongFile
lazy from melograft.engine.editing.takes import as_song
lazy from melograft.engine.music.project import Piece


@dataclass(frozen=True)
class Source:
    """A song cut to the chosen bars. Typed bar numbers still count from the start of its file."""

    song: Song
    piece: Piece
    whole: Sheet
    chosen: range
    sheet: Sheet

    @classmethod
    def of(cls, file: SongFile, bars: str | None) -> Source:
        file.require_melody()
        song, whole = file.song, file.sheet
        chosen = range(whole.song.bar_count) if bars is None else sheet_bars(bars, song, whole)
        sheet = whole if bars is None else whole.excerpt(chosen)
        chosen = range(chosen.stop - sheet.song.bar_count, chosen.stop)  # with the bar of its pickup
        if not len(sheet.tune):
            raise NoMelody(f"{file.path.name} has no melody in bars {bars}.")
        return cls(song, replace(as_song(file.piece, 1), locks=Locks()), whole, chosen, sheet)

    def bars(self, typed: str) -> frozenset[int]:
        """`1-6,9` or `all`, as bars of `sheet`."""
        if typed.lower() == "all":
            return frozenset(range(len(self.chosen)))
        bars = {bar for item in _items(typed) for bar in sheet_bars(item, self.song, self.whole)}
        if not bars <= set(self.chosen):
            raise InvalidInput(f"Bars {typed} lie outside --bars. Both count from the start of {self.song.title}.")
        return frozenset(bar - self.chosen.start for bar in bars)

    def notes(self, typed: str) -> frozenset[int]:
        """The ids of `7:1,8:3`: bar 7's first note of the tune, and bar 8's third."""
        ids = set()
        for item in _items(typed):
            if not (place := re.fullmatch(r"([0-9]{1,5}) ?: ?([0-9]{1,3})", item)):
                raise InvalidInput(f"{item!r} is not a note. Type its bar and its place in that bar, such as 8:3.")
            bar = min(self.bars(place[1]))
            notes = self.sheet.tune[self.sheet.song.bar_at(self.sheet.tune.onset) == bar]
            if not 1 <= int(place[2]) <= len(notes):
                raise InvalidInput(
                    f"Bar {place[1]} of {self.song.title} has {len(notes)} notes, so no note {place[2]}."
                )
            ids.add(int(notes.id[int(place[2]) - 1]))
        return frozenset(ids)


def _items(typed: str) -> list[str]:
    return [item.strip() for item in re.split("[,;]", typed) if item.strip()]
