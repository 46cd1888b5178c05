"""What can be done to a song's sections, whichever key, menu or drag it comes from."""

from collections.abc import Callable
from functools import partial

from melograft.engine.editing import borrowing, sections
from melograft.engine.editing.document import Selection
from melograft.engine.editing.keeping import with_rearranged
from melograft.engine.music.form import Phrase
from melograft.engine.music.project import Piece, Project
from melograft.ui.piano_roll.view import View
from melograft.ui.session import REARRANGING, Session

_NEW_BARS = 8


class SectionActions:
    def __init__(self, session: Session, view: View) -> None:
        self._session, self._view = session, view

    def move(self, bars: range, place: int) -> None:
        start = place - len(bars) * (place > bars.start)
        self.rearrange("Move section", partial(sections.moved, bars=bars, place=place), _bars(start, len(bars)), 0)

    def duplicate(self, bars: range, place: int) -> None:
        self.rearrange("Duplicate", partial(sections.duplicated, bars=bars, place=place), _bars(place, len(bars)))

    def bring(self, other: Piece, bars: range, place: int) -> None:
        edit = partial(borrowing.with_bars_of, place=range(place, place), other=other, bars=bars)
        self.rearrange("Paste section", edit, _bars(place, len(bars)))

    def add(self, place: int) -> None:
        edit = partial(sections.with_new_section, place=place, count=_NEW_BARS)
        self.rearrange("New section", edit, _bars(place, _NEW_BARS))

    def resize(self, phrase: Phrase, count: int, select_from: int) -> None:
        label = "Lengthen section" if count > phrase.bars else "Shorten section"
        select = range(select_from, phrase.first_bar + count)
        self.rearrange(label, partial(sections.resized, phrase=phrase, count=count), select, count - phrase.bars)

    def naming(self, bars: range) -> Callable[[str], None]:
        return self._session.on_answer("Name section", lambda piece, text: sections.named(piece, bars, text))

    def rearrange(
        self, label: str, edit: Callable[[Piece], Piece], select: range | None = None, gained: int | None = None
    ) -> None:
        """`select` is where the bars will lie. The song gains as many, unless `gained` says otherwise."""
        document = self._session.document
        if not (before := document.piece):
            return

        def rearranged(project: Project) -> Project:
            piece = project.piece(before.id)
            return with_rearranged(project, edit(piece)) if piece else project

        revision, self._view.steered = document.revision, True  # or a lane that appears would frame the song anew
        self._session.apply(label, rearranged, effort=REARRANGING)
        if (after := document.piece) and after.id == before.id and document.revision != revision:
            bars = select and sections.arrived(before, after, select, len(select) if gained is None else gained)
            document.select(Selection(bars=bars or None))
            if bars:
                self._view.bring_into_sight(after, bars)


def _bars(first: int, count: int) -> range:
    return range(first, first + count)
