import numpy as np

from melograft.engine.analysis.timing.beat_network import BeatSizes, OnsetFeatures, score_onsets
from melograft.engine.training.beats.fit_beats import beat_examples, train_beats
from melograft.engine.training.beats.scores import scores
from melograft.engine.training.torch_layers import TorchLayers
from tests.engine.training.small_data import write_data


def test_the_network_learns_where_one_songs_notes_lie_in_the_bar(tmp_path):
    examples, net = beat_examples(list(scores(write_data(tmp_path))), 30), TorchLayers(BeatSizes())
    train_beats(net, examples, examples, tmp_path / "beats.pt", 40)
    found = [score_onsets(net, OnsetFeatures.of(example.measures))[0].argmax(1).numpy() for example in examples]
    answers = np.concatenate([example.answers for example in examples])
    assert np.mean(np.concatenate(found) == answers) > np.bincount(answers).max() / len(answers) + 0.1
