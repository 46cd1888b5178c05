"""How soon the window shows a lead sheet: `python -m tests.benchmarks.lead_sheet`, on Linux with a display."""

import os
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from time import perf_counter, process_time

# Lazy, or the engraver's process would load all of this too as it starts.
lazy import typer
lazy from PySide6.QtWidgets import QApplication

lazy import melograft
lazy from melograft.desktop import favour_frames
lazy from melograft.engine.jobs.model_process import ModelProcess
lazy from melograft.engine.music.project import Piece
lazy from melograft.engine.music.song import Text
lazy from melograft.engine.notation.process import apart
lazy from melograft.resources.examples import example_paths
lazy from melograft.ui.threads import MainThread
lazy from melograft.ui.window import Window
lazy from tests.benchmarks.window import Pulse, settle, wait_until


def long_piece(bars):
    """An example song over and over, with a syllable on every note."""
    sheet = melograft.read_sheet(next(path for path in example_paths() if path.stem == "Ode to Joy"))
    sheet = melograft.arrange(sheet, " ".join(["A"] * bars)).of_bars(range(bars))
    words = tuple(Text(note.onset, ("sing-", "ing", "on")[index % 3]) for index, note in enumerate(sheet.tune))
    return Piece(0, replace(sheet, song=replace(sheet.song, lyrics=words)))


def main(bars: int = 100, picture: Path | None = None):
    with tempfile.TemporaryDirectory() as home:
        os.environ.update({f"XDG_{kind}_HOME": home for kind in ("CONFIG", "DATA", "STATE")})
        piece = long_piece(bars)
        QApplication.instance() or QApplication()
        with closing(ModelProcess(MainThread().call_soon)) as models:
            window = Window(models)
            window.show()
            favour_frames()
            window.document.add_pieces("Open", [piece])
            settle(window, 1)
            view, pulse, engraver = window.lead_sheet.view, Pulse(), 0.0

            def drawn(old):
                rows = view.page.rows_between(0, view.viewport().height())
                return view.page is not old and all(map(view.page.is_drawn, rows))

            def moved():
                window.session.edit("Transpose", lambda piece: replace(piece, sheet=piece.sheet.transposed(2)))

            for name, command in (("First shown", window.lead_sheet.show.trigger), ("After an edit", moved)):
                pulse.longest_ms()
                old, start, own = view.page, perf_counter(), process_time()
                command()
                wait_until(lambda old=old: drawn(old))
                clock, own, (stall, own_stall) = perf_counter() - start, process_time() - own, pulse.longest_ms()
                wait_until(lambda: not view.busy)
                before, engraver = engraver, apart(process_time)
                print(f"{name}: {clock:.2f} s, longest stall {stall:.0f} ms.", end=" In processor time: ")
                print(f"{own:.2f} s, stall {own_stall:.0f} ms; engraver, to the last line, {engraver - before:.2f} s")
            if picture:
                window.player.seek(int(piece.song.bar_lines[2]) + piece.song.ticks_per_quarter)
                window.grab().save(str(picture))
            window.document.reset(window.document.project)
            window.close()


if __name__ == "__main__":
    typer.run(main)
