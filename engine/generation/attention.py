"""A song's form as the model sees it."""

import numpy as np
import torch

from melograft.engine.generation.form_attention import HEADS
from melograft.engine.generation.outline import outline_of_song
from melograft.engine.generation.score import sung_score
from melograft.engine.generation.vae import trained_vae
from melograft.engine.music.notes import Floats
from melograft.engine.music.sheet import Sheet


@torch.inference_mode()
def attention_matrices(sheet: Sheet) -> dict[str, Floats]:
    """For each head, how much each bar (a row) takes from each earlier bar. The diagonal is new material."""
    outline = outline_of_song(trained_vae(), sung_score(sheet))
    weights = outline.attention.weights().flatten(2).cpu().numpy() * outline.sung[:, None, None]
    matrices = np.zeros((len(weights), len(weights), len(HEADS)), np.float32)
    np.add.at(matrices, (np.arange(len(weights))[:, None], outline.attention.choices.cpu().numpy()), weights)
    return {name: matrices[..., head] for head, name in enumerate(HEADS)}
