"""Train the generator: python -m melograft.engine.training.generator.train DATA --work FOLDER"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer

from melograft.engine.generation.vae.layers import Sizes
from melograft.engine.generation.vae.network import Vae
from melograft.engine.training.generator.corpus import load_corpus
from melograft.engine.training.generator.lessons import Lesson, loss, losses
from melograft.engine.training.generator.passages import Batch, Passages
from melograft.engine.training.generator.tunes import Tune
from melograft.engine.training.loop import fit, has_bfloat16
from melograft.engine.weights import best_device, save_weights, weights_path

STEPS, PASSAGES = 3_200, 12


def trained(
    tunes: Sequence[Tune], sizes: Sizes, checkpoint: Path, steps: int, passages: int, decay: float = 0.05
) -> Vae:
    device = best_device()
    torch.manual_seed(0)
    torch.set_float32_matmul_precision("high" if device.type == "cuda" else "highest")
    vae = Vae(sizes).to(device)
    unseen = Passages([tune for tune in tunes if tune.held_out and not tune.loose], 4 * passages)(
        np.random.default_rng(0)
    )
    fit(
        vae,
        lambda batch: loss(vae, Batch(*(x.to(device) for x in batch))),
        lambda: scores(vae, Batch(*(torch.as_tensor(x, device=device) for x in unseen))),
        checkpoint,
        steps,
        weight_decay=decay,
        muon=has_bfloat16(device),
        draw=Passages([tune for tune in tunes if not tune.held_out], passages),
    )
    return vae


def scores(vae: Vae, batch: Batch) -> dict[str, float]:
    """Nats a bar: each term where the network invents, and then the notes' in other lessons."""
    found: dict[str, float] = {}
    for lesson in (Lesson.INVENT, Lesson.UNAIDED, Lesson.FORM, Lesson.REBUILD):
        terms = losses(vae, batch, torch.full_like(batch.weight, lesson, dtype=torch.int64), cued=False)
        if lesson == Lesson.INVENT:
            found |= {name: float(x) for name, x in terms.items()}
        found[lesson.name.lower()] = float(terms["onsets"] + terms["pitches"])
    return found


def main(
    data: Annotated[Path, typer.Argument(help="The unpacked data sets.", exists=True, file_okay=False)],
    work: Annotated[Path, typer.Option(help="Where the corpus and checkpoints are kept, so that a run resumes.")],
    steps: int = STEPS,
    passages: Annotated[int, typer.Option(help="In each step.")] = PASSAGES,
    out: Path = weights_path("vae"),  # noqa: B008
) -> None:
    vae = trained(load_corpus(data, work), Sizes(), work / "vae.pt", steps, passages)
    save_weights(vae, vae.sizes, out)


if __name__ == "__main__":
    typer.run(main)
