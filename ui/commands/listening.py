"""The Play menu, and the wiring between the document, the roll and the player."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from melograft.engine.editing import corrections, overdubs, sketches
from melograft.engine.editing.document import Selection
from melograft.engine.live.recording.clip import PLAYED_NAME, Clip
from melograft.engine.live.recording.tempo import at_tempo
from melograft.engine.live.recording.with_click import blank_song
from melograft.engine.music.notes import Notes
from melograft.engine.music.project import Detection, Piece
from melograft.engine.music.song import Part, Song
from melograft.ui.commands.group import Commands
from melograft.ui.live.player import Player
from melograft.ui.live.transport import TransportBar
from melograft.ui.piano_roll.editor import Editor
from melograft.ui.prompts import fill_menu
from melograft.ui.session import Session
from melograft.ui.wording import position_text

_BLANK_BARS = 500


class PlayCommands(Commands):
    def __init__(self, window: QWidget, session: Session, editor: Editor, player: Player, bar: TransportBar) -> None:
        super().__init__(window, session)
        self._editor, self._player, self._counter = editor, player, bar.counter
        self._loaded: Piece | None = None
        self._dubbed: Piece | None = None  # as it was when the overdub began
        self._looped: range | None = None
        self._program = 0
        self.loop_selection = self.command("Loop the Selection", self._loop_selection, "Ctrl+L")
        self.menu = QMenu("&Play", window)
        fill_menu(self.menu, [*bar.menu_actions[:3], self.loop_selection, *bar.menu_actions[3:]])

        editor.view.audition_wanted.connect(self._audition)
        editor.view.seek_wanted.connect(player.seek)
        player.moved.connect(lambda tick: editor.move_playhead(tick, follow=player.playing))
        player.moved.connect(self._count)
        player.playing_changed.connect(lambda playing: editor.view.follow(player.position) if playing else None)
        player.looping_changed.connect(self._follow_looping)
        player.problem.connect(session.messages.warned)
        player.recorder.active_changed.connect(self._clear_the_roll)
        player.recorder.notes_changed.connect(editor.roll.show_recording)
        player.recorder.recorded.connect(self._add_clip)
        player.recorder.recorded.connect(session.messages.cleared)
        player.recorder.rewritten.connect(self._rewrite_clip)
        bar.tempo_chosen.connect(self._change_tempo)

    def refresh(self) -> None:
        super().refresh()
        before, piece, player = self._loaded, self.document.piece, self._player
        self._loaded = piece
        if piece is not before:
            player.load(piece.song if piece else None)
            player.recorder.raw = piece.played if piece else None
        self._count(player.position)
        if not piece:
            return
        player.set_mix(piece.mix)
        # A keyboard is a piano, until the composer takes up a part or goes back to what they played.
        program = self._voice[0] if piece.played or self.document.chosen_part is not None else 0
        if program != self._program:
            self._program = program
            player.set_keys_program(program)
        if not before or before.id != piece.id:
            self._arrive(before, piece)
        elif self._looped and (
            before.song.timeline.metres != piece.song.timeline.metres or self._looped.stop > piece.song.bar_count
        ):
            self._loop(None)

    def _count(self, tick: int) -> None:
        piece = self.session.piece
        self._counter.setText(position_text(piece, tick) if piece else "")

    def _arrive(self, before: Piece | None, piece: Piece) -> None:
        """Between takes, and between a take and its content, the music and the loop go on from the same place."""
        same_bars = bool(before and _akin(before, piece) and before.song.bar_count == piece.song.bar_count)
        self._loop(self._looped if same_bars else None)
        flipped = bool(before and self.document.comparing and _akin(before, piece))
        if not (self._player.recorder.active or flipped or same_bars and self._player.playing):
            made = piece.lineage
            start = piece.ticks_of(made.bars)[0] if made and made.bars else piece.first_sung_tick if made else 0
            self._player.seek(piece.ticks_of(self._looped)[0] if self._looped else start)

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
        bars = self._looped = bars if bars and bars.stop <= self.piece.song.bar_count else None
        span = self.piece.ticks_of(bars) if bars else None
        self._player.set_loop(span)
        self._editor.ruler.show_loop(span)

    def _follow_looping(self, looping: bool) -> None:
        if not looping:
            self._loop(None)

    def _clear_the_roll(self, recording: bool) -> None:
        """An overdub is drawn over its song, and a new clip on blank bars."""
        preferences, song, blank = self._player.preferences, self._player.song, None
        if recording:
            self._dubbed = self._loaded
        if recording and not self._player.recorded_over:
            bars = blank_song(preferences.clip_bpm, preferences.clip_metre, (song or Song("", ())).ticks_per_quarter)
            length = _BLANK_BARS * preferences.clip_metre.bar_ticks(bars.ticks_per_quarter)
            bars = replace(bars, title="Recording…", parts=(Part(PLAYED_NAME, Notes()),), least_ticks=length)
            blank = replace(Piece.unread(0, bars), pending=frozenset())
        self.session.stand_in = blank
        self.document.stop_comparing()
        self.document.select(Selection())

    def _add_clip(self, clip: Clip) -> None:
        if self._dubbed and clip.is_overdub and sketches.awaits_tune(self._dubbed.song):
            song_id, edit = self._dubbed.id, partial(sketches.with_tune_played, played=clip.song.parts[-1])
            self.session.apply("Record", lambda project: project.changed(song_id, edit).showing(song_id))
        elif self._dubbed and clip.is_overdub:
            copy = overdubs.overdubbed(self._dubbed, self.document.new_id(), clip.song, clip.raw)
            self.session.apply("Record", lambda project: project.added(copy).showing(copy.id))
        else:
            self.document.add_songs("Record", [clip.song], clip.raw)

    def _change_tempo(self, bpm: float) -> None:
        self.session.edit("Change tempo", lambda piece: piece.with_song(at_tempo(piece.song, bpm)))

    def _rewrite_clip(self, clip: Clip) -> None:
        def rewritten(piece: Piece) -> Piece:
            if clip.is_overdub:
                return overdubs.with_overdub_rewritten(piece, clip.song)
            fresh = Piece.unread(piece.id, replace(clip.song, title=piece.title))
            fresh = replace(fresh, played=clip.raw, mix=piece.mix)
            return corrections.with_key(fresh, piece.sheet.harmony.key) if Detection.KEY in piece.corrected else fresh

        self.session.edit("Write the clip down again", rewritten, Selection())


def _akin(one: Piece, other: Piece) -> bool:
    """Two takes, or a take and its content."""
    return all(a.lineage or (b.lineage and b.lineage.content == a.id) for a, b in ((one, other), (other, one)))
