"""Dense arrays and Gymnasium's tables, as the lists of transitions that the library checks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import Flags, Floats, numbers, require, whole_numbers


def _paid(given: Any, possible: Flags, place: str) -> Floats:
    """What each possible transition pays. The other entries may hold anything."""
    rewards = numbers(given, place)
    if rewards.shape not in (possible.shape, possible.shape[:2]):
        needed = f"{possible.shape} or {possible.shape[:2]}"
        raise ValueError(f"{place}: its shape is {rewards.shape}, and P needs {needed}")
    used = possible if rewards.ndim == 3 else np.asarray(possible.any(axis=2))
    require(~used | (np.abs(rewards) <= 1e9), rewards, place, "a reward is at most 1e9 in size")
    return np.broadcast_to(np.atleast_3d(rewards), possible.shape)[possible]


def _state_mask(given: Any, states: int, place: str) -> Flags:
    """From a mask, one state or a list of states."""
    listed = whole_numbers(given, place)
    if np.asarray(given).dtype == bool or listed.size == states > 2 and listed.max() <= 1:
        if listed.shape != (states,):
            raise ValueError(f"{place}: its shape is {listed.shape}, and a mask needs {(states,)}")
        return np.asarray(listed != 0)
    if listed.ndim > 1 or np.any((listed < 0) | (listed >= states)):
        raise ValueError(f"{place}: it must name states, which run from 0 to {states - 1}")
    return np.isin(np.arange(states), listed)


def from_dense(P: Any, R: Any, start: Any, terminal: Any, parts: Any) -> dict[str, Any]:
    chances = numbers(P, "P")
    shape = chances.shape
    if len(shape) != 3 or shape[0] != shape[2]:
        swapped = len(shape) == 3 and shape[1] == shape[2]
        hint = "; if actions come first, give P.transpose(1, 0, 2)" if swapped else ""
        raise ValueError(f"P: its shape is {shape}, and it needs (states, actions, states){hint}")
    if terminal is not None:
        chances[_state_mask(terminal, shape[0], "terminal")] = 0
    require((chances >= 0) & (chances < np.inf), chances, "P", "a chance is from 0 to 1")
    if not isinstance(parts, Mapping | None):
        raise ValueError("parts: it must be a mapping from names to arrays")
    possible = chances > 0
    columns = [chances[possible], _paid(R, possible, "R")]
    columns += [_paid(part, possible, f"parts[{name!r}]") for name, part in (parts or {}).items()]
    if start is not None:
        start = numbers(start, "start")
        if start.ndim == 0:
            start = _state_mask(start, shape[0], "start").astype(np.float64)
    moves = np.column_stack([*np.nonzero(possible), np.zeros(len(columns[0]), dtype=int)])
    return {
        "state_count": shape[0],
        "action_count": shape[1],
        "moves": np.ascontiguousarray(moves, dtype=np.int32),
        "numbers": np.column_stack(columns),
        "part_names": list(parts or {}),
        "start": start,
    }


def gymnasium() -> Any:
    try:
        import gymnasium
    except ImportError as error:
        raise ImportError("this needs Gymnasium: pip install gymnasium") from error
    return gymnasium


def from_environment(env: Any) -> dict[str, Any]:
    gym = gymnasium()
    if isinstance(env, str):
        try:
            env = gym.make(env)
        except gym.error.Error as error:
            raise ValueError(f"{env}: {error}") from None
    inner = getattr(env, "unwrapped", env)
    name = getattr(getattr(env, "spec", None), "id", type(inner).__name__).replace("/", "-")
    if not hasattr(inner, "P") or not hasattr(inner, "initial_state_distrib"):
        raise ValueError(
            f"{name}: it lacks the table P or initial_state_distrib. For a finite world, give its "
            "arrays to World.from_arrays; for any other, see PrivateLearner"
        )
    changers = (gym.RewardWrapper, gym.ActionWrapper, gym.wrappers.NormalizeReward)
    while isinstance(env, gym.Wrapper):
        if isinstance(env, changers):
            raise ValueError(f"{name}: {type(env).__name__} changes the world, but not its table P")
        env = env.env
    if getattr(inner, "fickle_passenger", False):
        raise ValueError(f"{name}: a fickle passenger changes the world, but not its table P")

    def entries(table: Any) -> Any:
        return table.items() if isinstance(table, Mapping) else enumerate(table)

    try:
        rows = [
            (state, action, after, ends, chance, reward)
            for state, actions in entries(inner.P)
            for action, outcomes in entries(actions)
            for chance, after, reward, ends in outcomes
        ]
    except (TypeError, ValueError):
        form = "P[state][action] must list (probability, next state, reward, terminated)"
        raise ValueError(f"{name}: {form}") from None
    table = numbers(rows, f"{name}, P").reshape(-1, 6)
    moves = whole_numbers(table[:, :4], f"{name}, P")
    start = numbers(inner.initial_state_distrib, f"{name}, initial_state_distrib")
    return {
        "name": name,
        "state_count": start.size,
        "action_count": int(moves[:, 1].max(initial=0)) + 1,
        "moves": moves,
        "numbers": table[:, 4:].copy(),
        "start": start,
    }
