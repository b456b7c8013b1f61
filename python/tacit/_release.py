"""Policies to publish."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._calls import Options, run
from ._columns import Column, column_of, value_named
from ._policy_files import released_policy
from ._results import Preview, Release
from ._tables import Columns, Path, Table, as_input, is_path, meanings_of, shared_meaning
from ._world import World, core_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _type_of_names(columns: list[Column]) -> type | None:
    """One user's value of another type must not change the types in the policy."""
    meanings = meanings_of(columns)
    is_plain = meanings <= {str, None} and not any(map(Column.has_text_like_a_number, columns))
    if len(meanings) > 1 and not is_plain:
        raise ValueError(
            f"logs: the column {columns[0].name!r} mixes types, such as the text '7' and a number, "
            "and the policy's types would show that. Give it one type, as with astype(str)"
        )
    return shared_meaning(columns)


def _fix_header(log: Columns, rename: Any, settings: Any) -> None:
    """In a list of rows, one user's key must not decide how the rows of all others are read."""
    deciding = ("terminal", "truncated", "episode", "propensity", "state", "action")
    found = [log.find(ours, rename, settings) for ours in deciding]
    next_state = log.find("next_state", rename, settings)
    for key in log.partial:
        if key in found or key != next_state and re.match(r"(?i)next|(obs|action)_\d+$", key):
            raise ValueError(f"logs: only some rows have {key!r}. Give it in every row, or in none")
    # A row that ends its episode may lack a next state, and so all of them may.
    if log.is_of_rows and found[0] and found[4] and not next_state:
        cells = log.parts[0][0].cells
        log.parts[0].append(column_of("next_state", [None] * (0 if cells is None else len(cells))))


def _where(world: Any) -> dict[str, Any]:
    return {"env": world} if is_path(world) else {"world": core_of(world)}


def _with_net(released: Release) -> Release:
    if metadata := vars(released).pop("metadata", None):
        released.policy = released_policy(vars(released).pop("weights"), metadata)
    return released


def release(
    world: World | Path | None = None,
    *,
    epsilon: float,
    delta: float | None = None,
    sensitivity: float | None = None,
    protect: Mapping[str, float] | None = None,
    method: str | None = None,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    logs: Path | Table | None = None,
    user: str | None = None,
    features: Sequence[str] | None = None,
    reward_step: float | None = None,
    discount: float | None = None,
    rename: Mapping[str, str] | None = None,
    out: Path | None = None,
    **options: Unpack[Options],
) -> Release:
    """Makes a policy to publish, with noise that nobody can replay. Each call spends its ε.

    From a `world`, it hides the reward. ε covers any two rewards within the L2 distance
    `sensitivity`, or with `protect`, a change to named weights, as in {"peak": 0.05}.

    From a simulator, which is a built-in name or a C++ file, it hides the parameters in `protect`.
    Give their true values as settings={"env.nag": 0.3}. They get noise, are kept within the public
    `ranges`, and `method` trains on them. The result's `policy` is a Policy.

    From `logs`, it hides each user. They are a file or a table with the columns user, state,
    action, reward and next_state. A named index counts as a column. `user` names another column
    for the person, or is "row" if nobody has two rows. A state that the policy leaves out keeps
    the logged behaviour. With `reward_step`, rewards are first rounded to its multiples.

    In place of a state, a log may have `features`: columns of numbers or names, by default obs_0,
    obs_1 and so on. The result's `policy` is then a Policy. Without next_state, or a column
    next_NAME for each feature, each row is a whole episode. The result says what the log's policy
    is worth, and where that can be known, what the released one is.

    `out` is a new folder for the policy and certificate.json.
    """
    given: dict[str, Any] = dict(epsilon=epsilon, delta=delta, out=out)
    given.update(sensitivity=sensitivity, protect=protect, method=method, ranges=ranges)
    read = dict(user=user, reward_step=reward_step, discount=discount, rename=rename)
    if features is not None:
        names = features.split(",") if isinstance(features, str) else list(features)
        if not names:
            raise ValueError("--features: it needs at least one column")
        given["features"] = [str(name) for name in names]
    if world is not None or logs is None:
        given.update(_where(world))
    if logs is None:
        return _with_net(Release(*run("release", options, **read, **given)))
    source = as_input(logs, "logs")
    if not is_path(source) and not isinstance(source, Columns):
        raise ValueError(
            "--logs: it takes a file, a DataFrame or a dictionary of columns, "
            f"not a {type(logs).__name__}"
        )
    states = actions = None
    if isinstance(source, Columns):
        _fix_header(source, rename, options.get("settings"))
        if features is None and source.find("state", rename, options.get("settings")):
            states, actions = (
                _type_of_names(source.read_as((column,), rename, options.get("settings")))
                for column in ("state", "action")
            )
    released = Release(*run("release", options, logs=source, **read, **given))
    if "metadata" in vars(released):
        return _with_net(released)
    released.policy = dict(released.policy)
    if isinstance(source, Columns):
        released.policy = {
            value_named(state, states): value_named(action, actions)
            for state, action in released.policy.items()
        }
    return released


def preview_release(
    world: World | Path,
    *,
    epsilon: float,
    delta: float | None = None,
    sensitivity: float | None = None,
    protect: Mapping[str, float] | None = None,
    method: str | None = None,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    public: Mapping[str, float] | None = None,
    releases: int | None = None,
    **options: Unpack[Options],
) -> Preview:
    """Shows what releases would return. It is not private: give a public guess at the secret.

    In a simulator it trains so many `releases`, beside policies for the `public` values. Those are
    by default the middle of `ranges`, over which the true values are spread unless they are set.
    """
    given = dict(epsilon=epsilon, delta=delta, sensitivity=sensitivity, protect=protect)
    in_env = dict(method=method, ranges=ranges, public=public, releases=releases)
    return Preview(*run("release", options, preview=True, **_where(world), **given, **in_env))
