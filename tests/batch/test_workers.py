"""Workers run stand-ins for jobs, which each test's ``do_job`` interprets."""

import os
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest

import napari_vesselcrf as vc
from napari_vesselcrf.batch import workers
from napari_vesselcrf.batch.job import Outcome
from napari_vesselcrf.core import threads


def messages(done):
    return [outcome.row["message"] for _, outcome in done]


def act(job):
    if job == "raise":
        raise LookupError("no such\nthing")
    if job == "exit":
        os._exit(3)
    if job in ("SIGKILL", "SIGTERM"):
        signal.raise_signal(getattr(signal, job))
    return Outcome.failure(f"{threads.thread_count()} thread")


@pytest.fixture(autouse=True)
def stand_ins(monkeypatch):
    monkeypatch.setattr(workers, "do_job", act)
    monkeypatch.setattr(threads, "_limit", 8)
    # The workers below share this process, whose libraries must keep their threads.
    monkeypatch.setattr("cv2.setNumThreads", lambda _: None)
    monkeypatch.setattr("threadpoolctl.threadpool_limits", lambda _: None)
    workers._keep_to_one_thread.cache_clear()


@pytest.fixture
def forked(monkeypatch):
    """Forked workers start at once, and inherit the stand-ins."""
    if sys.platform != "linux":
        pytest.skip("forking is safe only on Linux")

    def start_with(initializer):
        def pool(count, *_):
            return ProcessPoolExecutor(count, get_context("fork"), initializer)

        monkeypatch.setattr(workers, "ProcessPoolExecutor", pool)

    return start_with


def test_each_failure_gives_its_true_cause(forked):
    forked(None)
    done = workers.on_this_machine(iter(["raise", "exit", "SIGKILL", "SIGTERM", "fine"]), 1)
    said = {job: outcome.row["message"] for job, outcome in done}
    assert [job for job in said if "memory" in said[job]] == ["SIGKILL"]
    assert "LookupError: no such thing" in said["raise"]
    assert "exit status 3" in said["exit"]
    assert "Terminated" in said["SIGTERM"]
    assert said["fine"] == "1 thread"


def test_workers_that_cannot_start_stop_the_run(forked):
    forked(lambda: os._exit(1))
    with pytest.raises(vc.VesselError, match="No worker process can start"):
        list(workers.on_this_machine(iter(["fine"]), 1))


def test_windows_gets_no_more_workers_than_it_allows(monkeypatch):
    asked = []
    monkeypatch.setattr(
        workers,
        "ProcessPoolExecutor",
        lambda count, *_: asked.append(count) or ThreadPoolExecutor(1),
    )
    monkeypatch.setattr(workers, "sys", type("Windows", (), {"platform": "win32"}))
    list(workers.on_this_machine(iter(["fine"]), 128))
    assert asked == [61]


@pytest.fixture
def cluster(monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(workers, "PATIENCE", 0.2)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", **options
    ) as local:
        yield local


def test_dask_workers_keep_to_one_thread_and_give_true_causes(cluster):
    done = workers.on_cluster(iter(["fine", "raise"]), cluster.scheduler_address)
    fine, raised = sorted(messages(done))
    assert fine == "1 thread"
    assert "LookupError" in raised


def test_a_cluster_that_loses_its_workers_is_not_waited_for(cluster):
    def jobs():
        cluster.sync(cluster.workers[0].close)
        yield "fine"

    with pytest.raises(vc.VesselError, match="no workers"):
        list(workers.on_cluster(jobs(), cluster.scheduler_address))


@pytest.mark.parametrize("theirs", ["0.1.0", None])
def test_a_dask_worker_without_this_package_is_named(cluster, monkeypatch, theirs):
    def version(_, ours=threading.get_ident()):  # noqa: B008
        if threading.get_ident() != ours and theirs is None:
            raise ModuleNotFoundError("No module named 'napari_vesselcrf'")
        return "9" if threading.get_ident() == ours else theirs

    monkeypatch.setattr(workers, "version", version)
    with pytest.raises(vc.VesselError, match=f"worker at .*{theirs or 'No module named'}"):
        list(workers.on_cluster(iter(["fine"]), cluster.scheduler_address))
