from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from melograft.engine.errors import InvalidInput, NoMelody
from melograft.engine.generation.graft import graft
from melograft.engine.generation.tokens.quotes import runs
from melograft.engine.generation.tokens.transcript import transcribe
from melograft.engine.music.form import Echo, Form, Phrase, Relation
from melograft.engine.music.harmony import Key, KeySpan
from melograft.engine.music.sheet import Melody
from melograft.engine.music.take import Brief, ChordSource, Making
from melograft.engine.music.time import Metre
from melograft.engine.music.typed import parse_chords, parse_form
from tests.engine.generation.tunes import HOOK, QUARTER, bars_of, chord_share, example, is_one_line, lead_sheet, played


def take_of(content, reference, seed=0, **brief):
    reference = parse_form(reference) if isinstance(reference, str) else reference
    return next(graft(content, reference, Brief(**brief), seed))


def test_a_hook_comes_back_to_the_tick_and_again_wherever_the_form_repeats():
    hook = lead_sheet(HOOK, "C G")
    sheet = take_of(hook, "A4 A4 B4 A4").sheet
    bars = bars_of(sheet)
    assert played(sheet.tune)[: len(hook.tune)] == played(hook.tune)
    assert bars[:4] == bars[4:8] == bars[12:]
    assert not any(bar in bars[:4] for bar in bars[8:12])


def test_eight_bars_are_the_first_section_of_a_typed_form_and_the_second_contrasts():
    loop = example("Ode to Joy").of_bars(range(8))
    bars = bars_of(take_of(loop, "AABA").sheet)
    assert bars[:7] == bars_of(loop)[:7]
    assert not any(bar in bars[:8] for bar in bars[16:24])


def test_two_bars_grow_into_a_song_without_droning():
    sheet = take_of(lead_sheet(HOOK, "C G"), "A8 A8 B8 A8").sheet
    assert len({tuple(bar) for bar in bars_of(sheet)}) >= 10
    assert len({span.chord for span in sheet.harmony.chords}) >= 4
    assert np.mean(np.diff(sheet.tune.pitch) == 0) < 0.4


def test_a_take_has_the_references_bars_rests_and_repeats_in_the_contents_key_and_metre():
    content, reference = example("Amazing Grace"), example("Jingle Bells")
    sheet = take_of(content, reference).sheet
    ours, theirs = bars_of(sheet), bars_of(reference)
    assert (sheet.song.metre, sheet.harmony.key, len(ours)) == (Metre(3, 4), content.harmony.key, len(theirs))
    assert [bool(bar) for bar in ours[4:]] == [bool(bar) for bar in theirs[4:]]
    assert not any(ours[:3])  # the fourth holds the content's upbeat
    repeats = [(i, theirs.index(bar)) for i, bar in enumerate(theirs) if bar]
    assert np.mean([ours[i] == ours[first] for i, first in repeats]) > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_the_last_note_is_the_tonic_held_over_the_tonic_chord(seed):
    sheet = take_of(example("Korobeiniki"), example("Ode to Joy"), seed).sheet
    *_, last = sheet.tune
    assert last.pitch % 12 == sheet.harmony.key.tonic == sheet.harmony.chords[-1].chord.root
    assert last.duration > 0.6 * QUARTER


def test_a_seed_gives_one_take_whatever_the_count_and_others_differ():
    content, reference = example("Ode to Joy"), example("Oh Susanna")
    takes = list(graft(content, reference, seed=5, count=3))
    assert takes[2] == take_of(content, reference, seed=7)
    assert len({take.sheet.tune for take in takes}) == 3


def test_an_upbeat_is_written_where_a_bar_can_hold_it_and_returns_with_its_phrase():
    hook = lead_sheet(f"r:3 G3:1/2 C4:1/2 | {HOOK}", "C C G")
    upbeat, first, second = bars_of(hook)
    bars = bars_of(take_of(hook, "i1 A4 A4").sheet)
    assert bars[:3] == [upbeat, first, second]
    assert bars[4][-2:] == upbeat and bars[5] == first


@pytest.mark.parametrize(
    ("metre", "melody", "grid"),
    [
        (Metre(2, 4), "C4:1/2 D4:1/2 E4 | G4 E4:1/2 D4:1/2", 240),
        (Metre(5, 4), "C4 D4 E4 G4:2 | A4 G4 E4 D4:2", 240),
        (Metre(6, 8), "C4 D4:1/2 E4 G4:1/2 | A4:3/2 G4:3/2", 240),
        (Metre(12, 8), "C4 D4:1/2 E4 G4:1/2 A4:3/2 G4:3/2 | E4 D4:1/2 C4:3/2 D4:3", 240),
        (Metre(4, 4), "C4:2/3 D4:1/3 E4:2/3 G4:1/3 A4:2/3 G4:1/3 E4 | D4:2/3 E4:1/3 D4:2/3 C4:1/3 D4:2", 160),
    ],
)
def test_the_contents_metre_and_swing_survive_a_form_in_common_time(metre, melody, grid):
    content = lead_sheet(melody, "C G", [(0, metre)])
    sheet = take_of(content, example("Ode to Joy")).sheet
    assert (sheet.song.metre, sheet.song.bar_count) == (metre, 16)
    assert bars_of(sheet)[:2] == bars_of(content)
    assert not (sheet.tune.onset % grid).any()


def test_triplets_stay_triplets_beside_sixteenths():
    content = lead_sheet("C4:1/3 D4:1/3 E4:1/3 G4:1/4 A4:1/4 G4:1/2 E4:2 | D4:1/3 E4:1/3 F4:1/3 E4 D4:2", "C G")
    onsets = take_of(content, "A4 B4").sheet.tune.onset
    assert (onsets[onsets >= 8 * QUARTER] % QUARTER == 160).any()
    assert np.isin(onsets % QUARTER, (0, 120, 160, 240, 320, 360)).all()


def test_a_content_that_changes_metre_keeps_its_opening_in_both():
    content = lead_sheet(
        "C4 D4 E4 G4 | A4 G4 E4 | F4 E4 D4 C4 | D4:3",
        "C F",
        [(0, Metre()), (4, Metre(3, 4)), (7, Metre()), (11, Metre(3, 4))],
    )
    sheet = take_of(content, "A4 A4").sheet
    assert np.diff(sheet.song.bar_lines)[[0, 1, 4, 5]].tolist() == [1920, 1440, 1920, 1440]
    assert bars_of(sheet)[:2] == bars_of(content)[:2]


def test_a_content_that_modulates_is_brought_into_the_key_of_its_opening():
    verse = "C4 E4 G4 E4 | F4 A4 G4:2 | E4 D4 C4 D4 | C4:4"
    content = lead_sheet(f"{verse} | Db4:2 F4 Ab4 | Gb4 Bb4 Db5:2 | Ab4 Gb4 F4 Eb4 | Db4:4", "C F G C Db Gb Ab Db")
    keys = KeySpan(0, 7680, Key(0)), KeySpan(7680, 15360, Key(1))
    take = take_of(replace(content, harmony=replace(content.harmony, keys=keys)), "A8", freedom=0)
    assert any(origin.making == Making.COPIED and origin.bar >= 4 for origin in take.origins)
    assert set(take.sheet.song.pitched_notes.pitch % 12) <= set(Key().scale)


def test_a_tie_over_the_bar_line_is_not_struck_twice():
    content = lead_sheet("C4 D4 E4:3/2 G4:5/2 E4 D4", "C")
    assert played(take_of(content, "A4").sheet.tune)[3][:3] == (1680, 1200, 67)


@pytest.mark.parametrize("form", ["A1", "A2", "A30 B30 A30 B30 A30 B30 A30 B30 A30 A30"])
def test_forms_from_one_bar_to_three_hundred(form):
    sheet = take_of(lead_sheet(HOOK, "C G"), form).sheet
    assert sheet.song.bar_count == parse_form(form).bar_count
    assert all(bars_of(sheet)) and is_one_line(sheet.tune)


def test_typed_chords_are_played_and_the_tune_suits_them():
    sheet = take_of(lead_sheet(HOOK, "C G"), "A8", chords=parse_chords("F Dm Am G")).sheet
    assert [span.chord.symbol(Key()) for span in sheet.harmony.chords] == ["F", "Dm", "Am", "G"] * 2
    assert chord_share(sheet) > 0.6


def test_the_references_chords_move_by_one_interval_into_the_relative_key():
    content, reference = example("Ode to Joy"), example("Korobeiniki")
    sheet = take_of(content, reference, chords=ChordSource.REFERENCE).sheet
    lines = zip(sheet.song.bar_lines[:-1].tolist(), reference.song.bar_lines.tolist(), strict=False)
    pairs = [(sheet.harmony.chord_at(ours), reference.harmony.chord_at(theirs)) for ours, theirs in lines]
    interval = content.harmony.key.major_tonic - reference.harmony.key.major_tonic
    assert all(ours == (theirs and theirs.transposed(interval)) for ours, theirs in pairs)
    assert sheet.harmony.key.minor


def test_the_contents_chords_can_stay_in_their_own_order():
    sheet = take_of(lead_sheet(f"{HOOK} | {HOOK}", "C Dm Am G"), "A2 A2 B2 A2", chords=ChordSource.CONTENT).sheet
    assert [span.chord.symbol(Key()) for span in sheet.harmony.chords] == ["C", "Dm", "Am", "G"] * 2


def test_a_corrected_echo_outranks_what_the_model_hears():
    reference = example("Ode to Joy")
    echoes = (Echo(4, 4, Relation.NEW, corrected=True), Echo(9, 1, Relation.REPEAT, corrected=True))
    bars = bars_of(
        take_of(example("Oh Susanna"), replace(reference, form=replace(reference.form, echoes=echoes))).sheet
    )[1:]
    assert bars[9] == bars[1] and bars[4] != bars[0]


def test_a_sequence_has_its_models_shape_on_other_pitches():
    phrases, echoes = (Phrase(0, 4, "A"),), (Echo(1, 0, Relation.SEQUENCE),)
    content = lead_sheet("C4 D4 E4 C4 | G4:2 F4:2 | E4 D4 F4 A4 | G4:4 | E4:4 | D4:4", "C Dm Dm G C G")
    bars = bars_of(take_of(content, Form(phrases, echoes)).sheet)
    (onsets, pitches), (their_onsets, their_pitches) = (np.transpose(bar) for bar in bars[:2])
    assert np.array_equal(onsets, their_onsets) and pitches[0] != their_pitches[0]
    assert np.array_equal(np.sign(np.diff(pitches)), np.sign(np.diff(their_pitches)))


def test_more_freedom_copies_less_and_no_take_quotes_the_reference():
    content, reference = example("Auld Lang Syne"), example("Ode to Joy")
    close, free = (take_of(content, reference, freedom=freedom) for freedom in (0, 1))
    copied = [sum(origin.making == Making.COPIED for origin in take.origins) for take in (close, free)]
    assert copied[0] > copied[1] >= 1
    ours, own, theirs = (runs(transcribe(sheet).bars) for sheet in (free.sheet, content, reference))
    assert ours and not ours & (theirs - own)


def test_a_hook_in_its_own_songs_form_does_not_become_that_song():
    song = example("Ode to Joy")
    hook = song.of_bars(range(2))
    ours, own, theirs = (runs(transcribe(sheet).bars) for sheet in (take_of(hook, song).sheet, hook, song))
    assert not ours & (theirs - own)


def test_origins_name_the_bars_that_were_copied_and_repeated():
    content = example("Oh Susanna")
    take = take_of(content, example("Jingle Bells"))
    ours, theirs = bars_of(take.sheet), bars_of(content)
    named = [
        (bar, origin)
        for bar, origin in zip(ours, take.origins, strict=True)
        if origin.making in (Making.COPIED, Making.REPEATED)
    ]
    assert {origin.making for _, origin in named} == {Making.COPIED, Making.REPEATED}
    assert all(bar == (theirs if origin.making == Making.COPIED else ours)[origin.bar] for bar, origin in named)


@settings(max_examples=8)
@given(st.integers(0, 2**70), st.integers(40, 80), st.integers(4, 14), st.floats(0, 1))
def test_any_take_is_one_line_within_its_range(seed, lowest, width, freedom):
    tune = take_of(
        lead_sheet(HOOK, "C G"), "A3 B3", seed, pitch_range=(lowest, lowest + width), freedom=freedom
    ).sheet.tune
    assert lowest <= tune.pitch.min() <= tune.pitch.max() <= lowest + width
    assert is_one_line(tune)


def test_what_cannot_be_grafted_is_named():
    hook = lead_sheet(HOOK)
    with pytest.raises(NoMelody, match="Test has no melody"):
        take_of(replace(hook, melody=Melody()), "A4")
    with pytest.raises(InvalidInput, match="no chords"):
        take_of(hook, "A4", chords=ChordSource.REFERENCE)
    with pytest.raises(InvalidInput, match="1,000 at most"):
        take_of(hook, Form((Phrase(0, 1001, "A"),)))
