"""Gymnasium's tabular worlds as tacit's files, and tacit's policies back in Gymnasium."""

import csv
import json
import os
import subprocess
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

DISCOUNT = 0.99


def make(name: str, **options: Any) -> gym.Env[Any, Any]:
    """The newest version of a world, whichever that is in the installed Gymnasium."""
    versions = [spec.version or 0 for spec in gym.registry.values() if spec.name == name]
    return gym.make(f"{name}-v{max(versions)}", max_episode_steps=1000, **options)


def tacit(*arguments: object, quiet: bool = False) -> dict[str, Any]:
    """Runs a command of the program that $TACIT names, and returns its JSON answer."""
    command = [os.environ.get("TACIT", "build/tacit"), *map(str, arguments), "--json"]
    notices = subprocess.DEVNULL if quiet else None
    answer: dict[str, Any] = json.loads(subprocess.check_output(command, stderr=notices))
    return answer


def write_mdp(env: gym.Env[Any, Any], path: Path) -> None:
    world: Any = env.unwrapped
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["state", "action", "next_state", "probability", "reward", "terminal", "start"]
        )
        for state, actions in world.P.items():
            start = float(world.initial_state_distrib[state])
            for action, outcomes in actions.items():
                for chance, after, reward, ends in outcomes:
                    writer.writerow([state, action, after, chance, reward, bool(ends), start])


def optimal_return(env: gym.Env[Any, Any]) -> float:
    """Value iteration on Gymnasium's own table, with no help from tacit."""
    world: Any = env.unwrapped
    rows = [
        (state, action, *outcome)
        for state, actions in world.P.items()
        for action, outcomes in actions.items()
        for outcome in outcomes
    ]
    state, action, chance, after, reward, ends = map(np.array, zip(*rows, strict=True))
    values = np.zeros(len(world.P))
    for _ in range(4000):
        q = np.zeros((len(world.P), len(world.P[0])))
        np.add.at(q, (state, action), chance * (reward + DISCOUNT * values[after] * ~ends))
        values = q.max(axis=1)
    return float(values @ world.initial_state_distrib)


def play(env: gym.Env[Any, Any], policy_file: Path, episodes: int) -> float:
    """The mean discounted return of a policy file, played in Gymnasium itself."""
    with policy_file.open() as file:
        policy = {int(row["state"]): int(row["action"]) for row in csv.DictReader(file)}
    total = 0.0
    for episode in range(episodes):
        state, _ = env.reset(seed=episode)
        weight, ended, cut_short = 1.0, False, False
        while not (ended or cut_short):
            state, reward, ended, cut_short, _ = env.step(policy[int(state)])
            total += weight * float(reward)
            weight *= DISCOUNT
    return total / episodes
