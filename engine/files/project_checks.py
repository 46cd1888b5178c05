"""What a project must satisfy beyond its types, so that a damaged one is refused on opening and fails nowhere later."""

from collections.abc import Iterable
from itertools import accumulate, pairwise

from melograft.engine.files.midi_in import MOST_BARS
from melograft.engine.music.controls import BEND, CONTROLLER, KEY_PRESSURE, KEYSWITCH, KEYSWITCH_UP, PRESSURE, PROGRAM
from melograft.engine.music.form import Form
from melograft.engine.music.harmony import Chord, Key
from melograft.engine.music.note_controls import STRING
from melograft.engine.music.project import Excerpt, KeptForm, Piece, Project
from melograft.engine.music.qualities import quality_of
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.song import Song
from melograft.engine.music.take import ChordSource, chords_in_key

_MOST = 2**40  # for ticks and ids: far past any song, and far from overflowing
_OF_NOTES = KEY_PRESSURE, CONTROLLER, PRESSURE, BEND


def check_project(project: Project) -> None:
    ids = {piece.id for piece in project.pieces}
    _require(len(ids) == len(project.pieces) and _within(ids, 0, 2**31), "piece ids")
    _require(project.shown is None or project.shown in ids, "the shown piece")
    for piece in project.pieces:
        _check_piece(piece)
    for source in (project.content, project.reference):
        if isinstance(source, Excerpt):
            _require(source.piece in ids, "the content or form")
            _require(source.bars is None or 0 <= source.bars.start < source.bars.stop <= MOST_BARS, "a range of bars")
        elif source:
            check_kept_form(source)
    brief = project.brief
    _require(0 <= brief.freedom <= 1 and _within(brief.pitch_range or (), 0, 127), "the settings for takes")
    _check_keys([brief.key])
    if brief.band:
        _check_sheet(brief.band)
    shapes = (brief.shape, *(shape for _, shape in brief.section_shapes))
    _require(all(-1 <= amount <= 1 for shape in shapes for amount in shape), "the shape of takes")
    if not isinstance(brief.chords, ChordSource):
        for bars in (chords_in_key(brief.chords, Key(0, minor)) for minor in (False, True)):
            _require(bool(bars) and all(bars), "the typed chords")
            _check_chords(chord for bar in bars for chord in bar)


def check_kept_form(kept: KeptForm) -> None:
    _check_form(kept.form)
    if kept.sheet:
        _check_sheet(kept.sheet)


def _check_piece(piece: Piece) -> None:
    _check_sheet(piece.sheet)
    if piece.played:
        _check_song(piece.played)
    if (made := piece.lineage) and (made.bars is not None or made.replaces is not None):
        for bars, most in ((made.bars, piece.song.bar_count), (made.replaces, MOST_BARS)):
            _require(bars is not None and 0 <= bars.start < bars.stop <= most, "a take's bars")
    locks = piece.locks
    _require(
        _within(locks.bars | locks.rhythm | locks.pitches | locks.chords | {piece.lead_in}, 0, MOST_BARS),
        "a locked bar",
    )
    _require(_within(locks.notes, 0, _MOST), "a locked note")
    _require(all(0 <= strip.volume <= 8 and 0 <= (strip.program or 0) < 128 for strip in piece.mix.strips), "the mix")


def _check_sheet(sheet: Sheet) -> None:
    song, melody, harmony = sheet.song, sheet.melody, sheet.harmony
    _check_song(song)
    _check_form(sheet.form)
    _require(sheet.form.bar_count == song.bar_count, "the phrases' lengths")
    _require(0 <= (melody.part or 0) < len(song.parts) and _within(melody.note_ids, 0, _MOST), "the melody")
    _require(len(melody.confidences) <= len(song.parts), "the melody's confidences")
    spans = (*harmony.keys, *harmony.chords)
    _require(bool(harmony.keys) and all(0 <= start <= end <= _MOST for start, end, _ in spans), "keys and chords")
    _check_keys(span.key for span in harmony.keys)
    _check_chords(span.chord for span in harmony.chords)


def _check_song(song: Song) -> None:
    timeline = song.timeline
    _require(24 <= timeline.ticks_per_quarter < 2**24 and 0 <= song.least_ticks <= _MOST, "the resolution or length")
    for changes in (timeline.metres, timeline.tempos):
        ticks = [change.tick for change in changes]
        _require(ticks[:1] == [0] and ticks[-1] <= _MOST and all(a <= b for a, b in pairwise(ticks)), "the timeline")
    _require(all(0 < bpm < 10**8 for _, bpm in timeline.tempos), "a tempo")
    for _, metre in timeline.metres:
        _require(0 < metre.numerator < 256 and metre.denominator in (1, 2, 4, 8, 16, 32, 64), "a metre")
    _require(bool(song.parts) and _within((text.tick for text in song.lyrics + song.markers), 0, _MOST), "the parts")
    for part in song.parts:
        notes, controls = part.notes.table, part.controls.table
        _require(0 <= part.program < 128 and all(((t >= 0) & (t <= _MOST)).all() for t in (notes, controls)), "a part")
        known = set(controls[:, 1].tolist()) <= {*_OF_NOTES, PROGRAM, KEYSWITCH, KEYSWITCH_UP}
        _require(known and bool((controls[:, 2:] < 128).all()), "a controller")
        own = part.note_controls.table
        known = set(own[:, 2].tolist()) <= {*_OF_NOTES, STRING} and 0 <= part.mpe_range < 128
        _require(known and not (own[:, 3:] >> 7).any() and bool((abs(own) <= _MOST).all()), "a note's controller")
    _require(timeline.bar_count(song.end) <= MOST_BARS, "the number of bars")
    _check_keys([song.key_signature])


def _check_form(form: Form) -> None:
    starts = accumulate((phrase.bars for phrase in form.phrases), initial=0)
    for phrase, start in zip(form.phrases, starts, strict=False):
        sound = phrase.first_bar == start and phrase.bars > 0 and 0 <= phrase.pickup_ticks <= _MOST
        _require(sound and bool(phrase.label) and 0 <= phrase.link <= _MOST, "a phrase")
    bars = form.bar_count
    _require(0 < bars <= MOST_BARS and all(0 <= echo.source <= echo.bar < bars for echo in form.echoes), "the form")


def _check_keys(keys: Iterable[Key | None]) -> None:
    _require(_within((key.tonic for key in keys if key), 0, 11), "a key")


def _check_chords(chords: Iterable[Chord | None]) -> None:
    for chord in filter(None, set(chords)):
        _require(
            chord.quality == quality_of(chord.intervals) and _within((chord.root, chord.inversion), 0, 11), "a chord"
        )


def _within(numbers: Iterable[int], least: int, most: int) -> bool:
    numbers = list(numbers)
    return least <= min(numbers, default=least) and max(numbers, default=most) <= most


def _require(holds: bool, what: str) -> None:
    if not holds:
        raise ValueError(f"a fault in {what}")
