"""Tunes to train on, and the file that keeps them between runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from melograft.engine.generation.tokens.bars import Bars
from melograft.engine.music.form import Phrase, Role


class Tune(NamedTuple):
    bars: Bars
    phrases: tuple[Phrase, ...]
    weight: float
    loose: bool
    held_out: bool


def save_tunes(tunes: Sequence[Tune], path: Path) -> None:
    np.savez_compressed(
        path,
        bars=np.concatenate([tune.bars for tune in tunes]),
        facts=[(len(tune.bars), *tune[2:]) for tune in tunes],
        forms=[" ".join(f"{p.first_bar},{p.bars},{p.label},{p.role or ''}" for p in tune.phrases) for tune in tunes],
    )


def load_tunes(path: Path) -> list[Tune]:
    def phrase(first: str, bars: str, label: str, role: str) -> Phrase:
        return Phrase(int(first), int(bars), label, role=Role(role) if role else None)

    with np.load(path) as saved:
        facts, forms = saved["facts"], saved["forms"].tolist()
        tunes = np.split(saved["bars"], np.cumsum(facts[:-1, 0].astype(np.int64)))
    return [
        Tune(bars, tuple(phrase(*text.split(",")) for text in form.split()), weight, bool(loose), bool(held_out))
        for bars, form, (_, weight, loose, held_out) in zip(tunes, forms, facts.tolist(), strict=True)
    ]
