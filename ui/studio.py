"""What the models do next: the composer's requests first, then pieces that wait to be read."""

import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from melograft.engine.editing import jobs, reading, takes
from melograft.engine.editing.document import Edit, Selection
from melograft.engine.editing.jobs import Job, Reply
from melograft.engine.music.project import Excerpt, Method, Piece, Project, Reference
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Take
from melograft.ui.models import ModelProcess
from melograft.ui.session import Session


@dataclass
class _Task:
    activity: str
    job: Job
    on_result: Callable[[Any], None]
    reads: Piece | None = None


@dataclass
class _Wish:
    """Takes that have been asked for. They are ordered once their sources have been read."""

    project: Project
    rewrite: Selection | None
    made: int = 0
    alike: bool = False  # one of them was dropped for being the same as another
    task: _Task | None = None

    def order(self, project: Project, batch: int) -> takes.Order:
        asked, seed = replace(self.project, pieces=project.pieces), random.randrange(10**6)
        return takes.order_again(asked, self.rewrite, batch, seed) if self.rewrite else takes.order(asked, batch, seed)


class Studio(QObject):
    changed = Signal()

    def __init__(self, session: Session, models: ModelProcess) -> None:
        super().__init__(session)
        self._session, self._document, self._models = session, session.document, models
        self._questions: deque[_Task] = deque()
        self._running: _Task | None = None
        self._wish: _Wish | None = None
        self._warm = False
        self._strikes: dict[int, int] = {}  # by piece: two, and it is left unread until the composer asks again
        session.changed.connect(self._advance)
        models.idle.connect(self._advance)
        models.died.connect(self._mourn)

    @property
    def activity(self) -> str:
        return self._running.activity if self._running else ""

    @property
    def generating(self) -> bool:
        return self._wish is not None

    @property
    def takes_to_come(self) -> int:
        return jobs.TAKES_AT_A_TIME - self._wish.made if self._wish else 0

    def ask(self, activity: str, job: Job, on_result: Callable[[Any], None]) -> None:
        self._questions.append(_Task(activity, job, on_result))
        self._advance()

    def generate(self) -> None:
        self._wish_for("Generate takes", lambda project: project)

    def graft(self, reference: Reference, content: Excerpt) -> None:
        def set_up(project: Project) -> Project:
            return replace(project, shown=content.piece, content=content, reference=reference, method=Method.GRAFT)

        self._wish_for("Graft", set_up)

    def regenerate(self) -> None:
        def set_up(project: Project) -> Project:
            content = None if project.shown is None else Excerpt(project.shown, self._document.selection.bars)
            return replace(project, content=content, method=Method.VARY)

        self._wish_for("Regenerate selection", set_up, self._document.selection)

    def cancel(self) -> None:
        if self._wish and self._running and self._wish.task is self._running:
            self._models.cancel()
            self._running = None
        self._wish = None
        self.changed.emit()

    def drop_everything(self) -> None:
        """For when the project closes: nothing that is under way belongs to the next one."""
        if self._running and self._running.job is not jobs.warm_up:
            self._models.cancel()
            self._running = None
        self._questions.clear()
        self._strikes.clear()
        self._wish = None
        self.changed.emit()

    def close(self) -> None:
        self._session.changed.disconnect(self._advance)
        self._models.idle.disconnect(self._advance)
        self._models.died.disconnect(self._mourn)
        self._models.cancel()
        self.drop_everything()

    def try_again(self) -> None:
        self._strikes.clear()
        self._advance()

    def _wish_for(self, label: str, set_up: Edit, rewrite: Selection | None = None) -> None:
        with self._session.reporting():
            wish = _Wish(set_up(self._document.project), rewrite)
            wish.order(wish.project, 0)  # refuses what cannot be ordered, before it costs an undo step
            self._session.succeeded.emit()
            self.cancel()
            self._strikes.clear()
            self._wish = wish
            self._document.apply(label, set_up, always=True)

    def _advance(self) -> None:
        if not self._models.busy and (task := self._next_task()):
            self._running = task
            self._models.run(task.job, partial(self._hear, task))
        self.changed.emit()

    def _next_task(self) -> _Task | None:
        if self._questions:
            return self._questions.popleft()
        project = self._document.project
        if wish := self._wish:
            sources = [project.piece(piece.id) for piece in takes.needed(wish.project)]
            if all(piece and not self._given_up(piece) for piece in sources):
                if unread := next((piece for piece in sources if piece and piece.pending), None):
                    return self._reading(unread)
                with self._session.reporting():
                    order = wish.order(project, self._document.new_id())
                    wish.task = _Task("Writing takes…", order.job, partial(self._add_take, wish, order))
                    return wish.task
            self._wish = None
        waiting = [piece for piece in project.pieces if piece.pending and not self._given_up(piece)]
        if waiting:
            return self._reading(min(waiting, key=lambda piece: piece.id != project.shown))
        if not self._warm:
            self._warm = True
            return _Task("Loading the models…", jobs.warm_up, lambda _: None)
        return None

    def _given_up(self, piece: Piece) -> bool:
        return bool(piece.pending) and self._strikes.get(piece.id, 0) >= 2

    def _reading(self, asked: Piece) -> _Task:
        def join(found: Sheet) -> None:
            edit = partial(reading.with_detected, asked=asked, found=found)
            self._document.amend(lambda project: project.changed(asked.id, edit), is_work=False)

        job = partial(jobs.detect, asked.sheet, reading.next_aspects(asked))
        return _Task(f"Reading {asked.title}…", job, join, asked)

    def _add_take(self, wish: _Wish, order: takes.Order, take: Take) -> None:
        document = self._document
        wish.made += 1
        if piece := takes.piece_for(take, order, document.project, document.new_id()):
            document.amend(lambda project: project.added(piece), is_work=True)
            if wish.made == 1 and document.project.shown == wish.project.shown:
                document.show(piece.id)
        else:
            wish.alike = True
        self.changed.emit()

    def _hear(self, task: _Task, reply: Reply, value: Any) -> None:
        if reply is Reply.RESULT:
            task.on_result(value)
        elif reply is Reply.FAILED:
            if task.reads:
                self._strikes[task.reads.id] = 2
            self._session.warned.emit(value)
        else:
            if (
                self._wish
                and self._wish.task is task
                and self._wish.alike
                and self._wish.project.method is not Method.REHARMONISE
            ):
                self._session.told.emit("Some takes came out the same. Move towards Free for more that differ.")
            self._finish()

    def _finish(self) -> None:
        if self._wish and self._running and self._wish.task is self._running:
            self._wish = None
        self._running = None

    def _mourn(self) -> None:
        task = self._running
        if task and task.reads:
            self._strikes[task.reads.id] = self._strikes.get(task.reads.id, 0) + 1
        self._warm = task is not None and task.job is jobs.warm_up
        self._finish()
        self._session.warned.emit("The model process stopped, and is being started again. Your work is kept.")
