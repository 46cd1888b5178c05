"""Edits of a song's structure. All that is in a bar goes with it, and a place is the bar that something goes before."""

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase

from melograft.engine.analysis.pickups import pickup_ticks
from melograft.engine.editing import links
from melograft.engine.editing.corrections import with_phrase, with_phrases
from melograft.engine.errors import InvalidInput
from melograft.engine.files.midi_in import MOST_BARS
from melograft.engine.files.text import printable
from melograft.engine.music.form import Form, Phrase, Role
from melograft.engine.music.joining.layout import EMPTY, Layout, laid_out
from melograft.engine.music.project import Detection, Lineage, Piece
from melograft.engine.music.sections import is_plain_name, marked, unmarked
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Locks, Making, Origin
from melograft.engine.music.typed.orders import parse_order
from melograft.engine.music.typed.section_names import kind_named

_LONGEST_NAME = 60


def arrange(sheet: Sheet, order: str) -> Sheet:
    """The song's own sections, by name or letter, in that order: `A B A B B`, or `verse chorus x2`."""
    return in_order(Piece(0, sheet, lead_in=sheet.song.lead_in), order).sheet


def in_order(piece: Piece, order: str) -> Piece:
    return rearranged(piece, [bar for bars in parse_order(order, piece.sheet.form) for bar in bars])


def moved(piece: Piece, bars: range, place: int) -> Piece:
    order = _as_it_is(piece)
    if bars.start <= place <= bars.stop:
        return piece
    before, after = ([bar for bar in side if bar not in bars] for side in (order[:place], order[place:]))
    return rearranged(piece, [*before, *bars, *after])


def duplicated(piece: Piece, bars: range, place: int) -> Piece:
    """Whole phrases are linked to their copies."""
    order = _as_it_is(piece)
    return rearranged(links.ready_to_copy(piece, bars), [*order[:place], *bars, *order[place:]])


def deleted(piece: Piece, bars: range) -> Piece:
    return rearranged(piece, [bar for bar in _as_it_is(piece) if bar not in bars])


def with_empty_bars(piece: Piece, place: int, count: int) -> Piece:
    order = _as_it_is(piece)
    return rearranged(piece, [*order[:place], *[EMPTY] * count, *order[place:]])


def with_new_section(piece: Piece, place: int, count: int) -> Piece:
    """Empty bars under the next free letter."""
    longer = with_empty_bars(piece, place, count)
    bars = arrived(piece, longer, range(place, place + count), count)
    return with_phrases(longer, _made_one(longer, bars, free_letters(piece.sheet.form)[0], role=None, name=""))


def resized(piece: Piece, phrase: Phrase, count: int) -> Piece:
    """To that many bars. The band plays on from its last ones, and the tune rests."""
    order, stop, more = _as_it_is(piece), phrase.span.stop, max(count, 1) - phrase.bars
    if more <= 0:
        return deleted(piece, range(stop + more, stop)) if more else piece
    # Its first bar would start the phrase again, so a phrase of one bar gets empty ones.
    ending = phrase.span[1:][-more:] or [EMPTY]
    added = [ending[index % len(ending)] for index in range(more)]
    return rearranged(piece, [*order[:stop], *added, *order[stop:]], unsung=range(stop, stop + more))


def split(piece: Piece, bar: int) -> Piece:
    """The later half gets the next free letter."""
    phrase = piece.sheet.form.phrase_at(bar)
    if bar == phrase.first_bar:
        raise InvalidInput(f"A section already starts at bar {piece.bar_number(bar)}. Select a bar inside one.")
    label = free_letters(piece.sheet.form)[0] if phrase.sung else phrase.label
    return with_phrases(
        piece, _made_one(piece, range(bar, phrase.span.stop), label, role=phrase.role, name=phrase.name)
    )


def joined(piece: Piece, bars: range) -> Piece:
    """The phrases that these bars touch become one, as the first is called. One alone is joined to the next."""
    form = piece.sheet.form
    first, last = form.phrase_at(bars[0]), form.phrase_at(bars[-1])
    if first is last and last is form.phrases[-1]:
        raise InvalidInput("No section follows this one. Select the sections to join.")
    span = range(first.first_bar, (form.phrase_at(last.span.stop) if first is last else last).span.stop)
    model = next((phrase for phrase in form.phrases if phrase.first_bar in span and phrase.sung), first)
    return with_phrases(piece, _made_one(piece, span, model.label, role=model.role, name=model.name))


def named(piece: Piece, bars: range, text: str) -> Piece:
    """A name such as Chorus gives the role too, to every phrase of that letter. A letter alone reletters them."""
    name = printable(text)[:_LONGEST_NAME].strip()
    kind, form = kind_named(name), piece.sheet.form
    if name and not kind and is_plain_name(label := name.translate(str.maketrans("′’", "''"))):
        return with_phrase(piece, bars, label)
    chosen = [phrase for phrase in form.phrases if phrase.first_bar < bars.stop and phrase.span.stop > bars.start]
    letters = {phrase.letter for phrase in chosen if phrase.sung and not phrase.role}
    role: Role | None = kind and kind.role

    def renamed(phrase: Phrase) -> Phrase:
        if phrase in chosen:
            return replace(
                phrase, name="" if is_plain_name(name) else name, role=role if kind or not name else phrase.role
            )
        return replace(phrase, role=role) if role and phrase.letter in letters and not phrase.role else phrase

    piece = with_phrases(replace(piece, sheet=unmarked(piece.sheet)), list(map(renamed, form.phrases)))
    return replace(piece, sheet=marked(piece.sheet))


def rearranged(piece: Piece, order: Sequence[int], unsung: range = range(0)) -> Piece:
    """`order` has the piece's bar for each new one, or EMPTY."""
    if list(order) == _as_it_is(piece):
        return piece
    if len(order) >= MOST_BARS:
        raise InvalidInput(f"A song can have at most {MOST_BARS:,} bars.")
    layout = laid_out(_with_pickups_found(piece.sheet, order), order, unsung)
    locks = piece.locks
    by_bar = map(layout.bars_from, locks.by_bar)
    in_place = layout.order[: piece.lead_in] == list(range(piece.lead_in))
    lead_in = piece.lead_in if piece.lead_in and in_place else layout.sheet.song.lead_in
    piece = replace(
        piece,
        sheet=layout.sheet,
        locks=Locks(layout.notes_from(locks.notes), *by_bar),
        lead_in=lead_in,
        lineage=piece.lineage and _lineage(piece, piece.lineage, layout, lead_in),
        played=None,  # its bars are no longer these
    )
    return with_phrases(piece, list(layout.sheet.form.phrases)).outdated(Detection.ECHOES)


def arrived(before: Piece, after: Piece, bars: range, gained: int) -> range:
    """Where those bars lie after an edit that should have `gained` so many: a lead-in bar may have come or gone."""
    shift = after.song.bar_count - before.song.bar_count - gained
    return range(max(bars.start + shift, 0), min(bars.stop + shift, after.song.bar_count))


def free_letters(form: Form) -> list[str]:
    """Z is always among them."""
    used = {phrase.letter for phrase in form.phrases}
    return [letter for letter in ascii_uppercase if letter not in used or letter == "Z"]


def _as_it_is(piece: Piece) -> list[int]:
    return list(range(piece.song.bar_count))


def _made_one(piece: Piece, bars: range, label: str, *, role: Role | None, name: str) -> list[Phrase]:
    phrases = with_phrase(piece, bars, label).sheet.form.phrases
    return [replace(phrase, role=role, name=name) if phrase.span == bars else phrase for phrase in phrases]


def _with_pickups_found(sheet: Sheet, order: Sequence[int]) -> Sheet:
    """Where the song is cut: a pickup may have been drawn since its phrases were found."""
    pairs = zip([EMPTY, *order], [*order, EMPTY], strict=True)
    cuts = {edge for bar, following in pairs if following != bar + 1 for edge in (bar + 1, following)}
    phrases = (
        replace(phrase, pickup_ticks=pickup_ticks(sheet.song, sheet.tune, phrase.first_bar))
        if phrase.first_bar in cuts and phrase.sung and not phrase.pickup_ticks
        else phrase
        for phrase in sheet.form.phrases
    )
    return replace(sheet, form=replace(sheet.form, phrases=tuple(phrases)))


def _lineage(piece: Piece, lineage: Lineage, layout: Layout, lead_in: int) -> Lineage:
    """Each bar still says where it came from."""
    places = {old - piece.lead_in: new - lead_in for new, old in reversed(list(enumerate(layout.order)))}

    def origin(bar: int) -> Origin:
        own = lineage.origins[bar] if 0 <= bar < len(lineage.origins) else Origin(Making.REST)
        names_own_bar = own.making in (Making.REPEATED, Making.VARIED) and own.bar is not None
        return replace(own, bar=places.get(own.bar or 0)) if names_own_bar else own

    origins = tuple(map(origin, layout.order)) if lineage.origins else ()
    return replace(lineage, origins=origins, bars=None, replaces=None)
