"""Typed chords, from the command line to the file and back."""

import json

import pytest

from melograft import parse_chords, read_midi


def chords_in(melograft, path):
    labels = [span["label"] for span in json.loads(melograft(f"analyse {path} --json").out)["chords"]]
    return tuple(parse_chords(label)[0] for label in labels if label != "N")


@pytest.mark.parametrize(
    ("command", "chords"),
    [
        ("graft ode.mid --form A4 --chords I-V-vi-IV", "D A Bm G"),
        ("graft ode.mid --form A4 --chords 1-5-6m-4 --key Eb", "Eb Bb Cm Ab"),
        ("graft ode.mid --form A4 --chords I-bVI-bVII-bIII", "D Bb C F"),
        ("vary ode.mid --bars 1-4 --chords i-VI-III-VII", "Dm Bb F C"),
    ],
)
def test_numerals_mean_the_key_asked_for_or_else_the_songs(melograft, command, chords):
    melograft(f"{command} -o take.mid")
    assert chords_in(melograft, "take.mid") == parse_chords(chords)
    assert read_midi("take.mid").key_signature.tonic == parse_chords(chords)[0][0].root


def test_altered_chords_are_played_whole_and_read_back(melograft):
    typed = "Dadd4,Em9b5,A13,D7#5"
    melograft(f"graft ode.mid --form A4 --chords {typed} -o take.mid")
    assert chords_in(melograft, "take.mid") == parse_chords(typed)
    take = read_midi("take.mid")
    piano = next(part.notes for part in take.parts if part.name == "Chords")
    for bar, (chord,) in enumerate(parse_chords(typed)):
        assert set(piano.starting_in(*take.bar_lines[bar : bar + 2]).pitch % 12) == chord.tones


def test_altered_chords_keep_their_colour_in_another_mode(melograft):
    melograft("graft ode.mid --form A4 --chords Dadd4,G6/9,A7b9,Dadd4 -o take.mid")
    melograft("vary take.mid --key Em -o minor.mid")
    assert chords_in(melograft, "minor.mid") == parse_chords("Em(add4) Am6/9 B7b9 Em(add4)")
