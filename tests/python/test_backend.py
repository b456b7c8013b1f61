"""A machine with a card that this build cannot use, by a stand-in for its driver."""

import json
import os
import subprocess
import sys

SCRIPT = """
import json, warnings
import tacit

with warnings.catch_warnings(record=True) as heard:
    warnings.simplefilter("always")
    {call}
print(json.dumps([str(w.message) for w in heard if w.category is tacit.Notice]))
"""


def warnings_of(call):
    variables = os.environ | {"LD_LIBRARY_PATH": os.environ["TACIT_FAKE_DRIVER"]}
    variables.pop("CUDA_VISIBLE_DEVICES", None)
    command = [sys.executable, "-c", SCRIPT.format(call=call)]
    return json.loads(subprocess.check_output(command, env=variables))


def test_large_work_warns_that_it_stays_on_the_cpu():
    (warning,) = warnings_of("tacit.dry_run('control')")
    assert warning.startswith("this runs on the CPU, since ")
    assert "TACIT_GPUS=89 pip install ." in warning or "update the driver" in warning


def test_small_work_does_not_look_for_a_card():
    assert warnings_of("tacit.train(tacit.World.from_map('5x5-ring'), 'vi')") == []
