"""What only a trained network can do: grow a hook, write chords, lift a chorus, and follow a form unaided."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch

from melograft.engine.errors import InvalidInput
from melograft.engine.generation.graft import Graft, graft
from melograft.engine.generation.vae.network import Vae
from melograft.engine.generation.vae.trained import trained_vae
from melograft.engine.generation.writing.writer import write
from melograft.engine.music.form import Role
from melograft.engine.music.forms import form_of_sections
from melograft.engine.music.take import Brief, Making
from tests.engine.generation.tunes import HOOK, bars_of, chord_share, example, lead_sheet

FOUR_BARS = f"{HOOK} | E4 G4:1/2 G4:1/2 A4 C5 | B4 G4:1/2 A4:1/2 G4:2"


@cache
def grown(form="A8 B8 C8 A8", chords="C G Am G", **brief):
    return list(graft(lead_sheet(FOUR_BARS, chords), form, Brief(**brief), count=8))


def pitches(take, bars):
    return np.array([pitch for bar in bars_of(take.sheet)[bars.start : bars.stop] for _, pitch in bar])


def chords(take, bars):
    lines = take.sheet.song.bar_lines
    return tuple(take.sheet.harmony.chord_at(int(lines[bar])) for bar in bars)


def test_new_sections_are_singable_and_suit_their_chords():
    moves = np.concatenate([np.diff(pitches(take, range(8, 24))) for take in grown()])
    assert np.mean(np.abs(moves) <= 2) > 0.55 and np.mean(np.abs(moves) > 7) < 0.05
    assert np.mean([chord_share(take.sheet) for take in grown()]) > 0.6


def test_a_new_section_works_an_idea():
    rhythms = [[tuple(at for at, _ in bar) for bar in bars_of(take.sheet)] for take in grown()]
    assert np.mean([len(set(bars[start : start + 8])) for bars in rhythms for start in (8, 16)]) < 6.5


def test_no_section_sits_on_one_note_or_chord_or_falls_silent():
    for take, section in ((take, range(start, start + 8)) for take in grown() for start in (8, 16)):
        assert len(set(pitches(take, section))) >= 3 and np.ptp(pitches(take, section)) <= 19
        assert len(set(chords(take, section))) >= 2
        assert all(bars_of(take.sheet)[section.start : section.stop - 1])
        assert not all(bar and bar[0][0] == 0 for bar in bars_of(take.sheet)[section.start : section.stop])


def test_each_take_has_chords_of_its_own_and_mostly_in_the_key():
    progressions = [chords(take, range(8, 16)) for take in grown()]
    assert len(set(progressions)) == len(progressions)
    assert np.mean([chord.tones <= {0, 2, 4, 5, 7, 9, 11} for each in progressions for chord in each]) > 0.75


def test_sevenths_and_ninths_stay_if_the_hook_has_them():
    def tones(hook):
        return np.array([len(chord.tones) for take in grown(chords=hook) for chord in chords(take, range(8, 24))])

    assert np.mean(tones("Cmaj9 G9 Am9 G7") > 3) > 0.8 > 0.4 > np.mean(tones("C G Am G") > 3)
    assert np.mean(tones("Cmaj9 G9 Am9 G7") == 5) > 0.25


def test_a_rest_in_the_hook_stays_a_rest():
    hook = lead_sheet("E4 G4 A4 G4 | r:4 | F4 E4 D4 E4 | C4:4", "C C F C")
    take = next(graft(hook, "A8 A8"))
    assert bars_of(take.sheet)[:4] == bars_of(take.sheet)[8:12] == bars_of(hook)
    assert take.origins[1].making == Making.REST


def test_a_chorus_lifts_and_a_bridge_starts_on_another_chord():
    takes = grown("verse chorus bridge chorus")
    assert sum(pitches(take, range(8, 16)).mean() >= pitches(take, range(8)).mean() + 1 for take in takes) >= 7
    for take in takes:
        verse, chorus, bridge = chords(take, (0, 8, 16))
        assert bridge.root not in (verse.root, chorus.root)


def test_the_hook_can_be_the_chorus_over_a_lower_verse():
    takes, hook = grown("verse chorus verse chorus", hook_in="chorus"), bars_of(lead_sheet(FOUR_BARS))
    for take in takes:
        assert bars_of(take.sheet)[8:12] == bars_of(take.sheet)[24:28] == hook != bars_of(take.sheet)[:4]
    assert sum(pitches(take, range(8)).mean() < pitches(take, range(8, 16)).mean() for take in takes) >= 7
    with pytest.raises(InvalidInput, match="no section 'bridge'. It has: verse, chorus"):
        grown("verse chorus", hook_in="bridge")


def test_a_songs_verse_feeds_the_verse_and_its_chorus_the_chorus():
    parts = ["G4 G4 E4 C4", "C4 D4 E4 F4", "A4 G4 F4 E4", "C5 B4 A4 G4"]
    song = lead_sheet(
        " | ".join(f"{bar} | {bar} | D4 F4 A4 B4 | E4 D4 C4:2" for bar in parts for _ in range(2)), "C F G C"
    )
    roles = Role.INTRO, Role.VERSE, Role.PRE_CHORUS, Role.CHORUS
    song = replace(song, form=form_of_sections(zip("ABCD", [8] * 4, strict=True), roles))
    bars = bars_of(next(graft(song, "verse chorus")).sheet)
    assert bars[:7] == bars_of(song)[8:15] and bars[8:15] == bars_of(song)[24:31]


def test_takes_differ_though_most_of_their_bars_are_the_contents():
    assert len({take.sheet.tune for take in graft(example("Ode to Joy"), "period", count=4)}) == 4


def test_one_draw_follows_the_form_and_an_untrained_decoder_does_not():
    def match(vae):
        plan = Graft.of(vae, example("Auld Lang Syne"), example("Oh Susanna"), Brief()).plan
        return np.mean([written.form_match for *_, written in write(vae, plan, range(4), draws=1)])

    torch.manual_seed(0)
    untrained = Vae(trained_vae().sizes).eval()
    untrained.encoder = trained_vae().encoder
    assert match(trained_vae()) > 0.75 and match(trained_vae()) > match(untrained) + 0.1
