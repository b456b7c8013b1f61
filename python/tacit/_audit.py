"""Audits: lower bounds on a trainer's real ε."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

import numpy as np

from ._calls import Options, run
from ._canaries import Crowd
from ._log_audit import audit_on_logs
from ._policies import Policy, packed
from ._results import Audit, RewardPair
from ._tables import Path, Table, is_path
from ._trainers import Running, Trainer
from ._world import World, core_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

_CANARY_METHODS = ("actor-critic-dp", "logs", "parameter-noise")


def _refuse(audit: str, **keywords: Any) -> None:
    for name, value in keywords.items():
        if value is not None:
            raise ValueError(f"{name}: it has no effect on {audit}")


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
    logs: Table | None = None,
    user: str | None = None,
    features: Sequence[str] | None = None,
    canary: str | Table | None = None,
    kind: str | None = None,
    fault: str | None = None,
    **options: Unpack[Options],
) -> Audit:
    """Tests the claim that a trainer hides the reward, or each user, at `epsilon`.

    It trains `trials` policies on each of two rewards that are `sensitivity` apart, and tries to
    tell them apart. A short pilot chooses the two. The world is by default the map 5x5-open.

    `trainer` is a method's name, or a function as `Trainer` describes. For a function:

    gaussian: its noise is Gaussian, so the tighter bound counts against it too.
    magnify: the pilot may also try very large rewards, which are far sharper for a trainer that
        plans exactly. Turn it off for one that takes only rewards near the world's own.
    processes: how many run it, or -1 for every core. An exception comes back with its traceback.

    `distance=0` tests the audit itself. `noise_scale` plants a fault in one of tacit's methods.

    The methods "actor-critic-dp", "logs" and "parameter-noise" need no world. They are run with and
    without made-up users, the canaries. `canary` picks one, `kind` picks a kind of log, and `fault`
    plants "no-clip" or "no-gain".

    With `logs`, a small DataFrame or dictionary of columns, the function is called as
    `trainer(log, seed)`, on that log with and without a canary. It also gets `epsilon` and `delta`
    if it has such parameters. It returns what it would publish: arrays, lists or dictionaries of
    them, or a function of a batch of observations. None says that it diverged. `user` and
    `features` name columns as for `release`, and `canary` may be a table of one user's rows.
    """
    design: dict[str, Any] = dict(
        trials=trials, seed=seed, distance=distance, noise_scale=noise_scale
    )
    if logs is not None:
        if isinstance(trainer, str):
            raise ValueError(
                "logs: it is for a function; tacit's methods are audited on made-up logs"
            )
        unused = dict(world=world, sensitivity=sensitivity, distance=distance, kind=kind)
        _refuse("an audit with logs", **unused, noise_scale=noise_scale, fault=fault)
        terms = dict(epsilon=epsilon, delta=delta, gaussian=gaussian)
        canaries = Crowd(logs, user, features).neighbours(canary)
        return audit_on_logs(trainer, canaries, terms, trials, seed, processes, options)
    _refuse("an audit without logs", user=user, features=features)
    design.update(canary=canary, kind=kind, fault=fault)
    claim: dict[str, Any] = dict(epsilon=epsilon, delta=delta, sensitivity=sensitivity)
    if isinstance(trainer, str) and world is None and trainer in _CANARY_METHODS:
        return Audit(*run("audit", options, method=trainer, **claim, **design))
    world = World.from_map("5x5-open") if world is None else world
    claim["world"] = core_of(world)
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
