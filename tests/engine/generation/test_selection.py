"""Writing some bars again leaves the rest of the song alone."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from melograft.engine.errors import ImpossibleLimits
from melograft.engine.generation.graft import graft
from melograft.engine.generation.vary import vary
from melograft.engine.music.controls import BEND, CONTROLLER, SUSTAIN, VOLUME, Control, Controls
from melograft.engine.music.harmony import Key
from melograft.engine.music.notes import Note, Notes
from melograft.engine.music.song import Part, Text
from melograft.engine.music.take import Brief, ChordSource, Locks
from melograft.engine.music.typed import parse_chords, parse_form
from tests.engine.generation.tunes import HOOK, QUARTER, bars_of, example, lead_sheet, played

BAR = 4 * QUARTER
MIDDLE = range(2, 4)
TUNING = [Control(0, CONTROLLER, *setting) for setting in ((101, 0), (100, 1), (6, 70), (VOLUME, 77))]


@cache
def song():
    """Six loosely played bars, with a scoop and a pedal in each, a double stop, words and the composer's own band."""
    piano = Part("Accompaniment", Notes([Note(beat * QUARTER, 400, 48 + beat % 2 * 7) for beat in range(24)]))
    pad = Part("Pad", Notes([Note(0, 6 * BAR, 40)]))
    sheet = lead_sheet(f"{HOOK} | C4 E4 G4 E4 | A4 G4 E4 D4 | {HOOK}", "C G C C C G", band=[piano, pad])
    lead, *others = sheet.song.parts
    loose = lead.notes.replaced(onset=np.maximum(lead.notes.onset + np.arange(len(lead.notes)) * 7 % 31 - 15, 0))
    loose = loose.replaced(duration=np.minimum(loose.duration, 6 * BAR - loose.onset))
    notes = Notes([*loose, Note(4 * BAR, QUARTER, 60, 50, sheet.song.next_id)])
    moves = [(20, BEND, 0, 40), (200, BEND, 0, 64), (30, CONTROLLER, SUSTAIN, 127), (900, CONTROLLER, SUSTAIN, 0)]
    controls = Controls([*TUNING, *(Control(bar * BAR + at, *rest) for bar in range(6) for at, *rest in moves)])
    parts = replace(lead, notes=notes, controls=controls), *others
    written = replace(sheet.song, parts=parts, lyrics=(Text(0, "la"), Text(5 * BAR, "lo")), markers=(Text(0, "Mine"),))
    return replace(sheet, song=written, melody=replace(sheet.melody, note_ids=frozenset(notes.id.tolist())))


def varied(only=None, locks=Locks(), seed=0, **brief):
    return next(vary(song(), Brief(**{"freedom": 0.9} | brief), locks, seed, only=only)).sheet


def outside(sheet, notes):
    return notes[~np.isin(sheet.song.bar_of(notes), MIDDLE)]


def sounding(sheet, bars):
    """The pitches that sound just after each beat."""
    notes = sheet.song.pitched_notes
    ticks = [bar * BAR + beat * QUARTER + 100 for bar in bars for beat in range(4)]
    return [sorted(notes.pitch[(notes.onset <= tick) & (tick < notes.end)]) for tick in ticks]


@pytest.mark.parametrize("humanise", [False, True])
def test_all_but_the_chosen_bars_tune_stays_exactly(humanise):
    before, after = song(), varied(MIDDLE, humanise=humanise)
    assert bars_of(after)[2:4] != bars_of(before)[2:4]
    assert outside(after, after.tune) == outside(before, before.tune)
    assert replace(after.song, parts=after.song.parts[1:], least_ticks=0) == replace(
        before.song, parts=before.song.parts[1:]
    )
    old, new = (sheet.song.parts[0].controls for sheet in (before, after))
    assert [c for c in new if c.kind != BEND] == [c for c in old if c.kind != BEND]
    assert all(old.starting_in(*ticks) == new.starting_in(*ticks) for ticks in ((0, 2 * BAR), (4 * BAR + 16, 6 * BAR)))
    assert after.harmony == before.harmony


def test_a_new_note_is_not_bent_as_the_old_one_was():
    take = varied(MIDDLE, pitch_range=(61, 63))
    assert {c.second for c in take.song.parts[0].controls.starting_in(2 * BAR, 4 * BAR) if c.kind == BEND} <= {64}


def test_a_whole_variation_keeps_the_words_the_controllers_and_the_composers_parts():
    before, after = song().song, varied(locks=Locks(bars=frozenset({0, 1}))).song
    assert [(part.name, part.notes) for part in after.parts[1:]] == [(p.name, p.notes) for p in before.parts[1:]]
    assert ([word.text for word in after.lyrics], after.markers) == (
        [word.text for word in before.lyrics],
        before.markers,
    )
    assert after.parts[0].controls.starting_in(0, 2 * BAR) == before.parts[0].controls.starting_in(0, 2 * BAR)


def test_chords_for_a_selection_start_with_it_and_the_band_plays_them():
    take = varied(MIDDLE, freedom=0, chords=parse_chords("Dm A7"))
    assert [span.chord.symbol(Key()) for span in take.harmony.chords] == ["C", "G", "Dm", "A7", "C", "G"]
    assert sounding(take, (0, 1, 4, 5)) == sounding(song(), (0, 1, 4, 5))
    for part in take.song.parts[1:]:
        inside = part.notes.starting_in(2 * BAR, 4 * BAR)
        assert len(inside) and all(note.pitch % 12 in take.harmony.chord_at(note.onset).tones for note in inside)


def test_a_key_for_a_selection_moves_only_those_bars():
    take = varied(MIDDLE, freedom=0, key=Key(2))
    assert sounding(take, (0, 1, 4, 5)) == sounding(song(), (0, 1, 4, 5))
    assert sounding(take, MIDDLE) == [[pitch + 2 for pitch in beat] for beat in sounding(song(), MIDDLE)]
    assert [span.key for span in take.harmony.keys] == [Key(0), Key(2), Key(0)]


def test_a_range_for_a_selection_ignores_the_notes_outside_it():
    take = varied(MIDDLE, pitch_range=(72, 81))
    assert outside(take, take.tune) == outside(song(), song().tune)
    assert {72 <= pitch <= 81 for pitch in take.tune.starting_in(2 * BAR, 4 * BAR - 20).pitch} == {True}


_BARS = st.frozensets(st.integers(0, 4), max_size=2)


@settings(max_examples=12)
@given(_BARS, _BARS, _BARS, st.integers(0, 99))
def test_locks_hold_in_loose_playing_that_is_humanised(bars, rhythm, pitches, seed):
    take = varied(None, Locks(frozenset(), bars, rhythm, pitches), seed, humanise=True)
    for bar in range(6):
        old, new = (sheet.tune[sheet.song.bar_of(sheet.tune) == bar] for sheet in (song(), take))
        assert bar not in bars or old == new
        assert bar not in rhythm - {4} or np.array_equal(old.table[:, :2], new.table[:, :2])
        assert bar not in pitches - {4} or np.array_equal(old.pitch, new.pitch)


def test_a_grafts_copied_bars_are_played_as_they_were():
    take = next(graft(song(), parse_form("A2 B2 A2"))).sheet
    ours, theirs = take.song.parts[0].controls, song().song.parts[0].controls
    assert set(TUNING) <= set(ours)
    for bar in (0, 4):
        assert ours.starting_in(bar * BAR + 16, (bar + 1) * BAR - 16).shifted(-bar * BAR) == theirs.starting_in(
            16, BAR - 16
        )
    assert played(take.song.parts[2].notes)[:4] == played(song().song.parts[2].notes)[:4]


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"locks": Locks(bars=frozenset({1})), "key": Key(0, True)}, "locked E4 in bar 2 cannot stay in C minor"),
        ({"locks": Locks(pitches=frozenset({0})), "key": Key(2, True)}, "locked E4 in bar 1"),
        ({"key": Key(4), "chords": parse_chords("C G Am F")}, "in C major, not in E major"),
        ({"only": MIDDLE, "locks": Locks(bars=frozenset(MIDDLE))}, "is locked"),
    ],
)
def test_options_that_clash_say_so(request_, message):
    with pytest.raises(ImpossibleLimits, match=message):
        varied(**request_)


def test_the_references_chords_do_not_override_the_key():
    with pytest.raises(ImpossibleLimits, match="cannot be played in D major. Ask for B minor"):
        next(graft(song(), example("Korobeiniki"), Brief(chords=ChordSource.REFERENCE, key=Key(2))))
