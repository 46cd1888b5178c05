"""Train the role network: `python -m melograft.engine.training.roles DATA --work FOLDER`."""

from pathlib import Path

import typer
from joblib import Memory

from melograft.engine.training.data.band_sheets import band_sheets
from melograft.engine.training.roles.fit_roles import RoleExample, role_examples, train_roles
from melograft.engine.weights import save_weights, weights_path

STEPS = 1_000


def _examples(data: Path) -> tuple[list[list[RoleExample]], list[RoleExample]]:
    return role_examples(band_sheets(data))


def main(data: Path, work: Path = Path("build/training"), steps: int = STEPS, out: Path | None = None) -> None:
    """Train the network that names verses and choruses. It needs the harmony and phrase networks' weights."""
    training, validation = Memory(work, verbose=0).cache(_examples)(data.resolve())
    save_weights(*train_roles(training, validation, work / "roles.pt", steps), out or weights_path("roles"))


if __name__ == "__main__":
    typer.run(main)
