"""Imports run app -> ui -> engine, and the heavy libraries stay out of the processes that must start at once."""

import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
QT, ENGINE, TRAINING = "PySide6", "melograft.engine", "melograft.engine.training"
MAY_IMPORT = {
    "resources": ["melograft.resources"],
    "engine/music": [f"{ENGINE}.music", f"{ENGINE}.errors"],
    "engine": [ENGINE, "melograft.resources"],
    "ui": ["melograft.ui", ENGINE, "melograft.resources", QT],
}


def imports_under(folder):
    """Pairs of file and imported name, also from inside functions."""
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} hides a direction behind a relative import"
                home = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((path.relative_to(ROOT).as_posix(), home + alias.name) for alias in node.names)


def is_within(name, *packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_the_layers_below_it(layer):
    ours = [(file, name) for file, name in imports_under(layer) if is_within(name, "melograft", QT)]
    assert [(file, name) for file, name in ours if not is_within(name, *MAY_IMPORT[layer])] == []


def test_files_know_nothing_of_editing():
    assert [pair for pair in imports_under("engine/files") if is_within(pair[1], f"{ENGINE}.editing")] == []


def test_nothing_but_the_trainers_imports_a_trainer():
    imports = [pair for folder in ("app", "ui", "engine") for pair in imports_under(folder)]
    importers = {file for file, name in imports if is_within(name, TRAINING)}
    assert {Path(file).parts[:2] for file in importers} == {("engine", "training")}


def loaded_by(code):
    script = f"import contextlib, sys\nwith contextlib.suppress(SystemExit): {code}\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1].split())


def test_the_windows_process_loads_no_torch():
    loaded = loaded_by("import melograft.cli.window, melograft.desktop, melograft.ui.window")
    assert QT in loaded and "torch" not in loaded


@pytest.mark.parametrize(
    ("command", "unloaded"),
    [
        (["--help"], {QT, "torch"}),
        (["export", "{song}", "-o", "{out}.mid"], {QT, "torch"}),
        (["render", "{song}", "-o", "{out}.wav"], {QT, "torch"}),
        (["graft", "{song}", "--form", "A2", "-o", "{out}.mid"], {QT}),
    ],
    ids=["help", "export", "render", "graft"],
)
def test_a_command_loads_only_what_it_needs(command, unloaded, examples, tmp_path):
    arguments = [word.format(song=examples["Ode to Joy"], out=tmp_path / "out") for word in command]
    assert not unloaded & loaded_by(f"from melograft.cli import main; main({arguments})")
    assert any(tmp_path.iterdir()) == ("-o" in command)


def test_a_file_in_the_way_is_refused_before_the_models_load(examples, tmp_path):
    (tmp_path / "take-2.mid").write_text("mine")
    arguments = ["vary", str(examples["Ode to Joy"]), "--takes", "2", "-o", str(tmp_path / "take.mid")]
    assert "torch" not in loaded_by(f"from melograft.cli import main; main({arguments})")


def test_planning_and_arranging_load_no_torch():
    files = (
        path.relative_to(ROOT)
        for folder in ("generation/plan", "arranging")
        for path in (ROOT / "engine" / folder).glob("*.py")
    )
    modules = [".".join(("melograft", *path.with_suffix("").parts)) for path in files]
    loaded = loaded_by(f"import {', '.join(modules)}")
    assert f"{ENGINE}.arranging.backing" in loaded and "torch" not in loaded


def test_no_two_folders_import_each_other():
    """Nor two files, and not through a third: whatever stands side by side in a folder can be put in order."""
    needs = defaultdict(set)
    for file, name in (pair for folder in ("ui", "engine") for pair in imports_under(folder)):
        parts = name.split(".")[1:]
        if is_within(name, "melograft.ui", ENGINE):
            while not (ROOT.joinpath(*parts).with_suffix(".py").is_file() or ROOT.joinpath(*parts).is_dir()):
                parts.pop()
            here, there = Path(file).with_suffix("").parts, tuple(parts)
            depth = next(i for i, (a, b) in enumerate(zip(here, there, strict=False), 1) if a != b)
            needs[here[:depth]].add(there[:depth])
    TopologicalSorter(needs).prepare()
