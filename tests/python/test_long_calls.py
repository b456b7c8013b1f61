"""Progress, Ctrl-C and the GIL. Each call here would take minutes if it were not stopped."""

import os
import select
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import tacit

ENDLESS = {"dqn.updates": 10**8}

PRELUDE = """
import os, signal, threading, time
import numpy as np
import tacit

lake = tacit.World.from_map("5x5-ring")
random = np.random.default_rng(0)

def tangle(states):
    P = np.zeros((states, 4, states))
    for _ in range(3):
        np.put_along_axis(P, random.integers(states, size=(states, 4, 1)), 1, axis=2)
    P /= P.sum(axis=2, keepdims=True)
    return tacit.World.from_arrays(P, random.normal(size=(states, 4)))

def sleeper(world, seed):
    time.sleep(600)
"""


@pytest.mark.parametrize(
    ("setup", "call"),
    [
        ("", "tacit.train(lake, 'dqn', settings={'dqn.updates': 10**8})"),
        ("", "tacit.train('acrobot', 'ppo', settings={'ppo.steps': 10**9})"),
        ("", "tacit.sweep('reward', 'out')"),
        (
            "world = tangle(2500)",
            "tacit.attack(world, random.integers(4, size=2500), attack='lp', force=True)",
        ),
        ("", "tacit.audit(sleeper, lake)"),
        ("", "tacit.audit(sleeper, lake, processes=2)"),
    ],
)
def test_ctrl_c_stops_a_call_and_the_next_one_works(setup, call):
    script = f"""{PRELUDE}
{setup}
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(1.5, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    {call}
except KeyboardInterrupt:
    print(tacit.train(lake, "vi").optimal_actions)
"""
    ended = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=60
    )
    assert (ended.returncode, ended.stdout) == (0, "1.0\n"), ended.stderr


@pytest.mark.parametrize("method", ["'actor-critic'", "'actor-critic-dp', epsilon=1"])
def test_ctrl_c_is_answered_within_an_update_of_wide_nets(method):
    script = f"""{PRELUDE}
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(1.5, os.kill, (os.getpid(), signal.SIGINT)).start()
began = time.monotonic()
try:
    tacit.train("acrobot", {method}, backend="cpu", settings={{"actor_critic.hidden": [1024] * 3}})
except KeyboardInterrupt:
    print(time.monotonic() - began - 1.5)
"""
    ended = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=60
    )
    # One update takes over ten seconds, and the limit leaves room for a busy machine.
    assert float(ended.stdout) < 2, ended.stderr


def test_other_threads_run_during_a_call_and_a_callback_can_end_it(lake):
    begun, answered = threading.Event(), threading.Event()

    def on_progress(now):
        assert threading.current_thread() is threading.main_thread() and 0 < now.share <= 1
        begun.set()
        if answered.is_set():
            raise TimeoutError

    with ThreadPoolExecutor(1) as other:
        other.submit(lambda: begun.wait() and tacit.train(lake, "dqn") and answered.set())
        with pytest.raises(TimeoutError):
            tacit.train(lake, "dqn", settings=ENDLESS, progress=on_progress)


def test_a_call_without_callbacks_releases_the_gil(lake):
    def interrupt(number, frame):
        raise InterruptedError

    before = signal.signal(signal.SIGUSR1, interrupt)
    threading.Timer(0.2, signal.raise_signal, [signal.SIGUSR1]).start()
    with pytest.raises(InterruptedError):
        tacit.train(lake, "dqn", settings=ENDLESS, progress=False)
    signal.signal(signal.SIGUSR1, before)


def test_a_long_call_draws_a_bar():
    script = f"{PRELUDE}\ntacit.train(lake, 'dqn', settings={ENDLESS})"
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as child:
        try:
            assert b"train: " in child.stderr.read(20)
        finally:
            child.kill()


def test_the_packages_command_is_the_program(command):
    line = "train --map 5x5-ring --method vi --json"
    ours = subprocess.run(
        [sys.executable, "-m", "tacit", *line.split()], capture_output=True, text=True
    )
    assert ours.stdout == command.run(line).stdout != ""


def test_the_program_shows_on_a_terminal_that_it_is_working():
    # Reading a pipe that stays empty stands for work that cannot say how far it is.
    os.mkfifo("slow.csv")
    screen, terminal = os.openpty()
    command = [os.environ["TACIT_PROGRAM"], "train", "--method", "vi", "--mdp", "slow.csv"]
    with subprocess.Popen(command, stderr=terminal) as program:
        try:
            assert select.select([screen], [], [], 60)[0]
            assert b"working for" in os.read(screen, 100)
        finally:
            program.kill()
