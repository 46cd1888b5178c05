import shutil
from typing import NamedTuple

import pytest

from melograft.cli import main


class Reply(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def here(examples, tmp_path, monkeypatch):
    """A working folder that holds ode.mid, green.mid and grace.mid."""
    for name, title in {"ode": "Ode to Joy", "green": "Greensleeves", "grace": "Amazing Grace"}.items():
        shutil.copy(examples[title], tmp_path / f"{name}.mid")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def melograft(here, capsys):
    """Runs a command line, which must succeed unless `fails` is set."""

    def run(line, *more, fails=False):
        with pytest.raises(SystemExit) as stop:
            main([*line.split(), *map(str, more)])
        reply = Reply(stop.value.code or 0, *capsys.readouterr())
        assert bool(reply.status) == fails, reply.err
        return reply

    return run
