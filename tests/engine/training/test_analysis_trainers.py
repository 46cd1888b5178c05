"""The harmony and phrase trainers, on a data folder in miniature."""

from dataclasses import replace

import pytest
import torch

from melograft.engine.analysis.harmony_network import HarmonyNetwork, HarmonySizes
from melograft.engine.analysis.phrase_network import LONGEST_PHRASE, PhraseNetwork, PhraseSizes, log_totals
from melograft.engine.files.midi_out import write_midi
from melograft.engine.music.harmony import Key
from melograft.engine.music.voicing import chords_part
from melograft.engine.training.data.known_harmony import lead_sheets
from melograft.engine.training.harmony import __main__ as harmony
from melograft.engine.training.phrases import __main__ as phrases
from melograft.engine.weights import load_weights
from tests.engine.analysis import written

TUNE, CHORDS = 2 * (written.VERSE + written.CHORUS), 2 * (written.VERSE_CHORDS + written.CHORUS_CHORDS)


@pytest.fixture
def data(tmp_path):
    def save(song, name):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        write_midi(song, tmp_path / name)

    chords = written.harmony(CHORDS)
    sheet = written.song(TUNE, chords_part(chords), key_signature=Key())
    notes = sheet.parts[0].notes
    rests = [*(notes.onset[1:] - notes.end[:-1]), 0]
    for number in ("002", "003"):
        save(sheet, f"pop909-chords/train/{number}.mid")
        folder = tmp_path / "pop909-phrases/train" / number
        folder.mkdir(parents=True)
        rows = (
            f"{note.pitch} {note.duration // 120}\n0 {rest // 120}\n" for note, rest in zip(notes, rests, strict=True)
        )
        (folder / "melody.txt").write_text("".join(rows))
        (folder / "finalized_chord.txt").write_text(
            "".join(f"X {sorted(c.tones)} {c.bass} 4 \n" for *_, c in chords.chords)
        )
        (folder / "human_label1.txt").write_text("A8B8A8B8")
        (folder / "human_label2.txt").write_text("A4A4B8A4A4B8")
    save(sheet, "nottingham/train/reel1.mid")
    band = written.song(TUNE, *written.band(CHORDS), *written.band(CHORDS))
    save(replace(band, key_signature=Key()).transposed(2), "melody-tracks/train/band.mid")
    (tmp_path / "melody-tracks/train-songs.tsv").write_text("band.mid\t1\n")
    return tmp_path


def test_a_lead_sheet_is_read_with_its_chords_phrases_and_split(data):
    second, third = lead_sheets(data)
    assert (second.held_out, third.held_out) == (True, False)
    assert second.chords == written.harmony(CHORDS).chords and second.phrasings[0][:2] == (("A", 8), ("B", 8))
    assert (second.song.pitched_notes.table[:, :3] == written.tune(TUNE).table[:, :3]).all()


@pytest.mark.parametrize(
    ("trainer", "network", "sizes"), [(harmony, HarmonyNetwork, HarmonySizes), (phrases, PhraseNetwork, PhraseSizes)]
)
def test_training_goes_on_from_its_checkpoint_and_writes_weights_that_load(data, trainer, network, sizes):
    def weights(steps):
        trainer.main(data, data / "work", steps, data / "out.safetensors")
        return torch.nn.utils.parameters_to_vector(load_weights(network, sizes, data / "out.safetensors").parameters())

    first, second = weights(1), weights(2)
    assert second.isfinite().all() and not torch.equal(first, second)
    assert torch.equal(weights(1), second)


def test_the_totals_count_every_way_to_cut_a_song():
    ways = log_totals(torch.zeros(1, 6, LONGEST_PHRASE)).exp().round()
    assert ways.tolist() == [[1, 1, 2, 4, 8, 16, 32]]
