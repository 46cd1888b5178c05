"""The melody models and their parts: accuracy and time on the blinded test songs.

    python -m tests.benchmarks.melody_table DATA [--work FOLDER] [--steps N]

The first run trains the network with and without attention over time, for the same N steps.
"""

import time
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np
import typer

from melograft.engine.files.midi_in import read_midi
from melograft.engine.melody.features.cells import cut_into_cells, pitched_parts
from melograft.engine.melody.features.part_features import part_features
from melograft.engine.melody.features.strikes import Strikes
from melograft.engine.melody.find import rank_parts
from melograft.engine.melody.networks.layers import NumpyLayers
from melograft.engine.melody.networks.part_network import PartSizes, part_network, score_parts
from melograft.engine.melody.networks.part_trees import part_trees, tree_scores
from melograft.engine.melody.vote import sung_agreement
from melograft.engine.training.data.known_melody import known_melody, load_corpus, source_of
from melograft.engine.training.melody.fit_parts import DROPOUT, train_parts
from melograft.engine.training.torch_layers import TorchLayers


class TimelessTorch(TorchLayers):
    """Every layer that looks along time gives zeros, so each bar is scored alone until the song's score pools them."""

    def dense(self, name, x, width):
        return x.new_zeros(len(x), width) if "/time/" in name else super().dense(name, x, width)


class TimelessNumpy(NumpyLayers):
    def dense(self, name, x, width):
        return np.zeros((len(x), width), x.dtype) if "/time/" in name else super().dense(name, x, width)


def features_of(song):
    return part_features(Strikes(cut_into_cells(song)))


def by_network(layers, song):
    return pitched_parts(song)[score_parts(layers, features_of(song))[0].argmax()]


def highest_mean_pitch(song):
    return max(pitched_parts(song), key=lambda index: song.parts[index].notes.pitch.mean())


def boosted_trees(song):
    return pitched_parts(song)[tree_scores(part_trees(), features_of(song).part_statistics).argmax()]


def by_line_network(song):
    cells = cut_into_cells(song)
    return cells.parts[sung_agreement(Strikes(cells), np.arange(len(cells.parts))).argmax()]


def short_run(training, running, corpus, work, steps):
    train_parts(training, corpus, work / f"{running.__name__}-{steps}.pt", steps)
    return running(training.sizes, {name: x.cpu().numpy() for name, x in training.state_dict().items()})


def bar_accuracy(layers, songs):
    """In how many of the bars that are sung a sung part has the best score, before any smoothing."""
    right = []
    for known in songs:
        cells = cut_into_cells(known.song)
        odds = score_parts(layers, features_of(known.song))[1]
        best = np.full(cells.frame.max() + 1, -np.inf)
        np.maximum.at(best, cells.frame, odds)
        sung = np.isin(np.array(cells.parts)[cells.part], known.sung)
        right.append((odds == best[cells.frame])[sung].sum() / len(np.unique(cells.frame[sung])))
    return mean(right)


def main(data: Path, work: Path = Path("build/training"), steps: int = 700):
    corpus = load_corpus(data, work)
    networks = {
        f"Ours, {steps} steps": short_run(TorchLayers(PartSizes(), DROPOUT), NumpyLayers, corpus, work, steps),
        f"Ours without attention over time, {steps} steps": short_run(
            TimelessTorch(PartSizes(), DROPOUT), TimelessNumpy, corpus, work, steps
        ),
    }
    finders = {
        "Highest mean pitch": highest_mean_pitch,
        "Boosted trees": boosted_trees,
        **{name: partial(by_network, layers) for name, layers in networks.items()},
        "Ours, fully trained": partial(by_network, part_network()),
        "Line network": by_line_network,
        "The vote of all three, as shipped": lambda song: rank_parts(song).part,
    }
    songs = [known_melody(read_midi(path), source_of(path)) for path in sorted(data.glob("melody-tracks/test/*.mid"))]
    songs = [known for known in songs if known]
    print(f"{len(songs)} songs, {sum(bool(known.sung) for known in songs)} with lyrics that line up with a part")
    print("| Method | Lyrics | Lakh labels | Free labels | CPU seconds for 1,000 songs |\n|---|---|---|---|---|")
    for name, find in finders.items():
        start = time.process_time()
        answers = [(known, find(known.song)) for known in songs]
        seconds = (time.process_time() - start) * 1000 / len(songs)
        lyrics = mean(part in known.sung for known, part in answers if known.sung)
        lakh, free = (mean(part == x.label for x, part in answers if x.source == source) for source in ("lakh", "free"))
        print(f"| {name} | {lyrics:.3f} | {lakh:.3f} | {free:.3f} | {seconds:.1f} |")
    for name, layers in networks.items():
        print(f"{name}: {bar_accuracy(layers, [known for known in songs if known.sung]):.3f} of sung bars")


if __name__ == "__main__":
    typer.run(main)
