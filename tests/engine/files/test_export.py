import csv
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from melograft.engine.errors import NoMelody
from melograft.engine.files.export import Export, export_midi, exported_song, file_name
from melograft.engine.music.form import Form, Phrase
from melograft.engine.music.harmony import Chord, ChordSpan, Harmony, Key, KeySpan
from melograft.engine.music.mix import Mix, Strip
from melograft.engine.music.sheet import Melody, Sheet
from tests.engine.live.tunes import line, song
from tests.stage import on_linux

WALTZ = song(line(66, 69, 73, 74, 71, 66, name="Flute"), line(42, 47, beats=3, name="Cello"), bpm=96, metre=(3, 4))
CHORDS = ChordSpan(0, 1440, Chord(6, "min")), ChordSpan(1440, 2880, Chord(11, "min", 3))
SHEET = Sheet(
    WALTZ,
    Melody(frozenset(range(6)), 0),
    Harmony((KeySpan(0, 2880, Key(6, minor=True)),), CHORDS),
    Form((Phrase(0, 1, "A"), Phrase(1, 1, "B"))),
)


def mixed(*strips):
    return replace(SHEET, song=Mix(strips).applied(WALTZ))


def as_midicsv_reads(sheet, kind, folder):
    export_midi(sheet, folder / "out.mid", kind)
    listing = subprocess.run(["midicsv", folder / "out.mid"], capture_output=True, text=True, check=True).stdout
    events = {}
    for _, tick, name, *values in csv.reader(listing.splitlines(), skipinitialspace=True):
        events.setdefault(name, []).append((int(tick), *values))
    return events


@pytest.mark.live
@on_linux
def test_midicsv_finds_the_notes_tempo_metre_key_and_names(tmp_path):
    events = as_midicsv_reads(SHEET, Export.ARRANGEMENT, tmp_path)
    notes = [(note.onset, str(note.pitch)) for part in WALTZ.parts for note in part.notes]
    assert [(tick, pitch) for tick, _, pitch, _ in events["Note_on_c"]] == notes
    assert events["Tempo"] == [(0, "625000")] and events["Time_signature"][0][:3] == (0, "3", "2")
    assert events["Key_signature"] == [(0, "3", "minor")]
    assert events["Title_t"][-2:] == [(0, "Flute"), (0, "Cello")] and events["Marker_t"] == [(0, "A"), (1440, "B")]


@pytest.mark.live
@on_linux
def test_notes_only_leaves_the_daws_own_settings(tmp_path):
    events = as_midicsv_reads(mixed(Strip(volume=0.5)), Export.NOTES_ONLY, tmp_path)
    assert len(events["Note_on_c"]) == 8 and not {"Tempo", "Program_c", "Control_c"} & events.keys()


def test_melody_and_chords_writes_block_chords_with_the_bass_lowest():
    melody, chords = exported_song(SHEET, Export.MELODY_AND_CHORDS).parts
    assert (melody.name, chords.name, melody.notes) == ("Melody", "Chords", WALTZ.parts[0].notes)
    second = chords.notes.starting_in(1440, 2880).pitch % 12
    assert second[0] == 2 and set(second) == {11, 2, 6}


def test_what_is_muted_is_not_exported():
    assert [part.name for part in exported_song(mixed(Strip(muted=True))).parts] == ["Cello"]
    with pytest.raises(NoMelody, match="no melody"):
        exported_song(mixed(Strip(muted=True)), Export.MELODY)
    with pytest.raises(NoMelody, match="nothing to export"):
        exported_song(mixed(Strip(muted=True), Strip(muted=True)))


def test_a_file_name_carries_the_key_and_tempo():
    assert file_name(SHEET, ".mid", Export.MELODY) == "Tune - melody - F# minor - 96 bpm.mid"


@given(st.text() | st.sampled_from(["../../up", "C:\\a\0b", "..", "歌" * 300, "-rf"]))
def test_any_title_gives_a_plain_file_name(title):
    name = file_name(replace(SHEET, song=replace(WALTZ, title=title)), ".mid")
    assert not set(name) & set('<>:"/\\|?*\0\n') and name[0] not in ".- " and len(name.encode()) < 200
