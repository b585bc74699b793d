import threading

import pytest

from sparsegui.parallel import kept_threads, meanwhile, parallel_map


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setenv("SPARSEGUI_THREADS", "4")


@pytest.mark.parametrize("count", [0, 1, 2, 4, 5, 30])
@pytest.mark.parametrize("kind", [list, iter])
def test_results_come_in_order_and_no_thread_is_left(count, kind):
    before = threading.active_count()
    with kept_threads(), kept_threads(), meanwhile(lambda: None):
        assert list(parallel_map(str, kind(range(count)))) == [*map(str, range(count))]
    assert threading.active_count() == before


def test_a_few_pieces_run_at_once_and_share_the_cores_with_the_maps_inside_them():
    everyone = threading.Barrier(4, timeout=20)

    def meet(_):
        everyone.wait()
        return threading.get_ident()

    def piece(_):
        return set(parallel_map(meet, range(4)))

    with kept_threads():
        first, second = parallel_map(piece, range(2), at_once=2)
        assert len(first) == len(second) == 2 and not first & second
        assert len(piece(0)) == 4  # the caller has all its cores back


@pytest.mark.parametrize("failing", [0, 1])
def test_a_failure_is_raised_only_once_no_piece_is_running(failing):
    both, ended = threading.Barrier(2, timeout=20), []

    def piece(number):
        both.wait()
        if number == failing:
            raise LookupError
        threading.Event().wait(0.05)
        ended.append(number)

    with kept_threads():
        with pytest.raises(LookupError):
            list(parallel_map(piece, range(2)))
        assert ended == [1 - failing]
