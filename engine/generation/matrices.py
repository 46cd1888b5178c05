"""A song's form as the model sees it."""

import numpy as np
import torch

from melograft.engine.generation.tokens.transcript import sung_transcript
from melograft.engine.generation.vae.attention import HEADS
from melograft.engine.generation.vae.codes import attention_over, song_outline
from melograft.engine.generation.vae.network import trained_vae
from melograft.engine.music.notes import Floats
from melograft.engine.music.sheet import Sheet


@torch.inference_mode()
def attention_matrices(sheet: Sheet) -> dict[str, Floats]:
    """For each head, how much each bar (a row) takes from each earlier bar. The diagonal is new material."""
    outline = song_outline(trained_vae(), sung_transcript(sheet))
    attention = attention_over(trained_vae(), outline)
    weights = attention.weights().flatten(2).cpu().numpy() * outline.sung[:, None, None]
    matrices = np.zeros((len(weights), len(weights), len(HEADS)), np.float32)
    np.add.at(matrices, (np.arange(len(weights))[:, None], attention.choices.cpu().numpy()), weights)
    return {name: matrices[..., head] for head, name in enumerate(HEADS)}
