import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import tacit

FORK = multiprocessing.get_context("fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def sweep(on_run=lambda: None, seeds=1):
    def mine(world, seed):
        on_run()
        return [0] * 25

    study = {"study": "reward", "maps": "5x5-ring", "methods": [mine], "attacks": []}
    return tacit.sweep({**study, "seeds": seeds}, "out", threads=1)


def test_a_worker_that_outlives_its_sweep_does_not_keep_the_folder():
    worker = FORK.Process(target=signal.pause, daemon=True)
    sweep(worker.start)
    try:
        assert len(sweep(seeds=2)) == 2
    finally:
        worker.kill()


def test_nor_does_the_worker_of_a_sweep_that_was_killed():
    heard, told = FORK.Pipe()

    def fork_and_die():
        if os.fork() == 0:
            told.send(os.getpid())
            signal.pause()
        os.kill(os.getpid(), signal.SIGKILL)

    killed = FORK.Process(target=sweep, args=[fork_and_die])
    killed.start()
    assert heard.poll(60)
    worker = heard.recv()
    try:
        killed.join()
        assert len(sweep()) == 1
    finally:
        os.kill(worker, signal.SIGKILL)


def test_a_sweep_keeps_out_another_thread_and_its_own_child():
    begun, may_end = threading.Event(), threading.Event()

    def is_kept_out():
        with pytest.raises(ValueError, match="another sweep is writing"):
            sweep()

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(sweep, lambda: (begun.set(), may_end.wait(60)))
        assert begun.wait(60)
        try:
            child = FORK.Process(target=is_kept_out)
            child.start()
            child.join()
            assert child.exitcode == 0
            is_kept_out()
        finally:
            may_end.set()
        assert len(first.result()) == 1
