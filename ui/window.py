"""The main window: it lays out the panels and the roll, and gives the commands their menus."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QMainWindow,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from melograft.engine.editing.document import Selection
from melograft.engine.jobs.model_process import ModelProcess
from melograft.engine.jobs.queue import JobQueue
from melograft.ui.brief_panel import BriefPanel
from melograft.ui.commands.correcting import CorrectionCommands
from melograft.ui.commands.editing import EditCommands
from melograft.ui.commands.filing import FileCommands
from melograft.ui.commands.generating import GenerateCommands
from melograft.ui.commands.group import Needs
from melograft.ui.commands.listening import PlayCommands
from melograft.ui.commands.sections import SectionCommands
from melograft.ui.commands.viewing import ViewCommands, chosen_theme
from melograft.ui.dragging import dragged_files
from melograft.ui.form_actions import FormActions
from melograft.ui.icons import icon
from melograft.ui.lead_sheet.commands import LeadSheetCommands
from melograft.ui.live.daw import DawHandle
from melograft.ui.live.player import Player
from melograft.ui.live.transport import TransportBar
from melograft.ui.panels.forms import FormList
from melograft.ui.panels.header import Header
from melograft.ui.panels.parts import PartList, PartSound
from melograft.ui.panels.songs import SongList
from melograft.ui.panels.status import Status
from melograft.ui.panels.takes import TakeList
from melograft.ui.panels.welcome import Welcome
from melograft.ui.piano_roll.editor import Editor
from melograft.ui.piano_roll.lane import Lane
from melograft.ui.prompts import pop_up
from melograft.ui.session import Session
from melograft.ui.theme import apply_theme, set_base_style
from melograft.ui.user import Settings
from melograft.ui.widgets import column, heading, tool_button

_SIDE_WIDTH = 244


class Window(QMainWindow):
    def __init__(self, models: ModelProcess) -> None:
        set_base_style()
        super().__init__()
        session = self.session = Session(self)
        self.document, self.player, messages = session.document, Player(self), session.messages
        self.jobs = JobQueue(self.document, models, messages.told.emit, messages.warned.emit)
        QTimer.singleShot(0, self, self.jobs.start)  # once the window is up, which it would otherwise slow
        self._settings = Settings(self)
        forms = self._form_actions = FormActions(session)
        self.editor = Editor(session, forms)
        self.songs, self.forms = SongList(session, forms), FormList(session, forms)
        self.parts, self.takes = PartList(session, self.jobs), TakeList(session, forms, self.jobs)
        self.transport = TransportBar(self.player, self)
        self._make_commands()
        self._lay_out()
        self._fill_bars()
        apply_theme(
            chosen_theme(self._settings)
        )  # last, since a styled widget is styled afresh each time it gets a parent
        self.jobs.listeners.append(self._refresh)
        self.setWindowIcon(icon("melograft"))
        self.setAcceptDrops(True)
        self.resize(QSize(1440, 860).boundedTo(self.screen().availableSize()))
        if isinstance(geometry := self._settings.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)

    def start(self, paths: list[Path]) -> None:
        self.files.start(paths)
        self.session.focus_released.emit()

    def _make_commands(self) -> None:
        session, jobs, editor = self.session, self.jobs, self.editor
        self.files = FileCommands(self, session, jobs, self._settings)
        arrange = self.arranging = SectionCommands(self, session, editor.view, editor.sections)
        edit = self.editing = EditCommands(self, session, editor.view, arrange)
        correct = self.correcting = CorrectionCommands(self, session, jobs, editor.view, self.parts)
        make = self.generating = GenerateCommands(self, session, jobs, self._form_actions, self.takes)
        play = self.listening = PlayCommands(self, session, editor, self.player, self.transport)
        look = self.viewing = ViewCommands(self, session, jobs, editor, self._settings)
        paper = self.lead_sheet = LeadSheetCommands(self, session, self._settings, self.files.opened)
        paper.view.seek_wanted.connect(editor.view.seek_wanted)
        self.player.moved.connect(paper.view.move_playhead)
        self.files.menu.insertActions(self.files.exports[-1], paper.exports)
        look.menu.insertAction(look.numerals, paper.show)
        words = edit.command("Words…", editor.words.ask_for_words, "W", needs=Needs.READ_PIECE)
        correct.menu.addAction(words)
        edit.menu.addAction(edit.command("Deselect", self._back_out, "Esc", needs=Needs.NOTHING))
        for menu in (
            self.files.menu,
            edit.menu,
            arrange.menu,
            correct.menu,
            make.menu,
            play.menu,
            self.transport.devices_menu,
            look.menu,
            look.help,
        ):
            self.menuBar().addMenu(menu)

        on_bars = [play.loop_selection, make.locks["bars"], make.regenerate]
        on_form = [make.use_as_form, make.keep, edit.pass_on, None, *on_bars]
        melody, echoes = correct.melody.menuAction(), correct.echoes.menuAction()
        menus: dict[Lane, list[QAction | None]] = {
            editor.ruler: [
                arrange.split,
                *arrange.on_bars,
                correct.bar_one,
                None,
                melody,
                correct.key,
                correct.play_chords,
                correct.chords,
                correct.phrase,
                echoes,
                None,
                *on_form,
            ],
            editor.phrases: [
                *(arrange.name, correct.role.menuAction(), None, *edit.on_notes[:-1], edit.clear, None),
                *(
                    arrange.split,
                    arrange.join,
                    arrange.link,
                    arrange.key,
                    words,
                    None,
                    melody,
                    None,
                    make.use_as_form,
                    make.keep,
                    None,
                    *on_bars,
                ),
            ],
            editor.echoes: [*correct.echoes.actions()],
            editor.origins: [*on_bars],
            editor.locks: [*make.locks.values()],
            editor.keys: [correct.key],
            editor.words: [words],
            editor.chords: [correct.play_chords, correct.chords, correct.key],
            editor.roll: [
                *edit.on_notes,
                edit.pass_on,
                None,
                *on_bars,
                None,
                correct.sung,
                correct.pickup,
                correct.bar_one,
            ],
        }
        for lane, actions in menus.items():
            lane.menu_wanted.connect(lambda place, actions=actions: pop_up(self, place, actions))

    def _lay_out(self) -> None:
        make, look = self.generating, self.viewing
        self.part_sound = PartSound(self.session)
        library = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        library.setMinimumWidth(200)
        library.addWidget(
            column(heading("Songs", *map(tool_button, (self.files.new_song, self.files.open))), self.songs)
        )
        library.addWidget(column(heading("Forms", tool_button(make.type_form)), self.forms))
        library.addWidget(column(heading("Parts", tool_button(self.correcting.add_part)), self.parts, self.part_sound))
        library.setSizes([272, 150, 210])

        self.header = Header(
            self.session, self.editor.view, [self.lead_sheet.show, look.attention, look.fit, *look.tools]
        )
        beside = QSplitter(childrenCollapsible=False, handleWidth=3)
        beside.addWidget(self.editor)
        beside.addWidget(self.lead_sheet.view)
        beside.setSizes([500, 500])
        self._stage = QStackedWidget()
        self._stage.addWidget(Welcome(self.files.new_song, self.files.open, self.files.examples))
        self._stage.addWidget(column(self.header, beside))
        keep = tool_button(make.keep_take, with_text=True)
        make.keep_take.enabledChanged.connect(keep.setVisible)
        buttons = [
            keep,
            tool_button(make.starred_only),
            tool_button(make.flip, with_text=True),
            *map(tool_button, (make.previous, make.next)),
        ]
        takes = column(heading("Takes", *buttons), self.takes)
        takes.setObjectName("takes")
        takes.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

        self.brief = BriefPanel(self.session, self.jobs, self._form_actions, make)
        controls = QScrollArea(widgetResizable=True)
        controls.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        controls.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        controls.setWidget(self.brief)
        side = column(controls, self.brief.buttons)  # Generate stays in sight on a small screen
        side.setFixedWidth(_SIDE_WIDTH)
        across = QSplitter(childrenCollapsible=False, handleWidth=1)
        for widget in (library, column(self._stage, takes), side):
            across.addWidget(widget)
        across.setStretchFactor(1, 1)
        across.setSizes([_SIDE_WIDTH, 790, _SIDE_WIDTH])
        self.setCentralWidget(across)
        editor = self.editor
        look.offer_folding(
            {"Songs, Forms and Parts": library, "Settings for Takes": side, "Takes": takes},
            {"Echoes": editor.echoes, "Where Bars Came From": editor.origins, "Velocities": editor.velocities},
        )

    def _fill_bars(self) -> None:
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.daw_handle = DawHandle(self.files.mixed_selection, self)
        self.daw_handle.setObjectName("handle")
        self.daw_handle.problem.connect(self.session.messages.warned)
        self.transport.addWidget(gap)
        self.transport.addActions([self.editing.undo, self.editing.redo])
        self.transport.addSeparator()
        self.transport.addWidget(self.daw_handle)
        self.addToolBar(self.transport)
        self.status = Status(self.session.messages, self.jobs)
        self.setStatusBar(self.status)

    def _refresh(self) -> None:
        self.setWindowTitle(f"{self.files.storage.name}[*] – Melograft")
        self.setWindowModified(self.document.modified)
        if self._stage.currentIndex() != (page := int(self.session.piece is not None)):
            self._stage.setCurrentIndex(page)
            (self.editor.roll if page else self._stage).setFocus()
        for widget in (self._stage, self.parts, self.part_sound):  # blank bars are not there to be edited
            widget.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, self.session.stand_in is not None)

    def _back_out(self) -> None:
        """Esc undoes the most passing thing first: a drag, a generation, the selection, then messages and ghosts."""
        if self.editor.cancel_gestures():
            return
        if self.jobs.generating:
            self.jobs.cancel()
        elif self.document.selection != Selection():
            self.document.select(Selection())
        else:
            self.status.dismiss()
            self.document.stop_comparing()
        self.session.focus_released.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dragged_files(event)))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # a file manager would delete what was "moved"
        event.accept()
        self.files.open_paths(dragged_files(event))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.files.look_for_changes()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.player.recorder.active:  # the recording becomes a song first, so that it can be saved
            self.player.stop()
            event.ignore()
            return
        if not self.files.may_close():
            event.ignore()
            return
        self._settings.setValue("geometry", self.saveGeometry())
        self.jobs.close()
        self.files.storage.autosave.close()
        self.player.close()
