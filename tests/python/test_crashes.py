"""Each runs in a process of its own, which a crash that is not caught would end."""

import signal
import subprocess
import sys

import pytest

EVERY_FAULT = """
import sys, tacit
for fault in (1, 2, 3, 4, 4, 0):
    settings = {"env.fault": fault, "ppo.steps": 2048}
    try:
        print(tacit.train(sys.argv[1], "ppo", settings=settings, threads=1).method)
    except ValueError as error:
        print(error)
"""


def python(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True)


def test_a_world_that_crashes_is_an_error_that_names_its_file(cases):
    world = cases / "fragile.h"
    ended = python("-c", EVERY_FAULT, world)
    *errors, last = ended.stdout.splitlines()
    assert ended.returncode == 0 and last == "ppo"
    for error, name in zip(errors, ["FPE", "SEGV", "ABRT", "SEGV", "SEGV"], strict=True):
        assert error.startswith(f"{world}: the world crashed (SIG{name})")


@pytest.mark.parametrize("options", [[], ["-X", "faulthandler"]])
def test_any_other_crash_is_left_as_it_was(options):
    program = "import ctypes, tacit; tacit.World.from_map('5x5-ring'); ctypes.string_at(0)"
    ended = python(*options, "-c", program)
    assert ended.returncode == -signal.SIGSEGV and "the world" not in ended.stderr
    assert ("Segmentation fault" in ended.stderr) == bool(options)
