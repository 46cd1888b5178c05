"""A composer's word on what was detected. It outranks the models from then on, and what depends on it is read again."""

from collections.abc import Collection
from dataclasses import replace
from itertools import cycle

from melograft.engine.analysis.pickups import pickup_ticks
from melograft.engine.editing.document import ids_of
from melograft.engine.errors import InvalidInput
from melograft.engine.music.form import Echo, Phrase, Relation, Role
from melograft.engine.music.harmony import Chord, ChordSpan, Key, KeySpan
from melograft.engine.music.instruments import part_name
from melograft.engine.music.project import Detection, Piece
from melograft.engine.music.take import Progression


def with_melody(piece: Piece, part: int, line: frozenset[int], bars: range | None = None) -> Piece:
    """`line` is the tune that `part` plays. It becomes the melody of those bars, or of the whole song."""
    if bars:
        start, end = piece.sheet.sung_ticks(bars)
        arriving = ids_of(piece.song.parts[part].notes.starting_in(start, end)) & line
        if not arriving:
            raise InvalidInput(f"{part_name(piece.song.parts[part])} plays nothing in {piece.bars_name(bars)}.")
        line = piece.sheet.melody.note_ids - ids_of(piece.sheet.tune.starting_in(start, end)) | arriving
    return _with_tune(piece, line)


def with_notes_sung(piece: Piece, ids: Collection[int]) -> Piece:
    """Put these notes into the tune, or take them out if all are in it."""
    sung, chosen = piece.sheet.melody.note_ids, ids_of(piece.song.pitched_notes.with_ids(ids))
    return _with_tune(piece, sung - chosen if chosen <= sung else sung | chosen)


def with_key(piece: Piece, key: Key, bars: range | None = None) -> Piece:
    """Name the key. No note moves."""
    start, end = piece.ticks_of(bars or range(piece.song.bar_count))
    harmony = replace(
        piece.sheet.harmony, keys=overlaid(piece.sheet.harmony.keys, start, end, KeySpan(start, end, key))
    )
    piece = as_corrected(replace(piece, sheet=replace(piece.sheet, harmony=harmony)), Detection.KEY)
    return piece.with_song(replace(piece.song, key_signature=harmony.key))


def with_chords(piece: Piece, start: int, end: int, chords: tuple[Chord | None, ...]) -> Piece:
    """The chords share the span evenly, and None is no chord."""
    edges = [start + (end - start) * index // len(chords) for index in range(len(chords) + 1)]
    shares = zip(chords, edges, edges[1:], strict=False)
    return with_chord_spans(piece, start, end, [ChordSpan(a, b, chord) for chord, a, b in shares if chord and a < b])


def with_chord_spans(piece: Piece, start: int, end: int, chords: list[ChordSpan]) -> Piece:
    """That stretch has these chords, and none where they leave a gap."""
    spans = overlaid(piece.sheet.harmony.chords, start, end, None)
    for span in chords:
        spans = overlaid(spans, span.start, span.end, span)
    harmony = replace(piece.sheet.harmony, chords=spans, proposed=False)
    return as_corrected(replace(piece, sheet=replace(piece.sheet, harmony=harmony)), Detection.CHORDS)


def with_progression(piece: Piece, bars: range, progression: Progression) -> Piece:
    """The progression starts again until the bars are filled."""
    for bar, chords in zip(bars, cycle(progression)):
        piece = with_chords(piece, *piece.ticks_of(range(bar, bar + 1)), chords)
    return piece


def with_chord_change_moved(piece: Piece, tick: int, to: int) -> Piece:
    """The chord on the side that the change moves away from fills the gap."""
    chord = piece.sheet.harmony.chord_at(tick - 1 if to > tick else tick)
    return with_chords(piece, min(tick, to), max(tick, to), (chord,)) if to != tick else piece


def with_boundary(piece: Piece, index: int, bar: int) -> Piece:
    """Start phrase `index` at `bar`, as far as it and the phrase before each keep a bar."""
    phrases = list(piece.sheet.form.phrases)
    before, after = phrases[index - 1 : index + 1]
    bar = max(before.first_bar + 1, min(bar, after.span.stop - 1))
    if bar == after.first_bar:
        return piece
    phrases[index - 1] = replace(before, bars=bar - before.first_bar)
    phrases[index] = _phrase(piece, range(bar, after.span.stop), after)
    return with_phrases(piece, phrases)


def with_phrase(piece: Piece, bars: range, label: str) -> Piece:
    """Make these bars one phrase, which splits or joins others."""
    kept = []
    for phrase in piece.sheet.form.phrases:
        if phrase.first_bar < bars.start:
            kept.append(replace(phrase, bars=min(phrase.span.stop, bars.start) - phrase.first_bar))
        if phrase.first_bar >= bars.stop:
            kept.append(phrase)
        elif phrase.span.stop > bars.stop:
            kept.append(_phrase(piece, range(bars.stop, phrase.span.stop), phrase))
    made = _phrase(piece, bars, Phrase(0, 0, label))
    # It takes its letter's role, or with a new letter, keeps the role that its first bar had.
    before = piece.sheet.form.phrases
    alike = [phrase for phrase in before if phrase.sung and phrase.letter == made.letter]
    roles = (phrase.role for phrase in (*alike, *(x for x in before if bars.start in x.span and x.sung == made.sung)))
    phrases = sorted([*kept, replace(made, role=next(roles, None))], key=lambda phrase: phrase.first_bar)
    return with_phrases(piece, phrases)


def with_role(piece: Piece, bars: range, role: Role | None) -> Piece:
    """Name the phrases in these bars, and with each sung one all that have its letter."""
    phrases = piece.sheet.form.phrases
    chosen = {x for x in phrases if x.first_bar < bars.stop and x.span.stop > bars.start}
    letters = {phrase.letter for phrase in chosen if phrase.sung}
    return with_phrases(piece, [replace(x, role=role) if x in chosen or x.letter in letters else x for x in phrases])


def phrase_label(text: str) -> str:
    """A label as typed: a letter with any primes. Its case is kept, since lower case means no tune."""
    label = text.strip().translate(str.maketrans({"′": "'", "’": "'", "″": "''", '"': "''"}))
    if not (label[:1].isascii() and label[:1].isalpha() and len(label) < 6 and not label[1:].strip("'")):
        raise InvalidInput(f"“{text}” is not a phrase's letter. Write one such as A, A' or B.")
    return label


def with_echoes(piece: Piece, bars: range, source: int | None, relation: Relation) -> Piece:
    """Say that `bars` echo as many bars from `source` on, or with no source, that they are new."""
    if source is not None and not 0 <= source < bars.start:
        raise InvalidInput("A bar can only echo an earlier bar.")
    echoes = [echo for echo in piece.sheet.form.echoes if echo.bar not in bars]
    for offset, bar in enumerate(bars):
        echoes.append(
            Echo(bar, bar, Relation.NEW, True) if source is None else Echo(bar, source + offset, relation, True)
        )
    form = replace(piece.sheet.form, echoes=tuple(sorted(echoes, key=lambda echo: echo.bar)))
    return replace(piece, sheet=replace(piece.sheet, form=form))


def uncorrected(piece: Piece) -> Piece:
    """Give the piece back to the models."""
    form = replace(piece.sheet.form, echoes=tuple(echo for echo in piece.sheet.form.echoes if not echo.corrected))
    return replace(piece, sheet=replace(piece.sheet, form=form), corrected=frozenset(), pending=frozenset(Detection))


def as_corrected(piece: Piece, detection: Detection) -> Piece:
    return replace(piece, corrected=piece.corrected | {detection}, pending=piece.pending - {detection})


def _with_tune(piece: Piece, ids: frozenset[int]) -> Piece:
    shares = [len(part.notes.with_ids(ids)) for part in piece.song.parts]
    melody = replace(piece.sheet.melody, note_ids=ids, part=shares.index(max(shares)) if ids else None)
    piece = as_corrected(replace(piece, sheet=replace(piece.sheet, melody=melody)), Detection.MELODY)
    return piece.outdated(Detection.PHRASES, Detection.ECHOES)


def _phrase(piece: Piece, bars: range, like: Phrase) -> Phrase:
    """It starts elsewhere than `like`, so it is no longer in step with any link."""
    pickup = pickup_ticks(piece.song, piece.sheet.tune, bars.start)
    return replace(like, first_bar=bars.start, bars=len(bars), pickup_ticks=pickup, link=0)


def with_phrases(piece: Piece, phrases: list[Phrase]) -> Piece:
    form = replace(piece.sheet.form, phrases=tuple(phrases))
    return as_corrected(replace(piece, sheet=replace(piece.sheet, form=form)), Detection.PHRASES)


def overlaid[Span: (KeySpan, ChordSpan)](
    spans: tuple[Span, ...], start: int, end: int, new: Span | None
) -> tuple[Span, ...]:
    """`spans` with that stretch cleared and `new` in it. Neighbours that say the same become one."""
    laid: list[Span] = [span._replace(end=min(span.end, start)) for span in spans if span.start < start]
    laid += [new] if new else []
    laid += [span._replace(start=max(span.start, end)) for span in spans if span.end > end]
    joined: list[Span] = []
    for span in laid:
        if joined and joined[-1].end == span.start and joined[-1][2] == span[2]:
            joined[-1] = joined[-1]._replace(end=span.end)
        else:
            joined.append(span)
    return tuple(joined)
