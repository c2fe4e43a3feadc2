"""Any function can run in the workers, within their limits."""

import os
import time
from contextlib import closing
from functools import partial

import pytest
from flint import fmpz, fmpz_mat

from verifier.core.clock import Clock
from verifier.core.errors import Code, Diagnostic, Fault, InputError
from verifier.protocol.envelopes import Stopped
from verifier.protocol.options import Options
from verifier.run.jobs import run_jobs
from verifier.run.workers import Pool


def scaled(number, task):
    return number * task.shared


def stuck(task):
    task.publish("half")
    fmpz.fac_ui(10**8).isqrt().is_prime()


def greedy(_task):
    hoard = []
    while True:
        hoard.append(b"x" * 10**7)


def aborted_by_flint(_task):
    fmpz_mat(10**6, 10**6)


def refusing(_task):
    raise InputError(Code.TABLE, "no agents", "add one")


def crashing(_task):
    os.abort()


def sleeping(_task):
    time.sleep(600)


@pytest.fixture
def pool():
    with closing(Pool()) as pool:
        yield pool


def test_outcomes_keep_their_order_and_each_run_has_its_own_shared_value(pool):
    works = [partial(scaled, k) for k in range(5)]
    assert list(run_jobs(pool, works, Options(jobs=2), shared=2)) == [0, 2, 4, 6, 8]
    assert list(run_jobs(pool, works, Options(jobs=2), shared=3)) == [0, 3, 6, 9, 12]


def test_a_stuck_job_leaves_what_it_published_and_the_next_one_runs(pool):
    told = []
    works = [stuck, partial(scaled, 2)]
    outcomes = run_jobs(pool, works, Options(timeout=1), shared=3, heard=lambda *said: told.append(said))
    assert list(outcomes) == [Stopped("the time limit of 1 s was reached", "half"), 6]
    assert told == [(0, "half")]


def test_one_clock_bounds_all_jobs(pool):
    outcomes = run_jobs(pool, [sleeping] * 1000, Options(timeout=500), clock=Clock(0.2))
    assert [type(each) for each in outcomes] == [Stopped] * 1000


def test_running_out_of_memory_is_no_fault_but_another_abort_is(pool):
    capped, aborted, crashed = run_jobs(pool, [greedy, aborted_by_flint, crashing], Options(memory=200))
    assert (capped, aborted) == (Stopped("the memory limit of 200 MB was reached"), Stopped("memory ran out"))
    assert isinstance(crashed, Fault)


def test_bad_input_comes_back_as_a_diagnostic(pool):
    assert list(run_jobs(pool, [refusing], Options(), file="a.csv")) == [
        Diagnostic("E501", "no agents", "add one", "a.csv")
    ]
