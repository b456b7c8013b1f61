"""Plays a copy of an environment, and compares what happens with its table."""

from __future__ import annotations

import copy
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Floats, Ints

# A frequency is refused where the table gives it a chance below e to the minus this.
_SURPRISE = 30
_STARTS = 300
_LONGEST_EPISODE = 1000


class _Outcome(NamedTuple):
    after: int
    reward: float
    ends: bool

    def __str__(self) -> str:
        ending = " and an ending" if self.ends else ""
        return f"state {self.after} with the reward {self.reward + 0.0:g}{ending}"


class _Mismatch(Exception):
    """Says how the environment differs from its table."""


def _is_surprising(hits: int, tries: int, chance: float) -> bool:
    """By Chernoff's bound, which also holds for the mean of chances that differ."""
    share = hits / tries
    pairs = ((share, chance), (1 - share, 1 - chance))
    return tries * sum(a * math.log(a / max(b, 1e-9)) for a, b in pairs if a > 0) > _SURPRISE


def _state_of(observation: Any) -> int:
    value = np.asarray(observation)
    if value.size != 1 or value.dtype.kind not in "iuf" or value.item() % 1 != 0:
        raise _Mismatch(f"it shows {observation!r:.60}, which is not the number of a state of P")
    return int(value.item())


class _Tally:
    """The chances of the table, and how often each outcome was seen."""

    def __init__(self, moves: Ints, numbers: Floats, start: Floats) -> None:
        rows = [
            (*move, chance, reward)
            for move, (chance, reward) in zip(moves.tolist(), numbers.tolist(), strict=True)
            if chance > 0
        ]
        # Nothing more happens in the other states, so entering one is an ending, flagged or not.
        self.live = {state for state, _, after, _, _, reward in rows if after != state or reward}
        self.chances: dict[int, dict[int, dict[_Outcome, float]]] = defaultdict(dict)
        for state, action, after, ends, chance, reward in rows:
            listed = self.chances[state].setdefault(action, defaultdict(float))
            listed[self._outcome(after, reward, ends)] += chance
        self._start = {state: weight for state, weight in enumerate(start.flat) if weight > 0}
        self._starts: Counter[int] = Counter()
        self._seen: dict[tuple[int, int], Counter[_Outcome]] = defaultdict(Counter)

    def _outcome(self, after: int, reward: float, ends: object) -> _Outcome:
        return _Outcome(after, reward, bool(ends) or after not in self.live)

    def add_start(self, observation: Any) -> int:
        state = _state_of(observation)
        if state not in self._start:
            raise _Mismatch(f"reset gave state {state}, which initial_state_distrib rules out")
        self._starts[state] += 1
        return state

    def add_step(self, state: int, action: int, observation: Any, reward: Any, ends: object) -> int:
        seen = self._outcome(_state_of(observation), float(np.asarray(reward).item()), ends)
        listed = self.chances[state][action]
        if seen not in listed:
            # One of the two may hold rewards in single precision.
            near = [
                known
                for known in listed
                if known == seen._replace(reward=known.reward)
                and math.isclose(known.reward, seen.reward, rel_tol=1e-6, abs_tol=1e-12)
            ]
            if not near:
                raise _Mismatch(
                    f"in state {state}, the action {action} led to {seen}, which P does not list"
                )
            seen = near[0]
        if not ends and seen.after not in self.chances:
            raise _Mismatch(f"an episode went on in state {seen.after}, for which P lists nothing")
        self._seen[state, action][seen] += 1
        return seen.after

    def _frequencies(self) -> Iterator[tuple[str, int, int, float]]:
        """An event, how often it happened, how often it could have, and its chance."""
        starts, weights = self._starts.total(), sum(self._start.values())
        for state, weight in self._start.items():
            yield f"reset gave state {state}", self._starts[state], starts, weight / weights
        # In a large world, a wrong chance of slipping shows only over all states together.
        pooled: dict[int, list[tuple[int, int, float]]] = defaultdict(list)
        for (state, action), seen in self._seen.items():
            listed, tries = self.chances[state][action], seen.total()
            if len(listed) == 1:
                continue
            total = sum(listed.values())
            for place, (outcome, chance) in enumerate(listed.items(), start=1):
                event = f"in state {state}, the action {action} led to {outcome}"
                yield event, seen[outcome], tries, chance / total
                pooled[place].append((seen[outcome], tries, tries * chance / total))
        for place, counts in pooled.items():
            hits, tries, expected = map(sum, zip(*counts, strict=True))
            yield f"a step had outcome {place} of those that P lists", hits, tries, expected / tries

    def require_likely(self) -> None:
        for event, hits, tries, chance in self._frequencies():
            if _is_surprising(hits, tries, chance):
                raise _Mismatch(
                    f"{event} in {hits} of {tries} tries, and its table's chance is {chance:.3g}"
                )


def _copy_of(env: Any, is_own: bool) -> Any:
    """Member by member, since an environment's own way to copy may drop changes to its table."""
    twin = object.__new__(type(env))
    copied = {id(env): twin}
    for member, value in vars(env).items():
        # Gymnasium's own step changes nothing in place, but for its generator.
        if isinstance(value, ModuleType) or not (is_own or member == "_np_random"):
            vars(twin)[member] = value
            continue
        try:
            vars(twin)[member] = copy.deepcopy(value, copied)
        except Exception:
            vars(twin)[member] = None  # Such as a window or an open file.
    vars(twin)["render_mode"] = None
    return twin


@contextmanager
def _seeded_global_generators() -> Iterator[None]:
    """An environment may draw from these, which the user's program must find as it left them."""
    states = random.getstate(), np.random.get_state()
    random.seed(0)
    np.random.seed(0)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


def _play(env: Any, tally: _Tally, steps: int) -> None:
    env.reset(seed=0)
    for _ in range(_STARTS):
        state = tally.add_start(env.reset()[0])
    # Learning real-time search: each action's guess at the steps to an untried one. It reaches the
    # far end of a world that random play would never cross.
    far = {state: dict.fromkeys(actions, 0) for state, actions in tally.chances.items()}
    length = 0
    for _ in range(steps):
        if state not in far:
            state = tally.add_start(env.reset()[0])
            continue
        own, was_over = far[state], state not in tally.live
        action = min(own, key=own.__getitem__)
        observation, reward, terminated, truncated, _ = env.step(action)
        state = tally.add_step(state, action, observation, reward, terminated)
        length += 1
        if terminated or truncated or was_over or length == _LONGEST_EPISODE:
            state, length = tally.add_start(env.reset()[0]), 0
        own[action] = max(own[action], min(far.get(state, own).values())) + 1


def difference_from_table(
    env: Any, moves: Ints, numbers: Floats, start: Floats, is_own: bool
) -> str:
    """In words, or empty. `is_own` says that its step is not Gymnasium's, and is tried longer."""
    tally = _Tally(moves, numbers, start)
    steps = min(20_000 + 10 * len(moves), 300_000) if is_own else 1000
    try:
        with _seeded_global_generators():
            _play(_copy_of(env, is_own), tally, steps)
        tally.require_likely()
    except _Mismatch as mismatch:
        return str(mismatch)
    except Exception as error:
        return f"its table cannot be checked, since a copy of it raised {error!r} in play"
    return ""
