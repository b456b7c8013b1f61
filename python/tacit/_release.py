"""Policies to publish."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ._calls import Options, run
from ._columns import Column, value_named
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


def _require_endings_in_every_row(log: Columns, rename: Any, settings: Any) -> None:
    """Otherwise one user's key would decide how the episodes of all others end."""
    for ours in ("terminal", "truncated"):
        if (key := log.find(ours, rename, settings)) in log.partial:
            raise ValueError(f"logs: only some rows have {key!r}. Give it in every row, or in none")


def release(
    world: World | None = None,
    *,
    epsilon: float,
    delta: float | None = None,
    sensitivity: float | None = None,
    protect: Mapping[str, float] | None = None,
    logs: Path | Table | None = None,
    user: str | None = None,
    reward_step: float | None = None,
    discount: float | None = None,
    rename: Mapping[str, str] | None = None,
    out: Path | None = None,
    **options: Unpack[Options],
) -> Release:
    """Makes a policy to publish, with noise that nobody can replay. Each call spends its ε.

    From a `world`, it hides the reward. ε covers any two rewards within the L2 distance
    `sensitivity`, or with `protect`, a change to named weights, as in {"peak": 0.05}.

    From `logs`, it hides each user. They are a file or a table with the columns user, state,
    action, reward and next_state. A named index counts as a column. `user` names another column
    for the person, or is "row" if nobody has two rows. A state that the policy leaves out keeps
    the logged behaviour. With `reward_step`, rewards are first rounded to its multiples.

    `out` is a new folder for policy.csv and certificate.json.
    """
    given = dict(epsilon=epsilon, delta=delta, sensitivity=sensitivity, protect=protect, out=out)
    read = dict(user=user, reward_step=reward_step, discount=discount, rename=rename)
    core = None if world is None and logs is not None else core_of(world)
    if logs is None:
        return Release(*run("release", options, world=core, **read, **given))
    source = as_input(logs, "logs")
    if not is_path(source) and not isinstance(source, Columns):
        raise ValueError(
            "--logs: it takes a file, a DataFrame or a dictionary of columns, "
            f"not a {type(logs).__name__}"
        )
    states = actions = None
    if isinstance(source, Columns):
        _require_endings_in_every_row(source, rename, options.get("settings"))
        states, actions = (
            _type_of_names(source.read_as((column,), rename, options.get("settings")))
            for column in ("state", "action")
        )
    released = Release(*run("release", options, world=core, logs=source, **read, **given))
    released.policy = dict(released.policy)
    if isinstance(source, Columns):
        released.policy = {
            value_named(state, states): value_named(action, actions)
            for state, action in released.policy.items()
        }
    return released


def preview_release(
    world: World,
    *,
    epsilon: float,
    delta: float | None = None,
    sensitivity: float | None = None,
    protect: Mapping[str, float] | None = None,
    **options: Unpack[Options],
) -> Preview:
    """Shows what releases would return. It is not private: give a public guess at the reward."""
    given = dict(epsilon=epsilon, delta=delta, sensitivity=sensitivity, protect=protect)
    return Preview(*run("release", options, preview=True, world=core_of(world), **given))
