import importlib
import multiprocessing
import sys
from functools import partial

import pytest

from melograft.engine.jobs.serving import Reply, serve


def endless():
    yield "started"
    while True:
        sum(range(1000))


def importing(folder):
    sys.path.append(str(folder))
    yield importlib.import_module("slow").WHOLE
    yield from endless()


@pytest.fixture
def pipe():
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=serve, args=(theirs,), daemon=True)
    process.start()
    yield ours
    ours.close()
    process.join(60)
    assert process.exitcode == 0


def reply(pipe):
    assert pipe.poll(60)
    return pipe.recv()


def test_a_job_is_stopped_in_the_middle_of_a_result_and_a_late_cancel_spares_the_next(pipe):
    for _ in range(2):
        pipe.send(endless)
        assert reply(pipe) == (Reply.RESULT, "started") and not pipe.poll(0.1)
        pipe.send(None)
        assert reply(pipe) == (Reply.DONE, None)
        pipe.send(None)
    pipe.send(endless)  # it must not outlive the window either


def test_a_cancel_never_leaves_a_module_half_imported(pipe, tmp_path):
    (tmp_path / "slow.py").write_text(
        "import pathlib, time\n"
        "pathlib.Path(__file__).with_name('begun').touch(exist_ok=False)\n"
        "for _ in range(30): time.sleep(0.01)\n"
        "WHOLE = True"
    )
    pipe.send(partial(importing, tmp_path))
    while not (tmp_path / "begun").exists():
        assert not pipe.poll(0.005)
    pipe.send(None)
    while reply(pipe)[0] is not Reply.DONE:
        pass
    pipe.send(partial(importing, tmp_path))
    assert reply(pipe) == (Reply.RESULT, True)
