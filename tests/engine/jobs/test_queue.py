"""The queue with a real model process, and no Qt."""

from contextlib import closing
from queue import SimpleQueue

import pytest

from melograft.engine.editing.document import Document, Selection
from melograft.engine.errors import InvalidInput
from melograft.engine.files.midi_in import read_midi
from melograft.engine.jobs.model_process import ModelProcess
from melograft.engine.jobs.queue import JobQueue
from melograft.engine.music.project import Excerpt, KeptForm
from melograft.engine.music.typed import parse_form

CALLS = SimpleQueue()
FORM = KeptForm("Short", parse_form("A2 B2"))


def run_until(condition):
    while not condition():
        CALLS.get(timeout=120)()


@pytest.fixture(scope="module")
def models():
    with closing(ModelProcess(CALLS.put)) as process:
        yield process


@pytest.fixture
def document(examples):
    document = Document()
    document.add_songs("Open", [read_midi(examples[title]) for title in ("Ode to Joy", "Greensleeves")])
    return document


@pytest.fixture
def jobs(document, models):
    with closing(JobQueue(document, models, lambda _: None, pytest.fail)) as queue:
        yield queue


def test_takes_wait_for_their_content_to_be_read_and_go_before_other_songs(document, jobs):
    activities = {}
    jobs.listeners.append(lambda: activities.setdefault(jobs.activity))
    jobs.graft(FORM, Excerpt(2))
    assert list(activities) == [""]
    jobs.start()
    run_until(lambda: not any(song.pending for song in document.project.songs))
    assert list(activities)[1:4] == ["Reading Greensleeves…", "Writing takes…", "Reading Ode to Joy…"]
    assert document.piece is document.project.takes[0] and not jobs.generating


def test_the_selected_bars_become_the_content_when_takes_are_asked_for(document, jobs):
    with pytest.raises(InvalidInput, match="Select the bars"):
        jobs.regenerate()
    assert len(document.undo_steps) == 1 and not jobs.generating
    jobs.graft(FORM, Excerpt(1))
    document.select(Selection(bars=range(4, 8)))
    jobs.generate()
    jobs.start()
    run_until(lambda: not jobs.generating)
    assert document.project.content == Excerpt(1, range(4, 8))
    assert {take.lineage.recipe for take in document.project.takes} == {"Ode to Joy, bars 5–8 in the form of Short"}


def test_no_takes_come_from_a_song_that_was_removed_while_they_waited(document, jobs):
    jobs.graft(FORM, Excerpt(1))
    jobs.start()
    document.apply("Remove", lambda project: project.without(1))
    run_until(lambda: not document.piece.pending)
    assert not jobs.generating and not document.project.takes
