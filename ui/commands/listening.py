"""The Play menu, and the wiring between the document, the roll and the player."""

from dataclasses import replace

from PySide6.QtWidgets import QMenu, QWidget

from melograft.engine.editing import corrections
from melograft.engine.editing.document import Selection
from melograft.engine.editing.project import Aspect, Piece
from melograft.engine.live.clip import Clip
from melograft.engine.live.tempo import at_tempo
from melograft.ui.commands.group import Commands
from melograft.ui.live.player import Player
from melograft.ui.live.transport import TransportBar
from melograft.ui.piano_roll.editor import Editor
from melograft.ui.session import Session
from melograft.ui.widgets import fill_menu


class PlayCommands(Commands):
    def __init__(self, window: QWidget, session: Session, editor: Editor, player: Player, bar: TransportBar) -> None:
        super().__init__(window, session)
        self._editor, self._player = editor, player
        self._loaded: Piece | None = None
        self._looped: range | None = None
        self._program = 0
        self.loop_selection = self.command("Loop the Selection", self._loop_selection, "Ctrl+L")
        self.menu = QMenu("&Play", window)
        fill_menu(self.menu, [*bar.menu_actions[:3], self.loop_selection, *bar.menu_actions[3:]])

        session.touched.connect(self._audition)
        session.sought.connect(player.seek)
        player.moved.connect(lambda tick: editor.move_playhead(tick, follow=player.playing))
        player.looping_changed.connect(self._follow_looping)
        player.problem.connect(session.warned)
        player.recording.connect(editor.roll.show_recording)
        player.recorded.connect(lambda clip: self.document.add_songs("Record", [clip.song], clip.raw))
        player.clip_corrected.connect(self._rewrite_clip)
        bar.tempo_chosen.connect(self._change_tempo)

    def refresh(self) -> None:
        super().refresh()
        before, piece, player = self._loaded, self.document.piece, self._player
        self._loaded = piece
        if piece is not before:
            player.load(piece and piece.song)
            player.set_raw_take(piece and piece.played)
        if not piece:
            return
        player.set_mix(piece.mix)
        if (program := self._voice[0]) != self._program:
            self._program = program
            player.set_keys_program(program)
        if not before or before.id != piece.id:
            self._arrive(before, piece)

    def _arrive(self, before: Piece | None, piece: Piece) -> None:
        """Between takes, and between a take and its content, the music and the loop go on from the same place."""
        made, made_before = piece.lineage, before and before.lineage
        kin = bool(
            before
            and (
                made
                and made_before
                or made
                and made.content == before.id
                or made_before
                and made_before.content == piece.id
            )
        )
        same_bars = bool(before and before.song.bar_count == piece.song.bar_count)
        if self._looped:
            self._loop(self._looped if kin and same_bars else None)
        carries_on = kin and (same_bars or self.document.comparing)
        if not self._player.recorder.active and not (carries_on and (self._player.playing or self.document.comparing)):
            self._player.seek(piece.ticks_of(self._looped)[0] if self._looped else piece.first_sung_tick if made else 0)

    @property
    def _voice(self) -> tuple[int, bool]:
        """The program of the part in hand, and whether it is drums."""
        part, strip = self.piece.song.parts[self.document.part], self.piece.mix.strip(self.document.part)
        return (0 if part.drums else part.program if strip.program is None else strip.program), part.drums

    def _audition(self, pitch: int, velocity: int) -> None:
        self._player.audition(pitch, velocity, *self._voice)

    def _loop_selection(self) -> None:
        start, end = self.piece.ticks_of(self.bars)
        self._loop(self.bars)
        self._player.set_looping(True)
        if not start <= self._player.position < end:
            self._player.seek(start)

    def _loop(self, bars: range | None) -> None:
        self._looped = bars
        span = self.piece.ticks_of(bars) if bars else None
        self._player.set_loop(span)
        self._editor.ruler.show_loop(span)

    def _follow_looping(self, looping: bool) -> None:
        if not looping:
            self._loop(None)

    def _change_tempo(self, bpm: float) -> None:
        self.session.edit("Change tempo", lambda piece: piece.with_song(at_tempo(piece.song, bpm)))

    def _rewrite_clip(self, clip: Clip) -> None:
        def rewritten(piece: Piece) -> Piece:
            fresh = Piece.unread(piece.id, replace(clip.song, title=piece.title))
            fresh = replace(fresh, played=clip.raw, mix=piece.mix)
            return corrections.with_key(fresh, piece.sheet.harmony.key) if Aspect.KEY in piece.corrected else fresh

        self.session.edit("Write the clip down again", rewritten, Selection())
