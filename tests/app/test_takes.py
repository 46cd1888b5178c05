"""Each option of `graft` and `vary` reaches the generator. The music itself is tested with the generator."""

import json

import pytest

from melograft import analyse, graft, parse_form, read_midi
from melograft.engine.jobs import batches
from melograft.engine.music.harmony import Key
from melograft.engine.music.project import Excerpt, KeptForm, Piece, Project
from melograft.engine.music.time import Metre
from tests.engine.generation.tunes import played


def tune(path, first_bar=1, last_bar=None, part=0):
    """Onsets in quarter notes from that bar's line, and pitches."""
    song = read_midi(path)
    start, end = song.bar_lines[first_bar - 1], song.bar_lines[min(last_bar or song.bar_count, song.bar_count)]
    return [
        ((n.onset - start) / song.ticks_per_quarter, n.pitch) for n in song.parts[part].notes.starting_in(start, end)
    ]


def rhythm(notes):
    return [onset for onset, _ in notes]


def test_a_graft_has_the_references_bars_in_the_contents_key_metre_and_tempo(melograft):
    assert melograft("graft green.mid --form ode.mid -o take.mid").out == "take.mid\n"
    take = read_midi("take.mid")
    assert [part.name for part in take.parts[:2]] == ["Melody", "Chords"] and len(take.parts) > 2
    assert (take.bar_count, take.metre, round(take.bpm), take.key_signature) == (17, Metre(6, 8), 84, Key(9, True))


def test_bar_ranges_choose_the_material_and_the_length(melograft):
    melograft("graft ode.mid --bars 9-12 --form ode.mid --form-bars 1-8 -o take.mid")
    assert read_midi("take.mid").bar_count == 8
    assert tune("take.mid", 1, 1) == tune("ode.mid", 9, 9, part=1)


def test_a_typed_form_repeats_its_sections_and_each_bar_says_where_it_came_from(melograft):
    told = melograft("graft ode.mid -o take.mid --explain --form", "A4 A4 B4").out
    assert tune("take.mid", 5, 7) == tune("take.mid", 1, 3)
    assert "Copied from bar 1 of the content" in told and "Repeated from bar 1 of this take" in told
    assert len(told.splitlines()) == 2 + 12


def test_a_seed_gives_the_same_takes_again_and_the_takes_differ(melograft, here):
    for name in ("a", "b"):
        melograft(f"graft ode.mid --form sentence --seed 5 --takes 3 --freedom 0.7 -o {name}.mid")
    first, second = ([(here / f"{name}{n}.mid").read_bytes() for n in ("", "-2", "-3")] for name in "ab")
    assert first == second and len(set(first)) == 3


def test_typed_chords_a_key_and_a_range_hold_and_read_back(melograft):
    melograft("graft ode.mid --form period --key Bb --range F3-G4 --pattern none -o take.mid --chords", "Bb Gm Eb F")
    report = json.loads(melograft("analyse take.mid --json").out)
    assert [chord["label"] for chord in report["chords"][:4]] == ["Bb:maj", "G:min", "Eb:maj", "F:maj"]
    assert all(53 <= pitch <= 67 for _, pitch in tune("take.mid"))


def test_timing_is_humanised_only_on_request(melograft):
    melograft("graft ode.mid --form period -o strict.mid")
    melograft("graft ode.mid --form period --humanise -o loose.mid")
    strict, loose = ([onset * 12 % 1 for onset in rhythm(tune(name))] for name in ("strict.mid", "loose.mid"))
    assert not any(strict) and any(loose)


def test_vary_to_minor_keeps_the_tonic_and_the_rhythm(melograft):
    melograft("vary ode.mid --key minor -o take.mid")
    assert read_midi("take.mid").key_signature == Key(2, minor=True)
    assert rhythm(tune("take.mid")) == rhythm(tune("ode.mid", part=1))
    assert tune("take.mid")[0] == (0, 77)


def test_only_the_chosen_bars_are_written_anew(melograft):
    melograft("vary ode.mid --only 10-11 --freedom 1 -o take.mid")
    same = [tune("take.mid", bar, bar, part=1) == tune("ode.mid", bar, bar, part=1) for bar in range(1, 17)]
    assert same[:9] + same[11:] == [True] * 14 and not all(same[9:11])


def test_locks_count_the_files_bars_also_in_an_excerpt(melograft):
    melograft("vary ode.mid --bars 5-12 --freedom 1 --lock 5,6 --keep-rhythm 9-10 --lock-notes 11:2 -o take.mid")
    assert tune("take.mid", 1, 2) == tune("ode.mid", 5, 6, part=1)
    assert rhythm(tune("take.mid", 5, 6)) == rhythm(tune("ode.mid", 9, 10, part=1))
    assert tune("ode.mid", 11, 11, part=1)[1] in tune("take.mid", 7, 7)


def test_limits_that_cannot_be_met_get_a_message(melograft):
    assert "range" in melograft("vary ode.mid --lock 1 --range C2-C3 -o take.mid", fails=True).err


@pytest.mark.parametrize(("bars", "typed"), [(None, ""), (range(10, 14), "--bars 11-14")])
def test_the_window_the_command_line_and_the_api_give_one_take_with_its_pickup(melograft, bars, typed):
    melograft(f"graft grace.mid --form period -o take.mid {typed}")
    sheet, form = analyse(read_midi("grace.mid")), parse_form("period")
    project = Project((Piece(1, sheet),), 1, Excerpt(1, bars), KeptForm("Period", form))
    batch = batches.for_project(project, 0, 0)
    in_window = batches.piece_for(next(batch.job()), batch, project, 2)
    by_api = next(graft(sheet.excerpt(bars) if bars else sheet, "period")).sheet
    written = read_midi("take.mid")
    assert played(written.parts[0].notes) == played(in_window.sheet.tune) == played(by_api.tune)
    assert (written.lead_in, in_window.lead_in, written.bar_count) == (1, 1, 9)
    assert written.parts[0].notes.onset[0] < written.bar_lines[1]


def test_the_hook_becomes_the_named_section_and_a_section_takes_its_shape(melograft):
    def verse(shape):
        melograft("graft ode.mid --bars 1-4 --hook-in B -o take.mid --form A4,B4 --shape", f"A: much {shape}")
        assert tune("take.mid", 5, 6) == tune("ode.mid", 1, 2, part=1)
        return sum(pitch for _, pitch in tune("take.mid", 1, 4)) / len(tune("take.mid", 1, 4))

    assert verse("lower") + 2 < verse("higher")


def test_new_chords_leave_the_tune_alone(melograft):
    melograft("vary ode.mid --chords new -o take.mid")
    assert tune("take.mid") == tune("ode.mid", part=1)
    ours, theirs = (json.loads(melograft(f"analyse {name}.mid --json").out)["chords"] for name in ("take", "ode"))
    assert [chord["label"] for chord in ours] != [chord["label"] for chord in theirs]


def test_a_blend_leaves_the_first_tune_as_the_amount_grows(melograft):
    def kept(amount):
        melograft(f"blend ode.mid grace.mid --bars 1-4 --amount {amount} -o take.mid")
        return len(set(tune("take.mid")) & set(tune("ode.mid", 1, 4, part=1)))

    assert kept(0) > 12 and kept(0.9) < 7


def test_a_band_is_borrowed(melograft):
    melograft("graft ode.mid --form A2 --band green.mid -o take.mid")
    assert "Guitar" in [part.name for part in read_midi("take.mid").parts]
