"""Which part has the tune, by the notes alone: a vote of the trees, the part network and the line network."""

import numpy as np

from melograft.engine.melody.features.cells import Cells
from melograft.engine.melody.features.line_features import LineContext, LineFeatures
from melograft.engine.melody.features.part_features import part_features
from melograft.engine.melody.features.strikes import Strikes
from melograft.engine.melody.networks.line_network import line_network, score_line
from melograft.engine.melody.networks.part_network import part_network, score_parts
from melograft.engine.melody.networks.part_trees import part_trees, tree_scores
from melograft.engine.melody.odds import chance_of, log_shares
from melograft.engine.music.notes import Floats, Ints

# Chosen on training songs held out from all three models: whole, in clips and with moving tunes.
TREE_VOTE, NETWORK_VOTE, LINE_VOTE = 0.85, 0.3, 6.0
TEMPERATURE = 1.2

# Scoring note by note is slow, so only a close contest gets it, and only to the length of a long song.
_LEAST_RIVAL, _MOST_RIVALS, _MOST_NOTES = 0.03, 4, 6_000
_EXTRA_NOTES = 20  # counted against every rival, so that a short clip gives the line network little say


def voted_odds(cells: Cells) -> tuple[Floats, Floats]:
    """Log odds against "no tune", for parts and for cells. The part network alone says whether there is a tune."""
    strikes = Strikes(cells)
    features = part_features(strikes)
    scores, cell_odds = (x.astype(float) for x in score_parts(part_network(), features))
    trees = tree_scores(part_trees(), features.part_statistics)
    shares = log_shares(TREE_VOTE * trees + NETWORK_VOTE * scores)
    rivals = np.argsort(-shares)[: min(_MOST_RIVALS, np.count_nonzero(shares > np.log(_LEAST_RIVAL)))]
    if len(rivals) > 1:
        # Squared, so that it says little in an instrumental, where no part sounds sung.
        voted = shares[rivals] + LINE_VOTE * sung_agreement(strikes, rivals) ** 2
        shares[rivals] = log_shares(voted) + np.logaddexp.reduce(shares[rivals])
    return shares + np.logaddexp.reduce(scores / TEMPERATURE), cell_odds


def sung_agreement(strikes: Strikes, rivals: Ints) -> Floats:
    """Each rival's expected F1 with lyrics that the file lacks, which the line network guesses from all the rivals.

    So a part loses by the sung notes that it leaves to another, and by the solos and fills that it adds.
    """
    context, net = LineContext(strikes), line_network()
    steps = [strikes.step[strikes.part == part] for part in rivals]
    last = np.sort(np.concatenate(steps))[:_MOST_NOTES][-1]
    steps = [each[each <= last] for each in steps]
    lines = (LineFeatures.of(context.measures(part)[: len(each)]) for part, each in zip(rivals, steps, strict=True))
    odds, step = np.concatenate([score_line(net, line) for line in lines if len(line.measures)]), np.concatenate(steps)
    players = np.bincount(step)
    # Sharpened, since a note of any solo has a fair chance of meeting a syllable by luck.
    syllables = chance_of(2 * np.bincount(step, odds) / players.clip(1) - 1) * (players > 0)
    return np.array([2 * syllables[each].sum() / (len(each) + syllables.sum() + _EXTRA_NOTES) for each in steps])
