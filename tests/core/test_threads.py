import threading

import cv2
import pytest

from napari_vesselcrf.core import threads


def test_the_limit_holds_where_opencv_ignores_it(monkeypatch):
    monkeypatch.setattr(threads, "_limit", None)
    monkeypatch.setattr(cv2, "setNumThreads", lambda _: None)
    monkeypatch.setattr(cv2, "getNumThreads", lambda: 8)
    assert threads.thread_count() == 8
    threads.limit_threads(1)
    assert threads.bands(10) == [(0, 10)]
    assert set(threads.in_threads(lambda _: threading.get_ident(), range(9))) == {
        threading.get_ident()
    }


@pytest.mark.parametrize("count", [1, 2])
def test_two_jobs_together_give_their_results_or_the_first_ones_error(monkeypatch, count):
    monkeypatch.setattr(threads, "_limit", count)
    names = threads.together(threading.get_ident, threading.get_ident)
    assert (len(set(names)), names[1]) == (count, threading.get_ident())
    with pytest.raises(KeyError):
        threads.together(lambda: {}[0], lambda: 1 / 0)


def test_the_caller_shares_the_work_and_the_results_keep_their_order(monkeypatch):
    monkeypatch.setattr(threads, "_limit", 2)
    meeting = threading.Barrier(2, timeout=10)

    def work(number):
        meeting.wait()
        return threads.in_threads(abs, [-number, -9]), threading.get_ident()

    results, names = zip(*threads.in_threads(work, range(4)), strict=True)
    assert results == ([0, 9], [1, 9], [2, 9], [3, 9])
    assert names.count(threading.get_ident()) == 2
