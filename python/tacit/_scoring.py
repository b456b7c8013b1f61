"""One run of a user's trainer in a control or an offline study: its training, and its score."""

from __future__ import annotations

import functools
import json
import zlib
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import numbers
from ._instances import Instances, RunFault
from ._make_vec import checked_count
from ._study_log import StudyLog

if TYPE_CHECKING:
    from ._vector_env import WorldEnv

Score = dict[str, Any]

_CURVE_POINTS = 50
_TRAINING, _EVALUATION = 0, 1  # Each has draws of its own from the run's seed.


@functools.lru_cache(maxsize=8)
def _loaded(recipe: str) -> _core.VectorWorld:
    given = json.loads(recipe)
    # The study has given this world's notices already.
    world = _core.load_vector_world(
        given | {"set": [given["settings"]], "on_notice": lambda notice: None}
    )
    now, then = world.describe(), given["described"]
    tables = [list(one.get("tables", {}).values()) for one in (now, then)]
    if now.get("hash") != then.get("hash") or any(one not in tables[1] for one in tables[0]):
        raise ValueError(f"{given['env']}: it, or a table of it, has changed since the sweep began")
    return world


class TrainingEnv:
    """A trainer's `env`. It counts the steps of all that it makes, and keeps a learning curve."""

    def __init__(self, world: _core.VectorWorld, seed: int) -> None:
        self.name: str = world.describe()["name"]
        self.steps = 0
        self._world = world
        self._seeds = np.random.SeedSequence([seed, _TRAINING])
        self._episodes, self._returns, self._period = 0, 0.0, 1
        self._marks: list[tuple[int, int, float]] = [(0, 0, 0)]

    def __call__(self, num_envs: int = 1, *, autoreset_mode: Any = "NextStep") -> WorldEnv:
        from ._vector_env import WorldEnv

        instances = Instances(self._world, checked_count(num_envs))
        instances.on_step = self._count
        env = WorldEnv(instances, autoreset_mode)
        seeds = self._seeds.spawn(1)[0].generate_state(3).tolist()
        env.np_random = np.random.default_rng(seeds[0])
        env.action_space.seed(seeds[1])
        env.single_action_space.seed(seeds[2])
        return env

    def _count(self, steps: int, episodes: int, returns: float) -> None:
        self.steps += steps
        self._episodes += episodes
        self._returns += returns
        if self.steps - self._marks[-1][0] < self._period:
            return
        self._marks.append((self.steps, self._episodes, self._returns))
        # How long training will be is not known, so the marks thin out as it goes on.
        if len(self._marks) > 40 * _CURVE_POINTS:
            self._marks = self._marks[::2]
            self._period = self.steps // len(self._marks)

    def curve(self) -> list[tuple[int, float]]:
        """For even stretches: the steps by its end, and the mean return of its ended episodes."""
        if self._episodes == 0:
            return []
        marks = np.array([*self._marks, (self.steps, self._episodes, self._returns)])
        ends = np.linspace(0, self.steps, _CURVE_POINTS + 1)
        marks = marks[np.searchsorted(marks[:, 0], ends, "right") - 1]
        _, episodes, returns = np.diff(marks, axis=0).T
        means = returns / np.where(episodes > 0, episodes, np.nan)
        return list(zip(ends[1:].astype(int).tolist(), means.tolist(), strict=True))


def _play(
    world: _core.VectorWorld, job: Mapping[str, Any], policy: Callable[[NDArray[Any]], Any]
) -> Score:
    """The first episode of each instance counts, so that short episodes weigh no more."""
    instances = Instances(world, job["episodes"], held_out=True)
    key = np.random.SeedSequence([job["seed"], _EVALUATION]).generate_state(1, np.uint64)
    observations = instances.start(int(key[0]))
    going = np.ones(instances.count, bool)
    sums, checksum = np.zeros(1 + len(instances.measures)), 0
    while going.any():
        actions = numbers(policy(observations), "actions")
        observations, rewards, terminated, truncated, measures = instances.step(actions)
        checksum = zlib.crc32(actions.clip(-3e38, 3e38).astype(np.float32).tobytes(), checksum)
        sums += np.column_stack([rewards, measures])[going].sum(axis=0)
        going &= ~(terminated | truncated)
    mean, *measured = sums / instances.count
    return {"return": mean, "measures": measured, "checksum": f"{checksum:08x}"}


def acting(trained: Any) -> Callable[[Any], Any]:
    """What a trainer returned, as a function."""
    policy = trained if callable(trained) else getattr(trained, "act", None)
    if not callable(policy):
        kind = type(trained).__name__
        raise ValueError(f"a trainer returns a function from observations to actions, not a {kind}")
    return cast(Callable[[Any], Any], policy)


def _score(
    trained: Any, world: _core.VectorWorld | None, job: Mapping[str, Any], log: StudyLog | None
) -> Score:
    if trained is None:
        return {"status": "diverged"}
    policy = acting(trained)
    if world is not None:
        return _play(world, job, lambda seen: policy(log.as_features(seen) if log else seen))
    if log is None or len(log.scorers) == 0:
        return {}
    estimate, chosen = log.estimate(policy)
    return {"return": estimate, "checksum": f"{zlib.crc32(chosen.astype(np.int32).tobytes()):08x}"}


def train_and_score(
    train: Callable[[Any], Any],
    job: Mapping[str, Any],
    log: Mapping[str, Any] | None,
    users: NDArray[np.uint32],
) -> Score:
    """`train` takes the trainer's first argument. For the rest, see scored_jobs.h."""
    world = None if job["world"] is None else _loaded(json.dumps(job["world"]))
    rows = None if log is None else StudyLog(log)
    training = TrainingEnv(world, job["seed"]) if world is not None and rows is None else None
    score: Score = {"status": "ok", "checksum": ""}
    try:
        score |= _score(train(rows.frame(users) if rows else training), world, job, rows)
    except RunFault as fault:
        score |= {"status": fault.status, "cause": str(fault)}
    if training is not None:
        score |= {"steps": training.steps, "curve": training.curve()}
    return score
