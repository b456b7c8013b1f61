"""Steps per second of tacit.make_vec on one core, beside EnvPool and Gymnasium's NumPy CartPole.

    pip install . gymnasium envpool
    python bench/peers/vector_envs.py

Every side gets the same random actions, made beforehand, and resets by itself. The process is held
to one core, and the time is its CPU time, so EnvPool's worker thread counts. Sides take turns, and
the median round is shown with the slowest and the fastest.
"""

import argparse
import os
import statistics
import time
from importlib.metadata import version
from typing import Any

import gymnasium

import tacit

WORLDS = {
    "cartpole": "CartPole-v1",
    "acrobot": "Acrobot-v1",
    "mountain-car": "MountainCar-v0",
    "pendulum": "Pendulum-v1",
}


def sides_of(world: str, instances: int) -> dict[str, Any]:
    sides: dict[str, Any] = {"tacit": tacit.make_vec(world, instances)}
    if world == "cartpole":
        file = os.path.join(os.path.dirname(__file__), "cartpole.h")
        sides["tacit, from a file"] = tacit.make_vec(file, instances)
        sides[f"Gymnasium {version('gymnasium')}"] = gymnasium.make_vec(
            WORLDS[world], instances, vectorization_mode="vector_entry_point"
        )
    try:
        import envpool
    except ImportError:
        print(f"{world:14}EnvPool is not installed, and is skipped")
    else:
        sides[f"EnvPool {version('envpool')}"] = envpool.make_gymnasium(
            WORLDS[world], num_envs=instances, num_threads=1
        )
    return sides


def steps_per_second(envs: Any, actions: list[Any], seconds: float) -> float:
    began, steps = time.process_time(), 0
    while (taken := time.process_time() - began) < seconds:
        for batch in actions:
            envs.step(batch)
        steps += len(actions) * len(actions[0])
    return steps / taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--instances", type=int, default=4096)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.3, help="of one round of one side")
    given = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print(f"{'world':14}{'side':22}{'million steps a second':>28}{'tacit is':>10}")
    for world in WORLDS:
        sides = sides_of(world, given.instances)
        space = sides["tacit"].action_space
        space.seed(0)
        actions = [space.sample() for _ in range(50)]
        rates: dict[str, list[float]] = {name: [] for name in sides}
        for envs in sides.values():
            envs.reset()
        for _ in range(given.rounds):
            for name, envs in sides.items():
                rates[name].append(steps_per_second(envs, actions, given.seconds) / 1e6)
        for name, own in rates.items():
            median = statistics.median(own)
            shown = f"{median:.1f} ({min(own):.1f} to {max(own):.1f})"
            print(
                f"{world:14}{name:22}{shown:>28}{statistics.median(rates['tacit']) / median:9.1f}×"
            )


if __name__ == "__main__":
    main()
