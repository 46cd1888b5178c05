"""Each benchmark runs to its end on a tiny input. What it measures there is of no account."""

import importlib
import re
import shutil
import subprocess
import sys
from contextlib import nullcontext
from itertools import cycle, islice
from pathlib import Path
from textwrap import dedent
from types import SimpleNamespace

import pytest

from melograft.resources.examples import example_paths
from tests import tiny_data
from tests.benchmarks.commands import cold
from tests.benchmarks.every_file import Refused, run

ROOT = Path(__file__).parent.parent
FOLDER = ROOT / "tests" / "benchmarks"
BENCHMARKS = sorted(
    ".".join(path.relative_to(FOLDER).with_suffix("").parts)
    for path in FOLDER.rglob("*.py")
    if '__name__ == "__main__"' in path.read_text(encoding="utf-8")
)
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's figures for memory")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    tiny_data.lay_out(folder := tmp_path_factory.mktemp("data"))
    return folder


@pytest.fixture
def shrunk(monkeypatch):
    def shrunk(name, **smaller):
        """The benchmark's module, with some of its names set anew."""
        module = importlib.import_module(f"tests.benchmarks.{name}")
        for pair in smaller.items():
            monkeypatch.setattr(module, *pair)
        return module

    return shrunk


def warm(arguments):
    """In place of `cold`, which would import torch for each command."""
    try:
        if arguments[:2] == ["-m", "melograft"]:
            run(*arguments[2:])
    except Refused:
        return 1, 1, 1
    return 1, 1, 0


def apart(name, script):
    """What it prints. A window's benchmark makes its own Qt application, and so needs its own process."""
    script = f"from functools import partial; import tests.benchmarks.{name} as it\n{dedent(script)}"
    return subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True, timeout=150)


def has_figure(output, words):
    return bool(re.search(rf"{re.escape(words)}.*\d", output))


@pytest.mark.parametrize("name", BENCHMARKS)
def test_each_benchmark_has_a_test_here(name):
    assert f"test_{name.replace('.', '_')}" in globals()


@on_linux
def test_a_cold_run_gives_its_memory_and_status():
    _, megabytes, status = cold(["-c", "held = b'x' * 2**26; exit(3)"])
    assert 64 < megabytes < 128 and status == 3


def test_analysis(shrunk, data, capsys):
    benchmark = shrunk("analysis", Notes=SimpleNamespace(joined=next))  # so that no song grows a hundredfold
    benchmark.main(data)
    assert has_figure(capsys.readouterr().out, "108 bars: harmony")


def test_capture(shrunk, data, capsys):
    shrunk("capture", SONGS_A_SOURCE=1).main(data)
    assert has_figure(capsys.readouterr().out, "A capture takes")


def test_classical(shrunk, monkeypatch, tmp_path, capsys):
    from music21 import converter, corpus

    ode = converter.parse(next(path for path in example_paths() if path.stem == "Ode to Joy"), forceSource=True)
    monkeypatch.setattr(converter, "parse", lambda path: ode)
    monkeypatch.setattr(corpus, "getCorePaths", lambda: [Path("haydn/a.mxl"), Path("bach/a.mxl"), Path("bach/b.mxl")])
    shrunk("classical").main(tmp_path)
    assert has_figure(capsys.readouterr().out, "1 quartet movements")


def test_commands(shrunk, data, capsys):
    benchmark = shrunk("commands", CALLS=1, cold=warm)
    shrunk("commands", three_sizes=lambda *folders, sizes=benchmark.three_sizes: islice(sizes(*folders), 1)).main(data)
    assert has_figure(capsys.readouterr().out, "`write_midi`")


def test_every_file(shrunk, data, capsys):
    shrunk("every_file", FOLDERS=("midi-test-files", "cases/track"), GRAFTS=1).main(data)
    output = capsys.readouterr().out
    assert "analyse_and_export: {'right': 2}" in output and "graft: {'right': 1}" in output


@pytest.mark.skipif(not shutil.which("musescore3"), reason="set-up installs MuseScore only through apt")
def test_exports(shrunk, examples, tmp_path, capsys):
    benchmark = shrunk("exports", example_paths=lambda: [examples["Ode to Joy"]])
    benchmark.check_imports(tmp_path)
    benchmark.time_rendering(tmp_path)
    output = capsys.readouterr().out
    assert "wrong" not in output and has_figure(output, "FluidSynth's file player")


@pytest.fixture
def no_bfloat16(monkeypatch):
    """It is very slow, or fails, on a CPU that lacks it. Muon's step uses it."""
    monkeypatch.setattr("torch.autocast", lambda *_: nullcontext())
    monkeypatch.setattr("torch.optim.Muon.step", lambda _: None)


@pytest.fixture
def reconstruction(shrunk):
    """Its models train for one step, on two passages."""
    grid = shrunk("generator.reconstruction", BUDGET=1).in_sixteenths
    return shrunk("generator.reconstruction", in_sixteenths=lambda passages: grid(passages[:2]))


def test_generator_grafts(shrunk, reconstruction, data, capsys):
    shrunk("generator.grafts", PAIRS=2).main(data, data / "work")
    assert has_figure(capsys.readouterr().out, "Runs found in a training song")


def test_generator_picture(shrunk, examples, tmp_path):
    shrunk("generator.picture").main(examples["Oh Susanna"], examples["Ode to Joy"], tmp_path / "graft.png")
    assert (tmp_path / "graft.png").read_bytes().startswith(b"\x89PNG")


def test_generator_reconstruction(shrunk, reconstruction, data, capsys):
    stretches = reconstruction.stretches
    shrunk("generator.reconstruction", stretches=lambda tunes, _: stretches(tunes, 2)).main(data, data / "work")
    assert has_figure(capsys.readouterr().out, "| HierarchicalVae |")


def test_generator_controls(shrunk, data, capsys):
    shrunk("generator.controls", PAIRS=1).main(data)
    assert has_figure(capsys.readouterr().out, "| New |")


def test_generator_weights(shrunk, data, capsys):
    clips = shrunk("generator.weights").pairs(data, 1, 4, 4)
    shrunk("generator.weights", pairs=lambda *_, **__: clips, FITTED=["form"]).main(data)
    assert has_figure(capsys.readouterr().out, "Weights(form")


def test_generator_speed(shrunk, data, capsys):
    benchmark = shrunk("generator.speed")
    clips, form = benchmark.pairs(data, 1, 2, 2), benchmark.form_of_sections([("A", 2)])
    shrunk("generator.speed", pairs=lambda *_: clips, form_of_sections=lambda _: form).main(data)
    assert has_figure(capsys.readouterr().out, "hardly a repeat")


def test_limits(shrunk, examples, capsys):
    benchmark = shrunk("limits", cold=warm, JUST_UNDER={"a song": examples["Ode to Joy"].read_bytes})
    shrunk("limits", PAST_THE_LIMITS=dict(islice(benchmark.PAST_THE_LIMITS.items(), 1))).main()
    assert re.findall(r"exit (\d)", capsys.readouterr().out) == ["1", "0", "0"]


@pytest.mark.live
@pytest.mark.xfail(raises=subprocess.TimeoutExpired, reason="it has hung on a fresh machine, for no known cause")
def test_live():
    script = """
        it.key_to_sound, it.playback_timing = partial(it.key_to_sound, keys=2), partial(it.playback_timing, loops=2)
        it.recording = partial(it.recording, notes=10)
        it.jack_server = lambda realtime, start=it.jack_server: start()
        it.QTimer = lambda *owner, timer=it.QTimer, **how: timer(*owner, **how, singleShot=bool(owner))  # one graft
        it.main()
    """
    output = apart("live", script)
    assert has_figure(output, "Recorded") and "made 1 grafts" in output


def test_melody_table(shrunk, no_bfloat16, data, monkeypatch, capsys):
    monkeypatch.setattr("melograft.engine.training.melody.fit_parts.BATCH_SONGS", 2)
    shrunk("melody_table").main(data, data / "work", steps=1)
    assert has_figure(capsys.readouterr().out, "as shipped")


def test_melody_validation(shrunk, data, capsys):
    benchmark, doubts = shrunk("melody_validation"), cycle([0.5, 0.8, 0.95, 1])  # a song for each band of confidence
    likeliest, whole = benchmark.likeliest_part, benchmark.whole_songs
    shrunk("melody_validation", likeliest_part=lambda song: (likeliest(song)[0], next(doubts)))
    shrunk("melody_validation", whole_songs=lambda songs: whole(2 * songs)).main(data, data / "work")
    assert has_figure(capsys.readouterr().out, "flat velocities")


def test_roles(shrunk, data, capsys):
    shrunk("roles").main(data)
    assert has_figure(capsys.readouterr().out, "| Band | Melograft")


@on_linux
def test_window():
    script = """
        def settle(window, seconds=0, settle=it.settle):
            settle(window)
            it.QApplication.processEvents()  # so that the pulse beats even on a busy machine

        it.settle = settle
        it.frames_a_second = lambda step: step(0)
        it.main(it.example_paths()[0].parent, usual=2, notes=[1], launches=1)
    """
    output = apart("window", script)
    assert has_figure(output, "Window appears") and has_figure(output, "Memory by then")


@on_linux
def test_lead_sheet():
    output = apart("lead_sheet", "it.main(bars=8)")
    assert has_figure(output, "First shown") and has_figure(output, "After an edit")


@pytest.mark.skipif(not shutil.which("musescore3"), reason="set-up installs MuseScore only through apt")
def test_scores(shrunk, examples, tmp_path, capsys):
    pytest.importorskip("music21")
    for folder in ("openewld", "musicxml-test-files"):
        (tmp_path / folder).mkdir()
        for name in "ab":
            run("export", examples["Greensleeves"], "-o", tmp_path / folder / f"{name}.mxl")
    shrunk("scores").main(tmp_path)
    assert "read 1.000, written 1.000" in capsys.readouterr().out


def test_words(shrunk, data, capsys):
    shrunk("words", written_words=lambda *_: [["a", "way"]]).main(data, validation=False)
    assert has_figure(capsys.readouterr().out, "are laid on it")


def test_band(data, shrunk, capsys):
    shrunk("band", SONGS=2, STRIDE=1).main(data)
    assert has_figure(capsys.readouterr().out, "A chord edit")


def test_beats(data, shrunk, capsys):
    shrunk("beats").main(data, "grids")
    assert has_figure(capsys.readouterr().out, "Deciding takes")


def test_reading_rules(data, shrunk, capsys):
    shrunk("reading_rules", SONGS=slice(2)).main(data)
    assert "pitched parts" in capsys.readouterr().out
