"""Any world as a Gymnasium vector environment."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._calls import call
from ._instances import FiniteInstances, Instances
from ._tables import Path
from ._world import World

if TYPE_CHECKING:
    from ._vector_env import WorldEnv

_MOST_INSTANCES = 2**24
_FINITE_STEPS = 200


def checked_count(count: Any, name: str = "num_envs", most: int = _MOST_INSTANCES) -> int:
    if isinstance(count, bool) or not isinstance(count, int | np.integer) or not 1 <= count <= most:
        raise ValueError(f"{name}: a whole number from 1 to {most} is needed, not {count!r}")
    return int(count)


def make_vec(
    world: World | Path,
    num_envs: int = 1,
    *,
    settings: Mapping[str, Any] | None = None,
    held_out: bool = False,
    autoreset_mode: Any = "NextStep",
    encoding: str | None = None,
    **parameters: Any,
) -> WorldEnv:
    """So many instances of a world, as a `gymnasium.vector.VectorEnv` that steps on this thread.

    `world` is a built-in simulator's name, a world's C++ file, which is run as code, or a `World`.
    Further keywords set a simulator's parameters, as in `gravity=5` or `load="days.csv"`.
    A continuous action is held to its bounds. A world's measures are `info["measure.NAME"]`.

    In a `World`, an observation is a state's place, and `info["action_mask"]` has its actions. The
    one keyword is `max_steps`, which is 200. A reward with named parts is paid as its expectation.

    settings: the keys env.NAME and hold_out.NAME of a control study.
    held_out: gives the world the rows that hold_out.NAME keeps back, in place of the others.
    autoreset_mode: one of Gymnasium's: "NextStep", "SameStep" or "Disabled".
    encoding: that of the world's files, if not UTF-8.
    """
    from ._vector_env import WorldEnv

    count = checked_count(num_envs)
    if isinstance(world, World):
        steps = checked_count(parameters.pop("max_steps", _FINITE_STEPS), "max_steps", 2**62)
        if parameters or settings or held_out:
            raise ValueError("a World brings its own settings, and here takes only max_steps")
        return WorldEnv(FiniteInstances(world, count, steps), autoreset_mode)
    given = dict(env=world, set=[{"env": parameters}], encoding=encoding)
    loaded, _ = call(_core.load_vector_world, {"settings": settings}, **given)
    if held_out and not loaded.describe()["holds_out"]:
        raise ValueError("held_out: no rows are held out; give settings={'hold_out.NAME': ROWS}")
    return WorldEnv(Instances(loaded, count, bool(held_out)), autoreset_mode)
