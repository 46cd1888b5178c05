"""Thin lanes that caption stretches of the song: keys, echoes, where a take's bars came from, and locks."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from melograft.engine.editing import locks
from melograft.engine.editing.document import Selection
from melograft.engine.music.form import Relation
from melograft.engine.music.project import Piece
from melograft.engine.music.take import Making
from melograft.ui.drawing import CENTRE, rounded, write
from melograft.ui.icons import paint_icon
from melograft.ui.piano_roll.lane import Keys, Lane
from melograft.ui.piano_roll.view import GUTTER, View
from melograft.ui.session import Session
from melograft.ui.theme import colours, faded, font

# A sign, a word, and what the tooltip says.
_RELATIONS = {
    Relation.REPEAT: ("=", "repeats", "Note for note as"),
    Relation.SEQUENCE: ("↗", "sequence of", "The same shape, on other pitches, as"),
    Relation.VARIATION: ("≈", "varies", "A variation of"),
    Relation.RHYTHM: ("♩", "rhythm of", "The same rhythm as"),
}
# For narrow bars. Here a number is always a bar of the content.
_MAKINGS = {
    Making.COPIED: ("= {}", "{}"),
    Making.RESHAPED: ("≈ {}", "≈{}"),
    Making.REPEATED: ("again", "="),
    Making.VARIED: ("varied", "≈"),
    Making.INVENTED: ("new", "+"),
}


class Caption(NamedTuple):
    bars: range
    texts: tuple[str, ...]  # longest first; the first that fits is shown
    tip: str
    marked: bool = False
    icon: str = ""


def key_captions(piece: Piece) -> list[Caption]:
    keys = piece.sheet.harmony.keys
    starts = [*piece.song.bar_at([span.start for span in keys]).tolist(), piece.song.bar_count]
    return [
        Caption(range(first, stop), (str(key), key.spell(key.tonic) + "m" * key.minor), str(key))
        for (_, _, key), first, stop in zip(keys, starts, starts[1:], strict=False)
        if len(keys) > 1 and first < stop
    ]


def echo_captions(piece: Piece) -> list[Caption]:
    captions = []
    echoes = ((echo.bar, (echo.relation, echo.corrected), echo.source) for echo in piece.sheet.form.echoes)
    for bars, (relation, corrected), source in _runs(echoes):
        if relation is Relation.NEW:
            captions.append(Caption(bars, ("new", "n"), "New material, by your word", True))
        else:
            sign, word, sentence = _RELATIONS[relation]
            name = piece.bars_name(range(source or 0, (source or 0) + len(bars)))
            numbers = name.split()[1]
            texts = (f"{word} {numbers}", f"{sign} {numbers}", sign + numbers, sign)
            captions.append(Caption(bars, texts, f"{sentence} {name}", corrected))
    return captions


def origin_captions(piece: Piece) -> list[Caption]:
    origins = piece.lineage.origins if piece.lineage else ()
    captions = []
    for bars, making, source in _runs((bar, origin.making, origin.bar) for bar, origin in enumerate(origins)):
        if making is not Making.REST:
            numbers = "" if source is None else f"{source + 1}–{source + len(bars)}" if len(bars) > 1 else source + 1
            texts = (f"{making} {numbers}".strip(), *(short.format(numbers) for short in _MAKINGS[making]))
            tip = "\n".join(f"Bar {piece.bar_number(bar)}: {origins[bar]}" for bar in bars[:12])
            captions.append(Caption(bars, texts, tip, making is Making.INVENTED))
    return captions


def lock_captions(piece: Piece) -> list[Caption]:
    held = piece.locks
    whole = held.bars | (held.rhythm & held.pitches)
    kinds = {"Locked": whole, "Rhythm": held.rhythm - whole, "Pitches": held.pitches - whole}
    captions = (
        Caption(
            bars, (name, name[0] * (name != "Locked")), f"{name}: {piece.bars_name(bars)}", name == "Locked", "lock"
        )
        for name, locked in kinds.items()
        for bars in locks.runs(locked)
    )
    return sorted(captions, key=lambda caption: caption.bars.start)


def _runs[Kind](rows: Iterable[tuple[int, Kind, int | None]]) -> list[tuple[range, Kind, int | None]]:
    """Join neighbouring bars of one kind whose sources are neighbours too."""
    runs: list[tuple[range, Kind, int | None]] = []
    for bar, kind, source in rows:
        if runs:
            bars, run_kind, first = runs[-1]
            if (bars.stop, run_kind, None if first is None else first + len(bars)) == (bar, kind, source):
                runs[-1] = range(bars.start, bar + 1), kind, first
                continue
        runs.append((range(bar, bar + 1), kind, source))
    return runs


class CaptionLane(Lane):
    """Hidden while it has nothing to say, unless it is there to be corrected."""

    def __init__(
        self,
        session: Session,
        view: View,
        name: str,
        hint: str,
        captions_of: Callable[[Piece], list[Caption]],
        *,
        always: bool = False,
    ) -> None:
        super().__init__(session, view, name, hint, 18)
        self.caption, self._captions_of, self._always = name, captions_of, always
        self.captions: list[Caption] = []
        self._piece: Piece | None = None
        session.changed.connect(self._recaption)

    def _recaption(self) -> None:
        if (piece := self.session.piece) and piece is not self._piece:
            self._piece, self.captions = piece, self._captions_of(piece)
            self.show_if(self._always or bool(self.captions))

    def draw(self, painter: QPainter, piece: Piece) -> None:
        view, theme, bars = self.view, colours(), self.view.bars
        first = bisect_left(self.captions, bars.start + 1, key=lambda caption: caption.bars.stop)
        seen = self.captions[first : bisect_left(self.captions, bars.stop, key=lambda caption: caption.bars.start)]
        painter.setFont(font(10))
        for caption in seen if len(seen) < view.width / 6 else ():
            block = self.span_box(view.bar_x(caption.bars.start) - 1, view.bar_x(caption.bars.stop) - 1, 0)
            rounded(painter, block, theme.chosen if caption.marked else faded(theme.raised, 0.7), 3)
            if caption.icon and block.width() > 16:
                paint_icon(painter, caption.icon, QRectF(block.x() + 4, 2, 12, 12), theme.text)
                block.setLeft(block.x() + 16)
            fits = (text for text in caption.texts if painter.fontMetrics().horizontalAdvance(text) < block.width() - 2)
            write(painter, block, next(fits, ""), theme.text if caption.marked else theme.dim, font(10), CENTRE)

    def press(self, piece: Piece, point: QPointF, keys: Keys) -> None:
        if point.x() >= GUTTER:
            self.session.document.select(Selection(bars=self.bars_at(piece, self.view.bar(point.x()))))

    def double_click(self, piece: Piece, point: QPointF, keys: Keys) -> None:
        self.menu_wanted.emit(self.mapToGlobal(point.toPoint()))

    def bars_at(self, piece: Piece, bar: int) -> range:
        return next((caption.bars for caption in self.captions if bar in caption.bars), range(bar, bar + 1))

    def tip_at(self, piece: Piece, point: QPointF) -> str:
        bar = self.view.bar(point.x())
        return next((caption.tip for caption in self.captions if bar in caption.bars), "")
