import threading

import pytest
from PySide6.QtCore import QObject

from sparsegui import InputError
from sparsegui.gui.jobs import JobRunner


@pytest.fixture
def runner(qapp):
    owner = QObject()
    runner = JobRunner(owner)
    yield runner
    runner.cancel()
    runner.shut_down()


def test_a_job_runs_off_the_gui_thread_and_delivers_on_it(runner, qtbot):
    threads = []
    runner.run(
        lambda _: threading.get_ident(), lambda at: threads.extend([at, threading.get_ident()])
    )
    qtbot.waitUntil(lambda: not runner.busy)
    assert threads[0] != threads[1] == threading.get_ident()


def test_a_new_run_stops_the_old_one(runner, qtbot):
    results = []

    def endless(progress):
        while True:
            progress(0.5, "Working")

    with qtbot.waitSignal(runner.progressed):
        runner.run(endless, results.append)
    runner.run(lambda _: "new", results.append)
    qtbot.waitUntil(lambda: not runner.busy)
    assert results == ["new"]


def test_a_result_that_was_already_on_its_way_never_arrives(runner, qtbot):
    results, finished = [], threading.Event()
    runner.run(lambda _: finished.set(), results.append)
    finished.wait()
    runner.cancel()
    runner.shut_down()
    qtbot.wait(20)
    assert results == []


def test_a_save_finishes_at_closing_and_wakes_nothing(runner, qtbot):
    done, results = [], []
    runner.run(lambda _: done.append("saved"), results.append)
    runner.shut_down()
    runner.run(lambda _: done.append("late"), results.append)
    qtbot.wait(20)
    assert (done, results, runner.busy) == (["saved"], [], False)


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (InputError("a.png: no."), "a.png: no."),
        (MemoryError(), "memory"),
        (KeyError(3), "KeyError"),
    ],
)
def test_an_error_becomes_a_sentence(runner, qtbot, error, words):
    def job(_):
        raise error

    with qtbot.waitSignal(runner.failed) as failure:
        runner.run(job, pytest.fail)
    assert words in failure.args[0]
    assert not runner.busy
