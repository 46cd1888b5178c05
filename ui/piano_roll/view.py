"""The one mapping between pixels and music, shared by the roll and its lanes."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from melograft.engine.editing.notes import snapped
from melograft.engine.music.project import Piece
from melograft.engine.music.song import Song

GUTTER = 54  # the keyboard and the lanes' names
END_ROOM = 28  # after the last bar, for the button that adds a section
# How many steps make a whole note.
GRIDS = {"1/4": 4, "1/8": 8, "1/16": 16, "1/32": 32, "1/4 triplet": 6, "1/8 triplet": 12, "1/16 triplet": 24}
_MOST_BARS_AT_FIRST, _USUAL_BARS, _MOST_BARS_ARRANGING = 36, 16, 80


class View(QObject):
    changed = Signal()
    audition_wanted = Signal(int, int)  # the pitch and velocity of a note that should sound
    seek_wanted = Signal(int)  # a tick for the playhead

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.song = Song("", ())
        self.left, self.scale = 0.0, 0.05  # the tick at the gutter, and pixels a tick
        self.top, self.row = 400, 10  # pixels scrolled from the top of pitch 127, and pixels a semitone
        self.width, self.height = 700, 300  # of the roll, without its gutter
        self.grid = "1/16"
        self.playhead = 0
        self.steered = False  # the composer has scrolled or zoomed, so the view is theirs

    @property
    def right(self) -> float:
        return self.left + self.width / self.scale

    @property
    def step(self) -> int:
        return 4 * self.song.ticks_per_quarter // GRIDS[self.grid]

    @property
    def bars(self) -> range:
        """Those in sight."""
        first, last = self.song.bar_at([int(self.left), int(self.right)]).tolist()
        return range(first, last + 1)

    @property
    def pitches(self) -> range:
        return range(self.pitch(self.height), self.pitch(0) + 1)

    def x(self, tick: float) -> float:
        return GUTTER + (tick - self.left) * self.scale

    def bar_x(self, bar: int) -> float:
        return self.x(int(self.song.bar_lines[min(bar, self.song.bar_count)]))

    def tick(self, x: float) -> int:
        return max(round(self.left + (x - GUTTER) / self.scale), 0)

    def snapped_tick(self, x: float) -> int:
        return int(snapped(self.song, self.tick(x), self.step))

    def bar(self, x: float) -> int:
        return int(self.song.bar_at(self.tick(x)))

    def nearest_bar_line(self, x: float) -> int:
        return int(np.abs(self.song.bar_lines - self.tick(x)).argmin())

    def nearest_boundary(self, piece: Piece, tick: int) -> int:
        """The bar before which a section could go."""
        bars = [x.first_bar for x in piece.sheet.form.phrases if x.first_bar >= piece.lead_in] + [piece.song.bar_count]
        return bars[np.abs(piece.song.bar_lines[bars] - tick).argmin()]

    def y(self, pitch: int) -> int:
        """The top of that pitch's row."""
        return (127 - pitch) * self.row - self.top

    def pitch(self, y: float) -> int:
        return min(max(127 - int((y + self.top) // self.row), 0), 127)

    def scroll(self, across: float, down: float) -> None:
        self.steered = True
        self._place(self.left + across / self.scale, self.top + down)

    def zoom(self, factor: float, x: float) -> None:
        """The tick under `x` stays there."""
        self.steered = True
        tick = self.left + (x - GUTTER) / self.scale
        whole = self.width / max(int(self.song.bar_lines[-1]), 16 * self.song.ticks_per_quarter)
        self.scale = min(max(self.scale * factor, min(whole * 0.8, self.scale)), 800 / self.song.ticks_per_quarter)
        self._place(tick - (x - GUTTER) / self.scale, self.top)

    def zoom_rows(self, pixels: int, y: float) -> None:
        self.steered = True
        rows = (y + self.top) / self.row
        self.row = min(max(self.row + pixels, 3), 28)
        self._place(self.left, rows * self.row - y)

    def frame(self, start: int, end: int) -> None:
        self.scale = (self.width - END_ROOM) / max(end - start, 1)
        self._place(start, self.top)

    def follow(self, tick: int) -> None:
        """Turn the page if `tick` is out of sight."""
        if not self.left <= tick < self.right:
            self._place(tick - 0.02 * self.width / self.scale, self.top)

    def bring_into_sight(self, piece: Piece, bars: range) -> None:
        """A song that was in sight from its start is zoomed out as it grows, while its notes can be told apart."""
        start, end = piece.ticks_of(bars)
        if end > self.right and not self.left and bars.stop <= _MOST_BARS_ARRANGING:
            self.frame(0, end)
        else:
            self.follow(start)
        if not set(piece.sheet.tune.starting_in(start, end).pitch.tolist()).issubset(self.pitches):
            self.fit_pitches(piece)

    def open_on(self, piece: Piece) -> None:
        """A short piece whole, and a long one from where the tune comes in."""
        song, lines = piece.song, piece.song.bar_lines
        self.song, self.steered = song, False
        if song.bar_count <= _MOST_BARS_AT_FIRST:
            self.frame(0, max(int(lines[-1]), 4 * int(lines[-1] - lines[-2])))
        else:
            first = min(int(song.bar_at(piece.first_sung_tick)), song.bar_count - _USUAL_BARS)
            self.frame(*piece.ticks_of(range(first, first + _USUAL_BARS)))
        self.fit_pitches(piece)

    def fit_pitches(self, piece: Piece, bars: range | None = None) -> None:
        tune = piece.sheet.tune.starting_in(*piece.ticks_of(bars)) if bars else piece.sheet.tune
        pitch = tune.pitch if len(tune) else piece.song.pitched_notes.pitch
        lowest, highest = np.percentile(pitch, (0.5, 99.5)) if len(pitch) else (55, 79)
        tallest = min(max(self.scale * self.song.ticks_per_quarter * 0.85, 10), 16)  # or short notes would be slivers
        self.row = int(min(max(self.height // (highest - lowest + 7), 4), tallest))
        spare = self.height - (highest - lowest + 1) * self.row
        # Most of the spare room goes below, where the backing plays.
        self._place(self.left, (127 - highest) * self.row - min(spare / 2, 3 * self.row + spare / 10))

    def _place(self, left: float, top: float) -> None:
        furthest = int(self.song.bar_lines[-1]) - 0.5 * self.width / self.scale
        self.left = max(min(left, furthest), 0)
        self.top = round(max(min(top, 128 * self.row - self.height), 0))
        self.changed.emit()
