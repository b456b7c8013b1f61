"""The verbs that train, attack, hide or compare one policy."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, overload

from numpy.typing import ArrayLike

from . import _core
from ._arrays import numbers, weights_of
from ._calls import Options, run
from ._policies import Policy, Trajectories, one_policy
from ._results import (
    Account,
    Attack,
    Eavesdrop,
    EnvRun,
    Frontier,
    Hidden,
    Info,
    Result,
    Row,
    Run,
)
from ._tables import Columns, Path, Table, as_input, is_pandas, is_path, is_table
from ._world import World, core_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

Episodes: TypeAlias = "Path | Table | ArrayLike | Sequence[ArrayLike]"


@overload
def train(
    world: World,
    method: str,
    *,
    epsilon: float | None = None,
    seed: int | None = None,
    delta: float | None = None,
    sensitivity: float | None = None,
    out: Path | None = None,
    **options: Unpack[Options],
) -> Run: ...
@overload
def train(
    world: Path,
    method: str,
    *,
    epsilon: float | None = None,
    seed: int | None = None,
    delta: float | None = None,
    out: Path | None = None,
    **options: Unpack[Options],
) -> EnvRun: ...
def train(
    world: World | Path,
    method: str,
    *,
    epsilon: float | None = None,
    seed: int | None = None,
    delta: float | None = None,
    sensitivity: float | None = None,
    out: Path | None = None,
    **options: Unpack[Options],
) -> Run | EnvRun:
    """Trains one policy, by a method of `info()`.

    `world` is a World, or a simulator: "cartpole", "acrobot", "mountain-car", or a C++ file, which
    is run as code. A method with noise needs `epsilon`. `out` gets the policy as CSV, or a
    simulator's weights as safetensors. Training that diverges raises RuntimeError.

    With a finite `epsilon` and no `seed`, the seed is secret, and vi-reward-noise and
    actor-critic-dp give a private policy. Every other run is a simulation, and protects nothing.
    """
    given = dict(
        method=method, epsilon=epsilon, seed=seed, delta=delta, sensitivity=sensitivity, out=out
    )
    if is_path(world):
        in_env = EnvRun(*run("train", options, env=world, **given))
        in_env.weights = weights_of(vars(in_env).pop("layers"))
        return in_env
    trained = Run(*run("train", options, world=core_of(world), **given))
    if trained.q_values is not None:
        trained.q_values = trained.q_values.reshape(len(trained.policy), -1)
    return trained


def attack(
    world: World,
    policy: Policy | None = None,
    *,
    logits: Policy | None = None,
    q_values: Policy | None = None,
    trajectories: Trajectories | None = None,
    attack: str | None = None,
    l1_weight: float | None = None,
    shuffles: int | None = None,
    force: bool = False,
    **options: Unpack[Options],
) -> Attack:
    """Recovers the reward by one attack of `info()`, which by default suits the input.

    The policy is given as for `check`, which gives the verdict. `shuffles` is the number of
    shuffled rewards behind the chance level. `force` runs a linear program past its limit.
    """
    forms = dict(policy=policy, logits=logits, q_values=q_values, trajectories=trajectories)
    seen = one_policy(world, "attack", **forms)
    given = dict(policy=seen, attack=attack, l1_weight=l1_weight, shuffles=shuffles)
    return Attack(*run("attack", options, world=core_of(world), force=force, **given))


@overload
def hide(
    world: World,
    reference: Policy,
    *,
    steps: Sequence[int] | None = None,
    out: Path | None = None,
    **options: Unpack[Options],
) -> Frontier: ...
@overload
def hide(
    world: World,
    reference: Policy,
    *,
    lambda_: float | None = None,
    budget: float | None = None,
    steps: Sequence[int] | None = None,
    out: Path | None = None,
    **options: Unpack[Options],
) -> Hidden: ...
def hide(
    world: World,
    reference: Policy,
    *,
    lambda_: float | None = None,
    budget: float | None = None,
    steps: Sequence[int] | None = None,
    out: Path | None = None,
    **options: Unpack[Options],
) -> Hidden | Frontier:
    """Finds the best policy that passes for `reference`, to an eavesdropper who sees only states.

    `budget` is the most evidence that it may give off, in nats of KL. `lambda_` is instead the
    return that one nat is worth. With neither, the result is the whole frontier. `steps` says how
    long the eavesdropper watches. `out` gets the policy, or the frontier's page.
    """
    if reference is None:
        raise ValueError("hide: --reference is required")
    seen = one_policy(world, "hide", policy=reference)
    given = {"reference": seen, "lambda": lambda_, "budget": budget, "steps": steps, "out": out}
    answer = run("hide", options, world=core_of(world), **given)
    if lambda_ is None and budget is None:
        return Frontier(*answer)
    hidden = Hidden(*answer)
    hidden.policy = hidden.policy.reshape(world._shape)
    return hidden


def _episodes(given: Any, place: str) -> Any:
    listed = given if isinstance(given, list | tuple) else [given]
    if listed and all(is_pandas(one) and one.ndim == 1 for one in listed):
        given = [series.to_frame("x0") for series in listed]
    given = as_input(given, place)
    if is_path(given) or isinstance(given, Columns):
        return given
    if any(map(is_table, listed)):
        raise ValueError(f"{place}: give either tables or arrays, and not both")
    is_list = isinstance(given, list | tuple) and all(hasattr(e, "__len__") for e in given)
    if not is_list:
        array = numbers(given, place)
        given = array if array.ndim == 3 else [array]
    episodes = [numbers(episode, f"{place}, episode {i}") for i, episode in enumerate(given)]
    shapes = {episode.shape[1:] if episode.ndim in (1, 2) else None for episode in episodes}
    if len(shapes) != 1 or (shape := shapes.pop()) is None:
        raise ValueError(
            f"{place}: give episodes that are each [step, variable], with the same variables"
        )
    return [f"x{i}" for i in range(shape[0] if shape else 1)], episodes


def eavesdrop(
    reference: Episodes,
    observed: Episodes,
    *,
    columns: Sequence[str] = (),
    group: str | None = None,
    period: float | None = None,
    rename: Mapping[str, str] | None = None,
    seed: int | None = None,
    **options: Unpack[Options],
) -> Eavesdrop:
    """Tells two agents apart from their trajectories alone.

    Each is a file, a table, a list of episodes that are each a table or [step, variable], or one
    array of [episode, step, variable]. An array of fewer axes, or a Series, is one long trace. The
    variables of those are named x0, x1 and so on.

    `columns` are the state variables. `group` is the column that says whose an episode is, and
    `period` cuts traces every so many steps, by the clock if a column or the index holds times.
    """
    given = dict(columns=columns, group=group, period=period, rename=rename, seed=seed)
    sides = dict(
        reference=_episodes(reference, "reference"), observed=_episodes(observed, "observed")
    )
    return Eavesdrop(*run("eavesdrop", options, **sides, **given))


def account(
    *,
    sample_rate: float,
    steps: int,
    sigma: float | None = None,
    epsilon: float | None = None,
    delta: float | None = None,
    accountant: Literal["rdp", "pld"] | None = None,
) -> Account:
    """Turns DP-SGD's noise `sigma` into ε, or `epsilon` into noise.

    Each of `steps` steps takes a record with the chance `sample_rate`. "pld" is the tighter
    accountant.
    """
    given = dict(sigma=sigma, epsilon=epsilon, delta=delta, accountant=accountant)
    return Account(*run("account", {}, sample_rate=sample_rate, steps=steps, **given))


def gaussian_noise(epsilon: float, delta: float = 1e-5, sensitivity: float = 1) -> float:
    """The least deviation of Gaussian noise that hides one change of the L2 size `sensitivity`."""
    return _core.gaussian_noise(dict(epsilon=epsilon, delta=delta, sensitivity=sensitivity))


def info() -> Info:
    """Lists the build, the devices, and the presets, methods, attacks and maps by name."""
    return Info(*run("info", {}))


def list_settings() -> list[Row]:
    """Every setting, with its study, key, default, what it accepts and its meaning."""
    rows: list[Row] = Result(*run("info", {}, settings=True))["settings"]
    return rows
