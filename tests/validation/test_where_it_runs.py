"""The same study gives the same figures here, on threads, in a pool and on a cluster."""

import socket
import sys
from contextlib import suppress

import numpy as np
import psutil
import pytest
from distributed import LocalCluster

from engine.base.errors import UserError
from engine.study.choices import Scheme
from engine.system.processes import usable_cores
from engine.validation import runners
from engine.validation.runners import Machines
from tests.support import UNDER_WINE, daily_sales, make_study, make_table, mixed_columns, run_study, study_of

pytestmark = pytest.mark.slow

TABLE = make_table(mixed_columns(300))
STUDY = make_study(
    "y",
    "ridge forest:n_estimators=10 boosting:max_iter=10",
    "auto loo:sigma=0.1",
    "x,z,small,many",
    scheme=Scheme("kfold", 12),
)
needs_two_cores = pytest.mark.skipif(usable_cores() < 2, reason="one core")
needs_dask = pytest.mark.skipif(
    UNDER_WINE, reason="Dask waits for the clock to stand still, as Windows' does between ticks. Wine's never does."
)


def assert_identical(one, other):
    for first, second in zip(one.shown, other.shown, strict=True):
        assert first.error is None
        np.testing.assert_array_equal(first.predictions, second.predictions)
        np.testing.assert_equal(first.sums, second.sums)


@pytest.fixture(scope="module")
def alone():
    return run_study(TABLE, STUDY, Machines(jobs=1))


@pytest.fixture
def eager_pool(monkeypatch):
    monkeypatch.setattr(runners, "_WORTH_A_COLD_POOL", 0)
    monkeypatch.setattr(runners, "_WORTH_A_WARM_POOL", 0)
    yield
    runners._stop_pool()


@pytest.fixture(params=[pytest.param("pool", marks=needs_two_cores), pytest.param("cluster", marks=needs_dask)])
def elsewhere(request, eager_pool):
    if request.param == "pool":
        yield Machines(jobs=2)
    else:
        with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
            yield Machines(scheduler=cluster.scheduler_address)


@needs_two_cores
def test_a_pool_that_loses_a_process_says_so_and_the_next_run_works(alone, eager_pool):
    killed = []

    def kill_one(progress):
        if progress.done and not killed:
            killed.append(True)
            psutil.Process(next(iter(runners._pool()._processes))).kill()

    with pytest.raises(UserError, match="stopped"):
        run_study(TABLE, STUDY, Machines(jobs=2), kill_one)
    assert_identical(run_study(TABLE, STUDY, Machines(jobs=2)), alone)
    assert len(runners._pool()._processes) == 2


@pytest.mark.parametrize(
    ("model", "scheme"), [("ridge", "kfold"), ("ridge", "loo"), ("forest:n_estimators=12 boosting", "holdout")]
)
def test_threads(model, scheme):
    table, study = (
        make_table(mixed_columns(30_000)),
        make_study("y", model, "", "x,z,small,many", scheme=Scheme(scheme)),
    )
    assert_identical(run_study(table, study, Machines(jobs=2)), run_study(table, study, Machines(jobs=1)))


def test_the_automatic_model(elsewhere):
    study = make_study("y", "blend", scheme=Scheme("kfold", 2))
    assert_identical(run_study(TABLE, study, elsewhere), run_study(TABLE, study, Machines(jobs=1)))


def test_a_forecast(elsewhere):
    table, study = make_table(daily_sales(120, shops=3)), study_of("forecast", "y", horizon=7, folds=3)
    there, here = (run_study(table, study, machines) for machines in (elsewhere, Machines(jobs=1)))
    assert_identical(there, here)
    assert there.outlook.high.tolist() == here.outlook.high.tolist()


def test_a_small_job_starts_no_pool(monkeypatch):
    monkeypatch.setattr(runners, "_on_processes", None)
    assert run_study(TABLE, make_study("y", "tree", scheme=Scheme("kfold", 3))).splits == 3


@needs_dask
def test_a_cluster_is_sent_the_table_once_and_survives_a_killed_worker(alone):
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        victim, sent = psutil.Process(cluster.workers[0].pid), set()

        def kill_one(progress):
            sent.update(key for key in list(cluster.scheduler.tasks) if str(key).startswith("loads"))
            if progress.done:
                with suppress(psutil.NoSuchProcess):
                    victim.kill()

        assert_identical(run_study(TABLE, STUDY, Machines(scheduler=cluster.scheduler_address), kill_one), alone)
        assert not victim.is_running()
        assert len(sent) == 1


@needs_dask
def test_an_unreachable_scheduler_gets_a_message(monkeypatch):
    monkeypatch.setattr("engine.validation.cluster._CONNECT_SECONDS", 1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # Held but not listening.
        with pytest.raises(UserError, match="cannot be reached"):
            run_study(TABLE, STUDY, Machines(scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}"))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match="cluster extra"):
        run_study(TABLE, STUDY, Machines(scheduler="unused"))
