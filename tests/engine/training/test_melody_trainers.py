from dataclasses import replace

import numpy as np
import pytest

from melograft.engine.files.midi_out import write_midi
from melograft.engine.melody.features.cells import cut_into_cells
from melograft.engine.melody.features.part_features import part_features
from melograft.engine.melody.features.strikes import Strikes
from melograft.engine.melody.networks.part_trees import part_trees, tree_scores
from melograft.engine.music.notes import Notes
from melograft.engine.training.data import rearranging
from melograft.engine.training.data.classical_settings import for_two_hands, in_four_parts
from melograft.engine.training.data.known_melody import known_melody, load_corpus
from melograft.engine.training.melody import __main__ as melody
from melograft.engine.training.melody_lines import __main__ as melody_lines
from melograft.engine.training.melody_notes import __main__ as melody_notes
from melograft.engine.training.melody_trees import __main__ as melody_trees
from melograft.engine.weights import read_weights
from tests.engine.melody.band import BASS, FLUTE, GUITAR, PAD, TUNE, band, sung_to

SONG = band(GUITAR, replace(FLUTE, name="Melody"), PAD, BASS, lyrics=sung_to(TUNE))
PARTS = part_features(Strikes(cut_into_cells(SONG)))


@pytest.fixture
def data(tmp_path):
    """A data folder in which every song is the same one."""
    songs = {"o.1.mid": 1, "o.2.mid": 20, "A - B.mid": 3}
    names = [*(f"melody-tracks/train/{name}" for name in songs), "pop909/train/002.mid", "pop909/train/003.mid"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        write_midi(SONG, tmp_path / name)
    (tmp_path / "nottingham/train").mkdir(parents=True)
    for name in ("jig2", "jig3"):
        write_midi(band(FLUTE, PAD), tmp_path / f"nottingham/train/{name}.mid")
    (tmp_path / "melody-tracks/train-songs.tsv").write_text("".join(f"{name}\t{n}\n" for name, n in songs.items()))
    return tmp_path


def test_lyrics_correct_a_wrong_label_and_the_song_is_blinded():
    known = known_melody(band(replace(BASS, name="Melody"), FLUTE, lyrics=sung_to(TUNE)), "lakh")
    assert (known.label, known.part) == (0, 1)
    assert not known.song.lyrics and not any(part.name for part in known.song.parts)


def test_validation_songs_are_held_out(data):
    held_out = [known.song.title for known in load_corpus(data, data / "work") if known.held_out]
    assert held_out == ["o.2", "002", "jig2"]


@pytest.mark.parametrize("seed", range(12))
def test_a_tune_that_is_handed_around_keeps_all_its_notes(seed):
    notes = rearranging.handed_around(rearranging.marked(SONG, 1), np.random.default_rng(seed)).pitched_notes
    tune = notes[notes.id == rearranging.TUNE]
    assert np.array_equal(tune.onset, TUNE.onset) and np.array_equal(tune.pitch % 12, TUNE.pitch % 12)


@pytest.mark.parametrize("seed", range(12))
def test_a_harmonised_tune_stays_whole_and_on_top(seed):
    song = rearranging.harmonised(rearranging.marked(SONG, 1), np.random.default_rng(seed))
    top = song.parts[0].notes.as_line()
    assert np.array_equal(top.pitch, TUNE.pitch) and (top.id == rearranging.TUNE).all()
    assert len(song.parts[0].notes) > len(TUNE)


def test_chords_and_bass_are_backing_but_a_line_in_octaves_is_not():
    line = GUITAR.notes.shifted(120)
    hook = replace(GUITAR, notes=Notes.joined([line, line.transposed(12)]))
    assert rearranging.backing_parts(band(FLUTE, PAD, hook, BASS)) == [1, 3]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("setting", [in_four_parts, for_two_hands])
def test_a_scored_tune_is_one_line_above_the_other_parts(setting, seed):
    top, *lower = setting(rearranging.marked(SONG, 1), np.random.default_rng(seed)).parts
    tune = top.notes[top.notes.id == rearranging.TUNE]
    assert len(tune) > 20 and len(tune.as_line()) == len(tune)
    assert all(part.notes.pitch.mean() < tune.pitch.mean() and (part.notes.id == 0).all() for part in lower)


def test_trees_learn_which_part_has_the_tune(data):
    melody_trees.main(data, data / "work", 30, data / "grown.safetensors")
    guitar, flute, pad, bass = tree_scores(part_trees(data / "grown.safetensors"), PARTS.part_statistics)
    assert flute > max(guitar, pad, bass)


@pytest.mark.parametrize("trainer", [melody, melody_lines, melody_notes])
def test_a_trainer_writes_weights_and_goes_on_from_its_checkpoint(trainer, data):
    written = []
    for steps in (1, 1, 2):
        trainer.main(data, data / "work", steps, data / "out.safetensors")
        written.append(read_weights(data / "out.safetensors")[0])
    first, resumed, further = (np.concatenate([x.ravel() for x in weights.values()]) for weights in written)
    assert np.isfinite(further).all()
    assert np.array_equal(np.sort(first), np.sort(resumed)) and not np.array_equal(np.sort(first), np.sort(further))
