"""The figures in docs/speed.md: `python -m tests.benchmarks.window SONGS`, on Linux with a display.

SONGS is a folder of usual MIDI files.
"""

import os
import re
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from time import perf_counter, thread_time

import numpy as np
import typer
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication

from melograft.desktop import favour_frames
from melograft.engine.editing.document import Selection
from melograft.engine.editing.project_file import ProjectFile
from melograft.engine.editing.strips import with_strip
from melograft.engine.files.midi_in import read_midi
from melograft.engine.files.midi_out import write_midi
from melograft.engine.jobs.model_process import ModelProcess
from melograft.engine.music.notes import Notes
from melograft.engine.music.project import Excerpt
from melograft.engine.music.song import Song
from melograft.engine.music.time import Metre, Timeline
from melograft.resources.examples import example_paths
from melograft.ui.panels.header import METRES
from melograft.ui.threads import MainThread
from melograft.ui.window import Window

# Both programs end just after their window's first paint.
ENDING = """
import os, signal
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
QMainWindow.paintEvent = lambda *_: QTimer.singleShot(0, lambda: (print(flush=True), os.killpg(0, signal.SIGKILL)))
"""
EMPTY = ENDING + "app = QApplication(); w = type('W', (QMainWindow,), {})(); w.resize(1440, 860); w.show(); app.exec()"
OURS = ENDING + "from melograft.cli import main; main()"


def seconds_to_appear(script):
    """With compiled modules cached, as an installation has them."""
    cached = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": os.environ["XDG_DATA_HOME"]}
    start = perf_counter()
    with subprocess.Popen([sys.executable, "-c", script], stdout=-1, process_group=0, env=cached) as process:
        process.stdout.readline()
        return perf_counter() - start


def wait_until(condition):
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


class Pulse(QTimer):
    """Beats every millisecond, and keeps the longest gap: by the clock, and in the window thread's processor time."""

    def __init__(self):
        super().__init__(timerType=Qt.TimerType.PreciseTimer)
        self.timeout.connect(self._beat)
        self.start(1)
        self.longest_ms()

    def longest_ms(self):
        """Since it was last asked."""
        longest, self._longest, self._last = getattr(self, "_longest", 0), 0, np.array([perf_counter(), thread_time()])
        return longest * 1000

    def _beat(self):
        now = np.array([perf_counter(), thread_time()])
        self._longest, self._last = np.maximum(self._longest, now - self._last), now


def settle(window, seconds=0.03):
    wait_until(lambda: window.jobs.idle and not (window.files.reading or window.files.busy))
    until = perf_counter() + seconds
    wait_until(lambda: perf_counter() > until)


def stall(window, pulse, command, seconds=0.03):
    """The longest, from the command until all that it set going has ended."""
    pulse.longest_ms()
    command()
    settle(window, seconds)
    return pulse.longest_ms()


def file_stalls(window, pulse, project):
    window.document.file = ProjectFile.at(project)  # so that no dialog asks where
    return {
        "saving": stall(window, pulse, window.files.save.trigger),
        "reopening": stall(window, pulse, lambda: window.files.open_paths([project])),
    }


def edit_stalls(window, pulse):
    """Each edit is given time for its autosave, and is then undone."""
    actions = {action.text(): action.trigger for action in window.findChildren(QAction)}
    four_bars = partial(window.document.select, Selection(bars=range(4, 8)))
    nothing = partial(window.document.select, Selection())
    section = partial(window.document.select, Selection(bars=window.document.piece.sheet.form.phrase_at(4).span))
    edits = {
        "moving a section": (section, actions["Move Later"]),
        "lengthening a section": (section, actions["A Bar Longer"]),
        "transposing a section": (section, actions["Transpose Everything Up"]),
        "duplicating four bars": (four_bars, actions["Duplicate"]),
        "deleting four bars": (four_bars, actions["Delete Bars"]),
        "moving the whole tune": (actions["Select All"], actions["Up a Semitone"]),
        "quantising the whole tune": (actions["Select All"], actions["Quantise"]),
        "transposing everything": (nothing, actions["Transpose Everything Up"]),
        "muting a part": (four_bars, lambda: window.session.apply("Mute", partial(with_strip, part=1, muted=True))),
        "another metre": (four_bars, lambda: window.header.metre.activated.emit(METRES.index(Metre(2, 4)))),
    }
    stalls = {"selecting": 0, "undoing": 0}
    for name, (select, edit) in edits.items():
        stalls["selecting"] = np.maximum(stalls["selecting"], stall(window, pulse, select))
        stalls[name] = stall(window, pulse, edit, 1.5)
        stalls["undoing"] = np.maximum(stalls["undoing"], stall(window, pulse, window.document.undo))
    return stalls


def report(subject, stalls):
    figures = (f"{name} {clock:.0f} ({processor:.0f})" for name, (clock, processor) in stalls.items())
    print(f"Longest stall in ms (in processor time), {subject}:", "; ".join(figures))


def open_song(window, path):
    """Milliseconds until its notes are drawn, and until its melody is lit."""
    before, start = window.document.piece, perf_counter()
    window.files.open_paths([path])
    wait_until(lambda: window.document.piece is not before)
    QApplication.processEvents()  # paints
    drawn = perf_counter()
    wait_until(lambda: "melody" not in window.document.piece.pending)
    QApplication.processEvents()
    lit = perf_counter()
    settle(window)
    return (drawn - start) * 1000, (lit - start) * 1000


def long_song(notes):
    """An example's parts, with two of them many times over, repeated to that many notes."""
    song = read_midi(example_paths()[1])
    length, parts = int(song.bar_lines[-1]), song.parts + tuple(song.transposed(-12).parts[-2:]) * 8
    times = -(-notes // sum(len(part.notes) for part in parts))
    parts = (replace(p, notes=Notes.joined(p.notes.shifted(n * length) for n in range(times))) for p in parts)
    return Song("long", tuple(parts), Timeline(song.ticks_per_quarter))


def frames_a_second(step):
    """At the 95th percentile of frame time."""
    times = []
    for frame in range(80):
        start = perf_counter()
        step(frame)
        QApplication.processEvents()
        times.append(perf_counter() - start)
    return f"{1 / np.percentile(times, 95):.0f}"


def time_frames(window):
    view, editor, piece = window.editor.view, window.editor, window.document.piece
    view.open_on(piece)
    figures = {"scrolling": frames_a_second(lambda _: view.scroll(12, 1))}
    ticks = count(int(view.left), piece.song.ticks_per_quarter // 4)
    figures["playback"] = frames_a_second(lambda _: editor.move_playhead(next(ticks), follow=True))
    figures["zooming out to the whole song"] = frames_a_second(lambda _: view.zoom(0.93, 400))
    view.frame(0, piece.song.end)
    figures["scrolling the whole song"] = frames_a_second(lambda frame: view.scroll(1, (-1) ** frame))
    return "; ".join(f"{name} {rate}" for name, rate in figures.items())


def peak_megabytes(models):
    """Of the window and the model process, each at its own peak."""
    reports = (Path(f"/proc/{pid}/status").read_text() for pid in ("self", models.process.pid))
    return sum(int(re.search(r"VmHWM:\s+(\d+)", report)[1]) for report in reports) // 1024


def main(songs: Path, usual: int = 20, notes: list[int] = (50_000, 200_000), launches: int = 7):
    folder = tempfile.TemporaryDirectory()
    os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = folder.name
    runs = [(seconds_to_appear(EMPTY), seconds_to_appear(OURS)) for _ in range(launches + 1)][1:]
    empty, ours = map(median, zip(*runs, strict=True))
    print(f"Window appears: {ours * 1000:.0f} ms, {ours / empty:.1f}x an empty one's {empty * 1000:.0f} ms")

    QApplication([])
    with closing(ModelProcess(MainThread().call_soon)) as models:
        window, pulse = Window(models), Pulse()
        window.start([])
        window.show()
        QApplication.processEvents()
        window.repaint()
        favour_frames()
        pulse.longest_ms()
        settle(window)
        stalls = {"while the models load": pulse.longest_ms()}
        drawn, lit = zip(*(open_song(window, path) for path in sorted(songs.glob("*.mid"))[:usual]), strict=True)
        stalls["opening songs"] = pulse.longest_ms()
        print(f"Notes drawn: {median(drawn):.0f} ms, at worst {max(drawn):.0f}")
        print(f"Melody lit: {median(lit):.0f} ms, at worst {max(lit):.0f}")
        *_, content, reference = window.document.project.songs
        window.jobs.graft(Excerpt(reference.id), Excerpt(content.id))
        settle(window)
        for _ in window.document.project.takes:
            window.takes.step(1)
            settle(window)
        stalls["grafting and stepping through takes"] = pulse.longest_ms()
        print(f"Memory at its peak, window and models: {peak_megabytes(models)} MB")
        report(f"{usual} usual songs", stalls | file_stalls(window, pulse, Path(folder.name, "songs.melograft")))

        for count_of_notes in notes:
            write_midi(long_song(count_of_notes), path := Path(folder.name, f"{count_of_notes}.mid"))
            stalls = {"opening": stall(window, pulse, partial(open_song, window, path))}
            print(f"Frames a second at {count_of_notes:,} notes: {time_frames(window)}")
            window.editor.view.open_on(window.document.piece)
            stalls |= edit_stalls(window, pulse) | file_stalls(window, pulse, path.with_suffix(".melograft"))
            report(f"{count_of_notes:,} notes", stalls)
        print(f"Memory by then: {peak_megabytes(models)} MB")
        window.document.reset(window.document.project)
        window.close()


if __name__ == "__main__":
    typer.run(main)
