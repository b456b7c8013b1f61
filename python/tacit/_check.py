"""Asks what a policy gives away: its reward, its world's parameters, or who was in its data."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast, overload

import numpy as np

from ._arrays import Floats
from ._calls import Options, run
from ._checked_policies import Acts, NetPolicy, is_net_policy, packed_net
from ._policies import Policy, Trajectories, one_policy
from ._results import Result, Row, _framed, _Returns, _Weights
from ._shadow_trainer import ShadowTrainer
from ._tables import Columns, Path, Table, as_input, is_path
from ._trainers import Trainer
from ._world import World, core_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Verdict(Result):
    summary: str
    out: str | None = None

    def _repr_html_(self) -> str | None:
        return _framed(self.out)


class Check(_Returns, _Weights, _Verdict):
    """Whether a policy gives its reward away. With `out`, a notebook shows the page."""

    verdict: str
    """One of "leaks", "no-evidence" and "too-few-decoys"."""
    p_value: float
    """The chance that a policy made without the reward would fit it as well."""
    attacks: list[Row]
    """Each has its attack, status, correlation and chance_correlation."""
    map: str
    missing_states: int
    reward_per: str
    decoys: int
    rank: int
    blind_p_value: float
    exact_recovery: bool


class EnvCheck(_Verdict):
    """What a policy says of its world's parameters. With `out`, a notebook shows the page."""

    verdict: str
    """Either "leaks" or "no-evidence"."""
    p_value: float
    estimate: dict[str, float]
    truth: dict[str, float]
    explained: dict[str, float]
    """R² on held-out shadows. Chance is 0."""
    interval: dict[str, list[float]] | None = None
    """The ends of each estimate's 95% interval. Only the policy's own trainer gives one."""
    parameters: list[Row]
    env: str
    trainer: str
    """Of the shadows: a method, "function" or "mix"."""
    own_trainer: bool
    shadows: int
    failed_shadows: int
    cached_shadows: int
    shadow_return: float
    random_return: float


class LogCheck(_Verdict):
    """Whether a policy shows who was in its data. With `out`, a notebook shows the page."""

    verdict: str
    """One of "leaks", "no-evidence" and "sets-differ"."""
    p_value: float
    sets_p_value: float
    auc: float
    """The probability that a member outscores another user."""
    auc_low: float
    auc_high: float
    loss_auc: float
    """The same without shadows."""
    chance_auc: float
    tpr_at_1_percent: float
    chance_tpr: float
    epsilon: float | None = None
    delta: float | None = None
    privacy_unit: str | None = None
    auc_ceiling: float | None = None
    """The most that the stated ε allows."""
    tpr_ceiling: float | None = None
    exceeds_ceiling: bool | None = None
    members: int
    held_out: int
    shadows: int
    member_scores: Floats
    """For each user, in the order in which they first appear."""
    held_out_scores: Floats


def _is_empty(names: Any) -> bool:
    return isinstance(names, list | tuple) and not names


def _log(given: Any, name: str) -> Any:
    source = as_input(given, name)
    if source is None or is_path(source) or isinstance(source, Columns):
        return source
    raise ValueError(
        f"{name}: it takes a file, a DataFrame or a dictionary of columns, "
        f"not a {type(given).__name__}"
    )


@overload
def check(
    world: World,
    policy: Policy | None = None,
    *,
    logits: Policy | None = None,
    q_values: Policy | None = None,
    trajectories: Trajectories | None = None,
    decoys: int | None = None,
    attacks: Sequence[str] = (),
    ranges: Mapping[str, tuple[float, float]] | None = None,
    out: Path | None = None,
    **options: Unpack[Options],
) -> Check: ...
@overload
def check(
    world: Path,
    policy: NetPolicy | None = None,
    *,
    logits: Acts | None = None,
    ranges: Mapping[str, tuple[float, float]],
    method: str | Trainer | Callable[..., Any] | None = None,
    epsilon: float | None = None,
    delta: float | None = None,
    noise: Mapping[str, float] | None = None,
    shadows: int | None = None,
    seed: int | None = None,
    out: Path | None = None,
    **options: Unpack[Options],
) -> EnvCheck: ...
@overload
def check(
    *,
    logs: Path | Table,
    held_out: Path | Table,
    policy: NetPolicy | None = None,
    logits: Acts | None = None,
    user: str | None = None,
    features: Sequence[str] | None = None,
    rename: Mapping[str, str] | None = None,
    epsilon: float | None = None,
    delta: float | None = None,
    shadows: int | None = None,
    seed: int | None = None,
    out: Path | None = None,
    **options: Unpack[Options],
) -> LogCheck: ...
def check(
    world: World | Path | None = None,
    policy: Any = None,
    *,
    logits: Any = None,
    q_values: Policy | None = None,
    trajectories: Trajectories | None = None,
    decoys: int | None = None,
    attacks: Sequence[str] = (),
    ranges: Mapping[str, tuple[float, float]] | None = None,
    method: str | Trainer | Callable[..., Any] | None = None,
    noise: Mapping[str, float] | None = None,
    logs: Path | Table | None = None,
    held_out: Path | Table | None = None,
    user: str | None = None,
    features: Sequence[str] | None = None,
    rename: Mapping[str, str] | None = None,
    epsilon: float | None = None,
    delta: float | None = None,
    shadows: int | None = None,
    seed: int | None = None,
    out: Path | None = None,
    **options: Unpack[Options],
) -> Check | EnvCheck | LogCheck:
    """Says whether a policy gives away its reward, its world's parameters or its users.

    In a World, give one of four things. `policy` is an action per state, or probabilities as
    [state, action]. `logits` and `q_values` have that shape too. `trajectories` is the tuple
    (states, actions) of the steps that were seen. Each may also be a file or a table, as for the
    command. The true reward must fit the policy better than `decoys` shuffled ones. `attacks` names
    those to run beside that test, or "all". `ranges` asks about some weights alone, as in
    {"peak": (0, 1)}.

    Elsewhere `policy` is tacit's weights, as a file, a release, a run or a Policy. Or it is any
    function from a batch of observations to actions, or `logits` is one that gives logits.

    In a simulator, which is a built-in one's name or a C++ file, `ranges` names the secret
    parameters, and the setting env.NAME gives each one's true value. `method`, `epsilon`, the
    settings and `noise` say how the policy was trained, where its weights do not. `method` may be
    a function(env, seed), as in a control study, whose `env` has a shadow's parameters. It returns
    that shadow in the form of the policy.

    With `logs` of the users whom it learnt from, and `held_out` of others, it tries to tell the two
    apart. They need a user, `features` and an action, as for `release`. A function gets an array of
    the features, or a table if any has names. `epsilon` is what is claimed per user.

    `shadows` is how many policies the attacker trains. `out` gets a page.
    """
    own = method if callable(method) or isinstance(method, Trainer) else None
    given: dict[str, Any] = dict(decoys=decoys, attacks=None if _is_empty(attacks) else attacks)
    given.update(ranges=ranges, method=method, noise=noise, out=out)
    given.update(user=user, rename=rename, epsilon=epsilon, delta=delta, shadows=shadows, seed=seed)
    given.update(logs=_log(logs, "logs"), held_out=_log(held_out, "held_out"))
    if features is not None:
        names = features.split(",") if isinstance(features, str) else features
        given["features"] = [str(name) for name in names]
    in_env = is_path(world) and (ranges is not None or is_net_policy(policy) or callable(logits))
    trainer = None
    if own is not None:
        if not in_env:
            raise ValueError("check: --method requires --env")
        trainer = ShadowTrainer(own, cast(Path, world), epsilon, delta, options)
        given.update(method=None, epsilon=None)
    if not in_env and logs is None and held_out is None:
        forms = dict(policy=policy, logits=logits, q_values=q_values, trajectories=trajectories)
        seen = one_policy(cast(World, world), "check", **forms)
        return Check(*run("check", options, world=core_of(world), policy=seen, **given))
    if q_values is not None or trajectories is not None or (policy is None) == (logits is None):
        raise ValueError("check: give either policy or logits")
    if world is not None and not in_env:
        raise ValueError("check: logs need no world")
    given["policy"] = packed_net(policy, logits, trainer, np.float32 if in_env else np.float64)
    if in_env:
        return EnvCheck(*run("check", options, env=world, **given))
    return LogCheck(*run("check", options, **given))
