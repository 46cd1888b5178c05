"""Count the beat finder's rhythms: `python -m melograft.engine.training.rhythm DATA`."""

from pathlib import Path

import typer
from safetensors.numpy import save

from melograft.engine.analysis.timing.rhythm_counts import RHYTHM_PATH
from melograft.engine.files.atomic import replacing
from melograft.engine.training.rhythm.counting import (
    rhythm_tables,
)


def main(data: Path, out: Path = RHYTHM_PATH) -> None:
    """Count how real tunes place their notes in the bar."""
    tables = rhythm_tables(data)
    with replacing(out) as file:
        file.write(save(tables))


if __name__ == "__main__":
    typer.run(main)
