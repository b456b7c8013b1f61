"""A Gymnasium environment's table P, where that table is what an agent meets."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ._arrays import numbers, whole_numbers
from ._sampled_steps import difference_from_table

# These count, check, record or limit episodes. Each passes on states, actions and rewards as they
# are. "Wrapper" stands for any subclass that has neither a step nor a reset of its own.
_HARMLESS = {
    *(
        (package, name)
        for package in ("gymnasium", "gym")
        for name in (
            "Wrapper",
            "Autoreset",
            "HumanRendering",
            "OrderEnforcing",
            "PassiveEnvChecker",
            "RecordEpisodeStatistics",
            "RecordVideo",
            "RenderCollection",
            "TimeLimit",
        )
    ),
    ("stable_baselines3", "Monitor"),
}
_REMEDY = "Write what an agent really meets into P, or give those arrays to World.from_arrays"


def gymnasium() -> Any:
    try:
        import gymnasium
    except ImportError as error:
        raise ImportError("this needs Gymnasium: pip install gymnasium") from error
    return gymnasium


def _package(kind: type) -> str:
    return kind.__module__.partition(".")[0]


def _authors(env: Any, method: str) -> list[type]:
    """The classes that define it, from the one in force. One set on the object has no class."""
    on_object = [object] if method in getattr(env, "__dict__", ()) else []
    return on_object + [kind for kind in type(env).__mro__ if method in vars(kind)]


def _is_harmless(wrapper: Any) -> bool:
    found = [_authors(wrapper, method)[:1] for method in ("step", "reset")]
    gym = gymnasium()
    if type(wrapper) is gym.wrappers.FlattenObservation:  # State i becomes the i-th unit vector.
        return bool(found == [[gym.ObservationWrapper]] * 2)
    return all(kinds and (_package(kinds[0]), kinds[0].__name__) in _HARMLESS for kinds in found)


def _refuse_what_the_table_omits(env: Any, inner: Any, name: str) -> None:
    while env is not inner:
        if not _is_harmless(env):
            raise ValueError(
                f"{name}: the wrapper {type(env).__name__} may change the world, but not its table "
                f"P. {_REMEDY}. If it keeps the states' numbers, the actions and the rewards as "
                "they are, give env.unwrapped"
            )
        env = env.env
    for method in ("step", "reset"):
        kinds = _authors(inner, method)
        replaced = [kind.__module__ for kind in kinds[1:]]
        if object in kinds or any(m.startswith(("gymnasium.envs.", "gym.envs.")) for m in replaced):
            raise ValueError(
                f"{name}: this {type(inner).__name__} replaces the {method} that its table P was "
                f"written for, and so may be another world. Keep the original {method} and change "
                "P or initial_state_distrib, or give the arrays to World.from_arrays"
            )
    if getattr(inner, "fickle_passenger", False) and getattr(inner, "fickle_probability", 1) > 0:
        raise ValueError(
            f"{name}: a fickle passenger changes the world, but not its table P. Make it with "
            "fickle_passenger=False"
        )


def _rows(P: Any, name: str) -> list[tuple[Any, ...]]:
    def entries(table: Any) -> Any:
        return table.items() if isinstance(table, Mapping) else enumerate(table)

    try:
        return [
            (state, action, after, ends, chance, reward)
            for state, actions in entries(P)
            for action, outcomes in entries(actions)
            for chance, after, reward, ends in outcomes
        ]
    except (TypeError, ValueError):
        form = "P[state][action] must list (probability, next state, reward, terminated)"
        raise ValueError(f"{name}: {form}") from None


def from_environment(env: Any) -> dict[str, Any]:
    gym = gymnasium()
    if isinstance(env, str):
        try:
            env = gym.make(env)
        except gym.error.Error as error:
            raise ValueError(f"{env}: {error}") from None
    inner = getattr(env, "unwrapped", env)
    name = getattr(getattr(inner, "spec", None), "id", type(inner).__name__).replace("/", "-")
    if not hasattr(inner, "P") or not hasattr(inner, "initial_state_distrib"):
        raise ValueError(
            f"{name}: it lacks the table P or initial_state_distrib. For a finite world, give its "
            "arrays to World.from_arrays; for any other, see PrivateLearner"
        )
    _refuse_what_the_table_omits(env, inner, name)
    table = numbers(_rows(inner.P, name), f"{name}, P").reshape(-1, 6)
    moves = whole_numbers(table[:, :4], f"{name}, P")
    start = numbers(inner.initial_state_distrib, f"{name}, initial_state_distrib")
    actions = int(moves[:, 1].max(initial=0)) + 1
    offered = getattr(getattr(inner, "action_space", None), "n", actions)
    if offered > actions:
        raise ValueError(f"{name}: it has {offered} actions, and its table P {actions}. {_REMEDY}")
    # An object that only holds a table has nothing to disagree with.
    if steppers := [kind for kind in _authors(inner, "step") if kind is not gym.Env]:
        is_own = _package(steppers[0]) not in ("gymnasium", "gym")
        if difference := difference_from_table(inner, moves, table[:, 4:], start, is_own):
            raise ValueError(f"{name}: {difference}. {_REMEDY}")
    return {
        "name": name,
        "state_count": start.size,
        "action_count": actions,
        "moves": moves,
        "numbers": table[:, 4:].copy(),
        "start": start,
    }
