"""Every weight in the choice among bars. `python -m tests.benchmarks.generator.weights` searches for better ones."""

from typing import NamedTuple


class Weights(NamedTuple):
    form: float = 6.75  # kinships to the other bars, half by half, against the form's
    figures: float = 0.5  # the same for figures anywhere in the bar
    contrast: float = 1.0  # how much further apart than in the form unlike bars should be
    closeness: float = 5.75
    role: float = 0.5  # a verse that follows the content's chorus
    bend: float = 0.2  # the share of that which is left where a given bar must suit other chords
    doubt: float = 2.0  # how little a short content's layout says of the bars to come
    splice: float = 0.02
    unchanged: float = 0.1  # a bar of the stock as it is, against one that the network wrote
    false_repeat: float = 0.4
    breath: float = 3.75
    cadence: float = 0.2
    leap: float = 0.5
    join: float = 0.08  # for each semitone of a skip over a bar line
    stays: float = 0.04
    clash: float = 0.5
    new_clash: float = 2.0  # over chords that were given
    hanging: float = 0.4  # a phrase that ends off its chord
    shape: float = 6.0
    chance: float = 0.025


WEIGHTS = Weights()
