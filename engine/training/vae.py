"""Train the generator: python -m melograft.engine.training.vae DATA --work FOLDER"""

from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from rich.progress import track
from torch import Tensor

from melograft.engine.generation.tokens.bars import Breath
from melograft.engine.generation.vae.decoder import EXACT, FREE
from melograft.engine.generation.vae.network import Sizes, Vae
from melograft.engine.training.loop import fit
from melograft.engine.training.vae_codes import code_loss
from melograft.engine.training.vae_corpus import Corpus, load_corpus
from melograft.engine.training.vae_form import Example, form_example, form_loss
from melograft.engine.weights import best_device, save_weights, weights_path

PASSAGES, TOKENS = 32, 112
FORM_EXAMPLES, FORM_STEPS = 1200, 1500


def fit_codes(vae: Vae, training: Corpus, validation: Corpus, checkpoint: Path, steps: int) -> None:
    def loss(rng: np.random.Generator) -> Tensor:
        with torch.autocast(best_device().type, torch.bfloat16):
            return code_loss(vae, *training.passages(rng, PASSAGES, TOKENS), rng)

    fit(vae, loss, lambda: code_scores(vae, validation), checkpoint, steps, learning_rate=2.5e-3, weight_decay=0.12)


def code_scores(vae: Vae, corpus: Corpus) -> dict[str, float]:
    """Nats a bar, given its own codes and given none."""
    bars, rows = corpus.passages(np.random.default_rng(0), 8 * PASSAGES, TOKENS)
    bars["breath"] = Breath.ANY
    codes, _ = vae.encoder(bars)
    scores = {}
    for name, level in (("rebuilt", EXACT), ("unaided", FREE)):
        levels = torch.full(codes.shape[:3], level, device=codes.device)
        losses = vae.decoder(bars, vae.decoder.components(codes, levels), rows)
        scores[name] = float((losses.onsets + losses.pitches).sum(1).mean())
    return scores


def fit_form(vae: Vae, training: Corpus, validation: Corpus, checkpoint: Path) -> None:
    def examples(corpus: Corpus, count: int) -> list[Example]:
        rng = np.random.default_rng(0)
        lengths = track(rng.integers(60, 240, count), "Comparing bars")
        return [form_example(vae, corpus.passages(rng, 1, tokens)[0]) for tokens in lengths]

    seen, unseen = examples(training, FORM_EXAMPLES), examples(validation, FORM_EXAMPLES // 20)

    def loss(rng: np.random.Generator) -> Tensor:
        return torch.stack([form_loss(vae, seen[index]) for index in rng.integers(len(seen), size=6)]).mean()

    def validate() -> dict[str, float]:
        return {"validation": float(np.mean([float(form_loss(vae, example)) for example in unseen]))}

    fit(vae.attention, loss, validate, checkpoint, FORM_STEPS, learning_rate=4e-3)


def main(
    data: Annotated[Path, typer.Argument(help="The unpacked data sets.", exists=True, file_okay=False)],
    work: Annotated[Path, typer.Option(help="Where the corpus and checkpoints are kept, so that a run resumes.")],
    steps: int = 7_000,
    out: Path = weights_path("vae"),  # noqa: B008
) -> None:
    training, validation = load_corpus(data, work)
    torch.manual_seed(0)
    vae = Vae(Sizes()).to(best_device())
    fit_codes(vae, training, validation, work / "codes.pt", steps)
    fit_form(vae, training, validation, work / f"form-after-{steps}.pt")
    save_weights(vae, vae.sizes, out)


if __name__ == "__main__":
    typer.run(main)
