"""A song's form as the network sees it."""

import numpy as np
import torch

from melograft.engine.generation.plan.outline import outline_of_song
from melograft.engine.generation.tokens.transcript import sung_transcript
from melograft.engine.generation.vae.attention import posterior
from melograft.engine.generation.vae.drafts import kinships_among
from melograft.engine.generation.vae.trained import trained_vae
from melograft.engine.music.notes import Floats
from melograft.engine.music.sheet import Sheet


def attention_matrices(sheet: Sheet) -> dict[str, Floats]:
    """For each half's rhythm and tune, how much each bar (a row) takes from each earlier bar.

    That is the chance of following the bar, times how closely. The diagonal has the rest, which is new material.
    """
    transcript = sung_transcript(sheet)
    outline = outline_of_song(transcript, kinships_among(trained_vae(), transcript.bars))
    assert outline.kinships is not None
    chances = posterior(torch.as_tensor(outline.kinships[None]), torch.as_tensor(outline.counts[None]))[0].softmax(1)
    matrices = {}
    for half, where in enumerate(("first half", "second half")):
        for name, aspects in (("Rhythm", slice(1)), ("Tune", slice(1, None))):
            taken = np.tril(chances[..., half].numpy() * outline.kinships[:, :, half, aspects].mean(-1), -1)
            matrices[f"{name}, {where}"] = (taken + np.diag(1 - taken.sum(1))) * outline.sung[:, None]
    return matrices
