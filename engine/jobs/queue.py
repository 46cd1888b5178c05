"""What the model process does next: the composer's questions, then takes, then pieces that wait to be read."""

import random
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from melograft.engine.editing import choices, reading
from melograft.engine.editing.document import Document, Selection
from melograft.engine.editing.keeping import can_keep
from melograft.engine.errors import EngineError
from melograft.engine.jobs import batches, work
from melograft.engine.jobs.batches import Batch
from melograft.engine.jobs.model_process import ModelProcess
from melograft.engine.jobs.serving import Reply
from melograft.engine.jobs.work import Job
from melograft.engine.music.forms import BUILT_IN_FORMS
from melograft.engine.music.project import Excerpt, KeptForm, Method, Piece, Project, Reference
from melograft.engine.music.sheet import Sheet
from melograft.engine.music.take import Take

Say = Callable[[str], object]
_FIRST_FORM = "Verse and chorus"
_MOST_TRIES = 2  # then a piece is left unread until the composer asks again


@dataclass
class _QueuedJob:
    activity: str  # in words, for the status bar
    job: Job
    on_result: Callable[[Any], None]
    reads: int | None = None  # a piece's id


@dataclass
class _WantedTakes:
    """They become a batch once their content and form have been read."""

    project: Project  # as it was when they were asked for
    selection: Selection | None  # what to regenerate, if not everything
    in_place: bool = False  # a graft of some bars, inside their song
    blend: tuple[int, float] | None = None  # the other piece, and how much of it
    queued: _QueuedJob | None = None
    arrived: int = 0
    had_duplicate: bool = False

    def batch(self, now: Project, batch_id: int) -> Batch:
        project, seed = replace(self.project, pieces=now.pieces), random.randrange(10**6)
        if self.blend:
            return batches.for_blend(project, *self.blend, batch_id, seed)
        if self.selection:
            return batches.for_selection(project, self.selection, batch_id, seed)
        return (batches.for_reshaping if self.in_place else batches.for_project)(project, batch_id, seed)


class JobQueue:
    """Results go into the document. Listeners are called after each change to the queue or to the document."""

    def __init__(self, document: Document, models: ModelProcess, tell: Say, warn: Say) -> None:
        self.listeners: list[Callable[[], None]] = []
        self._document, self._models, self._tell, self._warn = document, models, tell, warn
        self._questions: deque[_QueuedJob] = deque()
        self._running: _QueuedJob | None = None
        self._wanted: _WantedTakes | None = None
        self._started = self._warm = False
        self._failures: Counter[int] = Counter()  # readings, by piece
        document.listeners.append(self._advance)
        models.on_idle.append(self._advance)
        models.on_crash.append(self._after_crash)

    @property
    def activity(self) -> str:
        return self._running.activity if self._running else ""

    @property
    def idle(self) -> bool:
        return self._started and not self._models.busy

    @property
    def generating(self) -> bool:
        return self._wanted is not None

    @property
    def takes_to_come(self) -> int:
        return work.TAKES_AT_A_TIME - self._wanted.arrived if self._wanted else 0

    def start(self) -> None:
        """No job runs before this, so that loading torch need not slow the owner's own start."""
        self._started = True
        self._advance()

    def close(self) -> None:
        self._document.listeners.remove(self._advance)
        self._models.on_idle.remove(self._advance)
        self._models.on_crash.remove(self._after_crash)
        self._stop_running()
        self.clear()

    def ask(self, activity: str, job: Job, on_result: Callable[[Any], None]) -> None:
        self._questions.append(_QueuedJob(activity, job, on_result))
        self._advance()

    def generate(self) -> None:
        """A graft for which no form has been chosen gets a short one."""
        project = replace(self._document.project, content=self._document.content)
        if project.method is Method.GRAFT and not project.reference:
            project = choices.with_form(project, KeptForm(_FIRST_FORM, BUILT_IN_FORMS[_FIRST_FORM]))
        self._want("Generate takes", project)

    def graft(self, reference: Reference, content: Excerpt, in_place: bool = False) -> None:
        project = choices.with_form(choices.with_content(self._document.project, content), reference)
        self._want("Graft", project, select=Selection(bars=content.bars), in_place=in_place)

    def regenerate(self) -> None:
        project, selection = self._document.project, self._document.selection
        content = None if project.shown is None else Excerpt(project.shown, selection.bars)
        take = self._document.piece
        if take and (made := take.lineage) and can_keep(project, take) and selection.bars == made.bars == made.replaces:
            content = Excerpt(made.content, made.replaces)  # more takes for the same bars of the same song
        self._want("Regenerate selection", replace(project, content=content, method=Method.VARY), only=selection)

    def blend(self, content: int, other: int, amount: float) -> None:
        project = replace(self._document.project, content=Excerpt(content), method=Method.VARY)
        self._want("Blend", project, blend=(other, amount))

    def cancel(self) -> None:
        """The takes that are still to come."""
        if self._wanted and self._wanted.queued:
            self._stop_running()
        self._wanted = None
        self._announce()

    def clear(self) -> None:
        """For when the project closes: nothing that is under way belongs to the next one."""
        if self._running and self._running.job is not work.warm_up:
            self._stop_running()
        self._questions.clear()
        self._failures.clear()
        self._wanted = None
        self._announce()

    def try_again(self) -> None:
        self._failures.clear()
        self._advance()

    def _want(
        self,
        label: str,
        project: Project,
        *,
        select: Selection | None = None,
        only: Selection | None = None,
        in_place: bool = False,
        blend: tuple[int, float] | None = None,
    ) -> None:
        wanted = _WantedTakes(project, only, in_place, blend)
        wanted.batch(project, 0)  # refuses what cannot be made, before it costs an undo step
        self.cancel()
        self._failures.clear()
        self._wanted = wanted
        self._document.apply(label, lambda _: project, select, always=True)

    def _stop_running(self) -> None:
        if self._running:
            self._models.cancel()
            self._running = None

    def _advance(self) -> None:
        if self.idle and (queued := self._next()):
            self._running = queued
            self._models.run(queued.job, partial(self._on_reply, queued))
        self._announce()

    def _announce(self) -> None:
        for listener in self.listeners:
            listener()

    def _next(self) -> _QueuedJob | None:
        if self._questions:
            return self._questions.popleft()
        if self._wanted and (queued := self._towards(self._wanted)):
            return queued
        self._wanted, project = None, self._document.project
        if unread := [piece for piece in project.pieces if piece.pending and not self._given_up(piece)]:
            return self._reading(min(unread, key=lambda piece: piece.id != project.shown))
        if not self._warm:
            self._warm = True
            return _QueuedJob("Loading the models…", work.warm_up, lambda _: None)
        return None

    def _towards(self, wanted: _WantedTakes) -> _QueuedJob | None:
        """None if the takes can no longer be made."""
        project = self._document.project
        sources = [project.piece(piece.id) for piece in batches.sources(wanted.project)]
        if not all(piece and not self._given_up(piece) for piece in sources):
            return None
        if unread := next((piece for piece in sources if piece and piece.pending), None):
            return self._reading(unread)
        try:
            batch = wanted.batch(project, self._document.new_id())
        except EngineError as error:
            self._warn(str(error))
            return None
        wanted.queued = _QueuedJob("Writing takes…", batch.job, partial(self._add_take, wanted, batch))
        return wanted.queued

    def _given_up(self, piece: Piece) -> bool:
        return bool(piece.pending) and self._failures[piece.id] >= _MOST_TRIES

    def _reading(self, asked: Piece) -> _QueuedJob:
        def join(found: Sheet) -> None:
            edit = partial(reading.with_detected, asked=asked, found=found)
            self._document.amend(lambda project: project.changed(asked.id, edit), is_work=False)

        job = partial(work.detect, asked.sheet, reading.next_detections(asked))
        return _QueuedJob(f"Reading {asked.title}…", job, join, asked.id)

    def _add_take(self, wanted: _WantedTakes, batch: Batch, take: Take) -> None:
        document = self._document
        wanted.arrived += 1
        if piece := batches.piece_for(take, batch, document.project, document.new_id()):
            document.amend(lambda project: project.added(piece), is_work=True)
            if wanted.arrived == 1 and document.project.shown == wanted.project.shown:
                document.show(piece.id)
        else:
            wanted.had_duplicate = True
            self._announce()

    def _on_reply(self, queued: _QueuedJob, reply: Reply, value: Any) -> None:
        match reply:
            case Reply.RESULT:
                queued.on_result(value)
            case Reply.FAILED:
                if queued.reads is not None:
                    self._failures[queued.reads] = _MOST_TRIES
                self._warn(value)
            case Reply.DONE:
                wanted = self._finish()
                if wanted and wanted.had_duplicate and wanted.project.method is not Method.REHARMONISE:
                    self._tell("Some takes came out the same. Move towards Free for more that differ.")

    def _finish(self) -> _WantedTakes | None:
        """The takes that the job was making, if any."""
        self._running = None
        if (wanted := self._wanted) and wanted.queued:
            self._wanted = None
            return wanted
        return None

    def _after_crash(self) -> None:
        """The next job starts another process. A job that keeps killing it is not run for ever."""
        running = self._running
        if running and running.reads is not None:
            self._failures[running.reads] += 1
        self._warm = running is not None and running.job is work.warm_up
        self._finish()
        self._warn("The model process stopped, and is being started again. Your work is kept.")
