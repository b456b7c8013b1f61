"""Audits: lower bounds on a trainer's real ε."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import closing
from typing import TYPE_CHECKING, Any

import numpy as np

from ._calls import Options, run
from ._policies import Policy, packed
from ._results import Audit, RewardPair
from ._tables import Path, is_path
from ._trainers import Running, Trainer
from ._world import World, core_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _shape_rewards(result: Audit | RewardPair, world: World) -> None:
    result.rewards = np.array([world._shaped_rewards(flat) for flat in result["rewards"]])


def audit(
    trainer: Callable[..., Any] | Trainer | str,
    world: World | None = None,
    *,
    epsilon: float | None = None,
    trials: int | None = None,
    delta: float | None = None,
    sensitivity: float | None = None,
    seed: int | None = None,
    gaussian: bool = False,
    magnify: bool = True,
    processes: int = 1,
    distance: float | None = None,
    noise_scale: float | None = None,
    **options: Unpack[Options],
) -> Audit:
    """Tests the claim that a trainer hides the reward at `epsilon`.

    It trains `trials` policies on each of two rewards that are `sensitivity` apart, and tries to
    tell them apart. A short pilot chooses the two. The world is by default the map 5x5-open.

    `trainer` is a method's name, or a function as `Trainer` describes. For a function:

    gaussian: its noise is Gaussian, so the tighter bound counts against it too.
    magnify: the pilot may also try very large rewards, which are far sharper for a trainer that
        plans exactly. Turn it off for one that takes only rewards near the world's own.
    processes: how many run it, or -1 for every core. An exception comes back with its traceback.

    `distance=0` tests the audit itself. `noise_scale` plants a fault in one of tacit's methods.
    """
    world = World.from_map("5x5-open") if world is None else world
    claim = dict(world=core_of(world), epsilon=epsilon, delta=delta, sensitivity=sensitivity)
    design = dict(trials=trials, seed=seed, distance=distance, noise_scale=noise_scale)
    if isinstance(trainer, str):
        result = Audit(*run("audit", options, method=trainer, **claim, **design))
    else:
        design["noise_scale"] = None if noise_scale == 1 else noise_scale
        with closing(Running(trainer, processes)) as running:
            own = dict(trainer=running.described(), gaussian=gaussian, magnify=magnify)
            result = Audit(*run("audit", options, **own, **claim, **design))
    _shape_rewards(result, world)
    return result


def neighbouring_rewards(
    world: World,
    *,
    sensitivity: float | None = None,
    distance: float | None = None,
    magnify: bool = False,
    **options: Unpack[Options],
) -> RewardPair:
    """Two rewards that a policy is likely to tell apart, for training where `audit` cannot call.

    Train on `world.with_rewards` of each, and give the policies to `audit_policies`.
    """
    given = dict(world=core_of(world), sensitivity=sensitivity, distance=distance, magnify=magnify)
    pair = RewardPair(*run("audit", options, **given))
    _shape_rewards(pair, world)
    return pair


def audit_policies(
    world: World,
    first: Iterable[Policy] | Path,
    second: Iterable[Policy] | Path,
    *,
    epsilon: float | None = None,
    delta: float | None = None,
    gaussian: bool = False,
    **options: Unpack[Options],
) -> Audit:
    """Audits policies that were trained on two neighbouring rewards, each with its own seed.

    Either set is a list of policies, or a folder of their files.
    """
    core = core_of(world)

    def policies(given: Any, place: str) -> Any:
        if is_path(given):
            return given
        if not np.iterable(given):
            raise ValueError(f"{place}: give a list of policies, or a folder")
        return [packed(world, "policy", one, f"{place}[{i}]") for i, one in enumerate(given)]

    sets = policies(first, "first"), policies(second, "second")
    claim = dict(epsilon=epsilon, delta=delta, gaussian=gaussian)
    return Audit(*run("audit", options, world=core, policies=sets, **claim))
