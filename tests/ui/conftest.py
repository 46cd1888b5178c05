"""Real windows. They share one model process, which is slow to start."""

import random
from contextlib import closing

import pytest

from melograft.engine.jobs.model_process import ModelProcess
from melograft.ui.threads import MainThread
from melograft.ui.window import Window
from tests.ui.driving import Composer


@pytest.fixture(scope="session")
def models(qapp):
    with closing(ModelProcess(MainThread().call_soon)) as process:
        yield process


@pytest.fixture
def launch(qtbot, models, tmp_path, monkeypatch):
    """Starts a window on some files, beside or in place of the test's earlier ones. Each test is a new user."""
    for kind in ("CONFIG", "DATA"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / kind.lower()))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path / "data"))
    random.seed(0)  # the window draws its takes' seeds from here
    windows = []

    def quit_without_saving():
        for window in windows:
            if window.isVisible():
                window.document.reset(window.document.project)
                window.close()
            window.deleteLater()
        windows.clear()

    def start(*paths, beside=False, answers=()):
        if not beside:
            quit_without_saving()
        window = Window(models)
        windows.append(window)
        window.resize(1280, 720)
        window.show()
        composer = Composer(window, qtbot)
        if answers:
            composer.answering(*answers)
        window.start(list(paths))
        composer.refocus()
        composer.wait_for_models()
        return composer

    yield start
    quit_without_saving()


@pytest.fixture
def composer(launch, examples):
    """At a window that has Ode to Joy open and read."""
    return launch(examples["Ode to Joy"])


@pytest.fixture
def window(composer):
    return composer.window
