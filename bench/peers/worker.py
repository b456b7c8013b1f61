"""One Python peer, kept alive so that it compiles once and can take turns with the other sides.

Usage: worker.py TACIT PEER DEVICE. It reads a JSON request per line, and answers each with a line.
"""

import json
import os
import sys
import time
import warnings
from functools import cache
from importlib.metadata import version
from pathlib import Path

import work
from work import Job

RANDOM_STEPS = 1 << 24


def start(peer: str, device: str) -> str:
    """Returns the peer's version. Raises if it cannot work on that device."""
    if peer in ("jax", "rejax"):
        os.environ["JAX_PLATFORMS"] = device
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        import jax
        import optax

        try:
            jax.devices()
        except AssertionError as error:  # JAX gives no message where it finds no card.
            raise RuntimeError(f"JAX finds no {device} device") from error
        # Like the other sides, it must not drop to TF32 unasked.
        jax.config.update("jax_default_matmul_precision", "float32")
        if peer == "rejax":
            return f"rejax {version('rejax')}, gymnax {version('gymnax')}"
        return f"JAX {jax.__version__}, optax {optax.__version__}"
    import torch

    torch.set_num_threads(1)
    torch.set_default_device(device)
    torch.zeros(1)
    if peer == "opacus":
        return f"Opacus {version('opacus')}, PyTorch {torch.__version__}"
    return f"PyTorch {torch.__version__}"


def control_job(tacit: Path, name: str, size: int, scored: bool) -> Job:
    import rejax_control

    if name.endswith("-steps"):
        job = rejax_control.random_play(name, size, max(RANDOM_STEPS // 4 // size, 32))
    else:
        settings = work.defaults(tacit, "control") | (
            work.CONTROL_LEARNING if scored else work.CONTROL
        )
        job = rejax_control.learner(settings, name.removeprefix("cartpole-"), size)
    if not scored:
        job.run()  # This compiles it.
    return job


@cache
def make_job(peer: str, name: str, runs: int, updates: int, epsilon: float, scored: bool) -> Job:
    tacit = Path(sys.argv[1])
    if peer == "rejax":
        return control_job(tacit, name, runs, scored)
    if peer == "opacus":
        import opacus_bandit

        return opacus_bandit.learner()
    car, lake = work.defaults(tacit, "identity"), work.load_lake(tacit)
    on_lake = work.lake_settings(tacit, updates, epsilon) if name == "dp-dqn" else {}
    hides = name == "ppdqn"
    if peer == "torch":
        import torch_loop

        if on_lake:
            return torch_loop.lake_learner(on_lake, lake)
        return torch_loop.car_learner(car, hides, updates)
    if peer == "torch.func":
        import torch_batched

        if on_lake:
            return torch_batched.lake_learner(on_lake, lake, runs)
        return torch_batched.car_learner(car, hides, runs, updates)
    import jax_car
    import jax_lake

    steps = max(RANDOM_STEPS // runs, 32)
    if name == "car-steps":
        job = jax_car.random_play(car, runs, steps)
    elif name == "lake-steps":
        job = jax_lake.random_play(lake, runs, steps)
    elif on_lake:
        job = jax_lake.learner(on_lake, lake, runs)
    else:
        job = jax_car.learner(car, hides, runs, updates)
    job.run()  # This compiles it.
    return job


def main() -> None:
    warnings.simplefilter("ignore")
    peer = sys.argv[2]
    for line in sys.stdin:
        request = json.loads(line)
        answer: dict[str, object]
        try:
            if not request:
                answer = {"version": start(peer, sys.argv[3])}
            else:
                job = make_job(peer, *request["job"], request["scored"])
                started = time.perf_counter()
                result = job.run()
                answer = {"rate": job.amount / (time.perf_counter() - started)}
                if request["scored"] and job.score:
                    answer["score"] = job.score(result)
        except Exception as error:  # Whatever stops a peer is the reason that it is skipped.
            answer = {"error": f"{type(error).__name__}: {error}".splitlines()[0]}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
