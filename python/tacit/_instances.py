"""Many instances of a world, stepped together. Nothing here needs Gymnasium."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Flags, Floats, numbers, require, whole_numbers
from ._world import World


class RunFault(ValueError):
    """A number that is not finite. In a sweep it ends one run, which gets this status."""

    def __init__(self, cause: str, status: str = "diverged") -> None:
        super().__init__(cause)
        self.status = status


class Step(NamedTuple):
    observations: NDArray[Any]
    rewards: Floats
    terminated: Flags
    truncated: Flags
    measures: NDArray[np.float32]  # [instance, measure]


def _shaped(actions: NDArray[Any], count: int, size: int) -> NDArray[Any]:
    if actions.shape != (count, size) and (size > 1 or actions.shape != (count,)):
        needed = (count, size) if size > 1 else (count,)
        raise ValueError(f"actions: their shape is {actions.shape}, and it must be {needed}")
    return actions.reshape(-1)


def _finite(actions: Any) -> Floats:
    given = numbers(actions, "actions")
    try:
        require(np.isfinite(given), given, "actions", "a finite number is needed")
    except ValueError as error:
        raise RunFault(str(error)) from None
    return given


def _choices(actions: Any, count: int, choices: int) -> NDArray[np.int64]:
    if type(actions) is not np.ndarray or actions.dtype.kind not in "biu":
        actions = whole_numbers(_finite(actions), "actions")
    given = np.ascontiguousarray(_shaped(actions, count, 1), np.int64)
    unsigned = given.view(np.uint64)
    if unsigned.max() >= choices:
        require(unsigned < choices, actions.ravel(), "actions", f"0 to {choices - 1} is needed")
    return given


class Instances:
    """Of a simulator. An instance whose episode has ended spends its next step on starting one."""

    def __init__(self, world: _core.VectorWorld, count: int, held_out: bool = False) -> None:
        self.about, self.count = world.describe(), count
        self.measures: list[str] = self.about["measures"]
        # It hears of each call's steps, ended episodes, and the sum of their returns.
        self.on_step: Callable[[int, int, float], None] | None = None
        self._core = _core.WorldInstances(world, count, held_out)

    def start(self, key: int, which: Flags | None = None) -> NDArray[Any]:
        """Starts episodes in all instances with this key, or in some with the key they have."""
        if which is None:
            self._core.seed(key)
        else:
            self._core.end(which)
        observations = np.empty((self.count, self.about["observations"]), np.float32)
        self._check(self._core.start(observations)[-1])
        return observations

    def step(self, actions: Any) -> Step:
        count, about = self.count, self.about
        given: NDArray[Any]
        if about["low"]:
            given = _shaped(_finite(actions), count, about["actions"])
            given = given.clip(-3e38, 3e38).astype(np.float32)
        else:
            given = _choices(actions, count, about["actions"])
        step = Step(
            np.empty((count, about["observations"]), np.float32),
            np.empty(count),
            np.empty(count, bool),
            np.empty(count, bool),
            np.empty((count, len(self.measures)), np.float32),
        )
        steps, episodes, returns, fault = self._core.step(given.view(np.uint8), *step)
        self._check(fault)
        if self.on_step is not None:
            self.on_step(steps, episodes, returns)
        return step

    @staticmethod
    def _check(fault: tuple[str, str] | None) -> None:
        if fault is not None:
            raise RunFault(fault[1], status=fault[0])


class FiniteInstances:
    """The same for a finite world, where an observation is a state's place."""

    def __init__(self, world: World, count: int, max_steps: int) -> None:
        self.count, self.available = count, world.available
        self.measures: list[str] = []
        states, actions = self.available.shape
        self.about = {
            "name": world.name,
            "states": states,
            "actions": actions,
            "max_steps": max_steps,
        }
        arrays = world._core.arrays()
        moves = arrays["moves"].reshape(-1, 4)
        values = arrays["numbers"].reshape(len(moves), -1)
        pairs = moves[:, 0].astype(np.int64) * actions + moves[:, 1]
        order = np.flatnonzero(values[:, 0] > 0)
        order = order[np.argsort(pairs[order], kind="stable")]
        self._terminal, self._start = world.terminal, world.start / world.start.sum()
        self._next = moves[order, 2].astype(np.int64)
        self._ends = (moves[order, 3] != 0) | self._terminal[self._next]
        # Only the expected reward has the weights of named parts in it.
        has_parts = bool(arrays["part_names"])
        self._paid = (world.action_rewards.ravel()[pairs] if has_parts else values[:, 1])[order]
        # The moves of a state and an action are the rows from _first[pair] to _first[pair + 1].
        self._first = np.searchsorted(pairs[order], np.arange(states * actions + 1))
        self._chance_before = np.concatenate([[0], np.cumsum(values[order, 0])])
        self._states, self._lengths = np.zeros((2, count), np.int64)
        self._ended = np.ones(count, bool)

    def start(self, key: int, which: Flags | None = None) -> NDArray[Any]:
        if which is None:
            self._random = np.random.default_rng(key)
        self._begin(self._ended | (True if which is None else which))
        self._ended = np.zeros(self.count, bool)
        return self._states.copy()

    def _begin(self, which: Flags) -> None:
        self._states[which] = self._random.choice(len(self._start), which.sum(), p=self._start)
        self._lengths[which] = 0

    def step(self, actions: Any) -> Step:
        choices = _choices(actions, self.count, self.available.shape[1])
        going = ~self._ended
        moving = going & ~self._terminal[self._states]
        is_allowed = self.available[self._states, choices] | ~moving
        require(is_allowed, choices, "actions", "one that the state has is needed")
        pairs = (self._states * self.available.shape[1] + choices)[moving]
        first, end = self._first[pairs], self._first[pairs + 1]
        drawn = self._random.uniform(self._chance_before[first], self._chance_before[end])
        rows = np.searchsorted(self._chance_before, drawn, "right").clip(first + 1, end) - 1
        rewards, terminated = np.zeros(self.count), going.copy()
        rewards[moving], terminated[moving] = self._paid[rows], self._ends[rows]
        self._states[moving] = self._next[rows]
        self._lengths += 1
        self._begin(self._ended)
        truncated = self._lengths == self.about["max_steps"]
        self._ended = terminated | truncated
        measures = np.empty((self.count, 0), np.float32)
        return Step(self._states.copy(), rewards, terminated, truncated, measures)
