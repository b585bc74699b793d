"""Every job stops at whichever report it is cancelled, and leaves nothing behind."""

import threading
from itertools import count

import pytest

from benchmarks.jobs import JOBS, Inputs
from sparsegui.errors import Cancelled


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    return Inputs(tmp_path_factory.mktemp("jobs"), large=False)


@pytest.fixture(autouse=True)
def little_learning_on_two_threads(monkeypatch, small_vocabulary):
    monkeypatch.setenv("SPARSEGUI_THREADS", "2")
    monkeypatch.setattr("sparsegui.analysis.metallography.mapping.network.ROUNDS", (2, 2))


@pytest.mark.parametrize("name", JOBS)
def test_a_job_stops_at_its_first_a_middle_and_if_it_writes_its_last_report(inputs, name):
    shares, threads = [], set(threading.enumerate())
    whole, before = JOBS[name](inputs), set(inputs.folder.rglob("*"))
    whole(lambda share, message: shares.append(share))
    last = len(shares) - 1 if set(inputs.folder.rglob("*")) - before else 0
    assert shares and 0 <= min(shares) <= max(shares) <= 1 + 1e-9
    for stop in {0, len(shares) // 2, last}:
        job, calls = JOBS[name](inputs), count()

        def progress(share, message, stop=stop, calls=calls):
            if next(calls) >= stop:
                raise Cancelled

        with pytest.raises(Cancelled):
            job(progress)
        assert next(calls) <= stop + 3  # each other thread may report once more
        assert set(threading.enumerate()) <= threads
        assert not [*inputs.folder.rglob("*.part")]
