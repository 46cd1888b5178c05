import select
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from melograft.engine.files.midi_in import read_midi
from tests.audio import holds, read_wav
from tests.stage import on_linux, running, x_server

TWO_WINDOWS = Path(__file__).with_name("two_windows.py")


def export_over(composer, path):
    """Says yes when the file dialog asks whether to replace it."""

    def agree():
        if isinstance(question := QApplication.activeModalWidget(), QMessageBox):
            composer.click(question.button(QMessageBox.StandardButton.Yes))

    (timer := QTimer(timeout=agree)).start(10)
    composer.export(path)
    timer.stop()


@pytest.mark.live
@on_linux
def test_another_programs_window_receives_the_dragged_file(examples, tmp_path):
    source = Path(shutil.copy(examples["Greensleeves"], tmp_path / "Café #2 50%.mid"))
    with x_server() as display:
        options = {"env": display, "stdout": subprocess.PIPE, "text": True}
        with (
            running(sys.executable, TWO_WINDOWS, "melograft", source, **options) as ours,
            running(sys.executable, TWO_WINDOWS, "daw", **options) as daw,
        ):
            (x, y), (far, _) = (map(int, program.stdout.readline().split()) for program in (ours, daw))
            for pause in (0.1, 0.5, 2):  # a busy machine needs a slower hand
                moves = " ".join(f"mousemove {to} {y} sleep {pause}" for to in (x + 20, x + 60, far - 20, far))
                subprocess.run(f"xdotool mousemove {x} {y} mousedown 1 {moves} mouseup 1".split(), env=display)
                if select.select([daw.stdout], [], [], 20 * pause)[0]:
                    break
            else:
                pytest.fail("nothing was dropped")
            dropped = Path(daw.stdout.readline().strip())
    assert dropped.name.startswith("Café #2 50% - ") and dropped.name.endswith(" bpm.mid")
    assert read_midi(dropped).pitched_notes == read_midi(source).pitched_notes


def test_a_file_that_was_opened_is_never_exported_over(launch, examples, tmp_path):
    mine = Path(shutil.copy(examples["Ode to Joy"], tmp_path / "mine.mid"))
    before = mine.read_bytes()
    composer = launch(mine)
    composer.click(composer.part_button(0, "mute"))
    export_over(composer, mine)
    assert "you opened" in composer.message and mine.read_bytes() == before


def test_the_exported_audio_of_a_take_holds_its_notes(composer, tmp_path):
    composer.press("Ctrl+Shift+F")
    composer.type("A4 B4")
    composer.press("G")
    composer.wait_for_models()
    take = composer.piece
    assert take.lineage
    composer.click(composer.part_button(0, "solo"))
    composer.answering(tmp_path / "take.wav")
    composer.menu("File", "Export Audio")
    composer.wait_until(lambda: "Exported take.wav" in composer.message)
    audio, tune = read_wav(tmp_path / "take.wav").mean(1), take.sheet.tune
    spans = list(zip(*map(take.song.timeline.seconds_at, (tune.onset, tune.end)), strict=True))
    assert len(tune) >= 8 and all(holds(audio, pitch, *span) for pitch, span in zip(tune.pitch, spans, strict=True))
    assert not any(holds(audio, pitch + 1, *span) for pitch, span in zip(tune.pitch, spans, strict=True))
