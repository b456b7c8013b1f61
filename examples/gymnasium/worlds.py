"""Solves and plays Gymnasium's tabular worlds without tacit, to check its numbers."""

from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

DISCOUNT = 0.99


def make(name: str, **options: Any) -> gym.Env[Any, Any]:
    """The newest version of a world, whichever that is in the installed Gymnasium."""
    versions = [spec.version or 0 for spec in gym.registry.values() if spec.name == name]
    return gym.make(f"{name}-v{max(versions)}", max_episode_steps=1000, **options)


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


def play(env: gym.Env[Any, Any], policy: NDArray[np.integer[Any]], episodes: int) -> float:
    """The mean discounted return of an action per state, played in Gymnasium itself."""
    total = 0.0
    for episode in range(episodes):
        state, _ = env.reset(seed=episode)
        weight, ended, cut_short = 1.0, False, False
        while not (ended or cut_short):
            state, reward, ended, cut_short, _ = env.step(int(policy[state]))
            total += weight * float(reward)
            weight *= DISCOUNT
    return total / episodes
