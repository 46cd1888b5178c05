"""Which part has the tune, by the notes alone: a vote of the trees, the part network and the line network."""

import numpy as np

from melograft.engine.melody.cells import Cells
from melograft.engine.melody.layers import trained_layers
from melograft.engine.melody.line_features import LineFeatures, Setting
from melograft.engine.melody.line_network import LINE_MODEL, score_line
from melograft.engine.melody.part_features import part_features
from melograft.engine.melody.part_network import PART_MODEL, score_parts
from melograft.engine.melody.part_trees import TREE_MODEL, tree_scores
from melograft.engine.melody.strikes import Strikes
from melograft.engine.music.notes import Floats

# Chosen on a quarter of the training songs, held out from all three models: whole, in clips and with moving tunes.
TREE_VOTE, NETWORK_VOTE, LINE_VOTE = 0.8, 0.35, 0.2
TEMPERATURE = 1.2

# Listening note by note is slow, so only a close contest gets it.
_LEAST_RIVAL, _MOST_RIVALS, _MOST_NOTES = 0.03, 4, 2_000


def heard_odds(cells: Cells) -> tuple[Floats, Floats]:
    """Log odds against "no tune", for parts and for cells. The part network alone says whether there is a tune."""
    strikes = Strikes(cells)
    heard = part_features(strikes)
    scores, cell_odds = (x.astype(float) for x in score_parts(trained_layers(PART_MODEL), heard))
    trees = tree_scores(trained_layers(TREE_MODEL).weights, heard.part_statistics)
    shares = _log_shares(TREE_VOTE * trees + NETWORK_VOTE * scores)
    rivals = np.argsort(-shares)[: min(_MOST_RIVALS, np.count_nonzero(shares > np.log(_LEAST_RIVAL)))]
    if len(rivals) > 1:
        setting = Setting(strikes)
        lines = np.array([line_odds(setting, part) for part in rivals])
        shares[rivals] = _log_shares(shares[rivals] + LINE_VOTE * lines) + np.logaddexp.reduce(shares[rivals])
    return shares + np.logaddexp.reduce(scores / TEMPERATURE), cell_odds


def line_odds(setting: Setting, part: int) -> float:
    heard = LineFeatures.of(setting.measures(part)[:_MOST_NOTES])
    return float(score_line(trained_layers(LINE_MODEL), heard).mean())


def _log_shares(merits: Floats) -> Floats:
    return np.asarray(merits - np.logaddexp.reduce(merits))
