"""Arrays, dense or sparse, as the list of transitions that the library checks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from ._arrays import Flags, Floats, numbers, whole_numbers
from ._sparse import Entries, Places, entries_of, is_sparse, is_sparse_list

# How P was given: as [state, action, next state], as a matrix [state, next state] for each action,
# or as one matrix with the row state * actions + action.
Layout = Literal["plain", "per action", "stacked"]


def _require(holds: Flags, places: Places, values: Floats, place: str, need: str) -> None:
    if not holds.all():
        first = np.argmin(holds)
        raise ValueError(
            f"{place}{[int(axis[first]) for axis in places]}: {need}, not {values[first]}"
        )


def _is_per_action(shape: tuple[int, ...], place: str) -> bool:
    """Of a list of sparse matrices, which may also have one [action, next state] for each state."""
    if len(shape) != 3 or shape[1] != shape[2]:
        return False
    if shape[0] == shape[1] > 1:
        raise ValueError(
            f"{place}: with as many actions as states, its matrices may be one for each action or "
            "one for each state. Give one matrix with the row state * actions + action: "
            f"scipy.sparse.hstack({place}).reshape(-1, {shape[0]}) in the first case, and "
            f"scipy.sparse.vstack({place}) in the second"
        )
    return True


def _chances(P: Any) -> tuple[Entries, Layout]:
    chances = entries_of(P, "P")
    shape = chances.shape
    if is_sparse_list(P) and _is_per_action(shape, "P"):
        return chances.transpose((1, 0, 2)), "per action"
    if is_sparse(P) and len(shape) == 2:
        rows, states = shape
        if states == 0 or rows % states != 0:
            raise ValueError(
                f"P: its shape is {shape}, and a sparse matrix needs (states * actions, states), "
                "with the row state * actions + action. Leave a row empty where a state lacks an "
                "action"
            )
        return chances.reshape((states, rows // states, states)), "stacked"
    if len(shape) != 3 or shape[0] != shape[2]:
        swapped = len(shape) == 3 and shape[1] == shape[2]
        axes = "(1, 0, 2)" if is_sparse(P) else "1, 0, 2"
        hint = f"; if actions come first, give P.transpose({axes})" if swapped else ""
        raise ValueError(f"P: its shape is {shape}, and it needs (states, actions, states){hint}")
    return chances, "plain"


def _paid(given: Any, shape: tuple[int, ...], layout: Layout, moves: Places, place: str) -> Floats:
    """What each move pays. The other entries may hold anything."""
    is_list = is_sparse_list(given)
    rewards = entries_of(given, place) if is_list or is_sparse(given) else numbers(given, place)
    states, actions, _ = shape
    state, action, after = moves
    # For each shape that it may have, the moves' places in it.
    forms: dict[tuple[int, ...], Places] = {shape: moves, shape[:2]: moves[:2]}
    if layout == "stacked":
        row = state * actions + action
        forms |= {(states * actions, states): (row, after), (states * actions,): (row,)}
    if layout == "per action" or is_list and _is_per_action(rewards.shape, place):
        forms[actions, states, states] = action, state, after
    if rewards.shape not in forms:
        needed = " or ".join(map(str, forms))
        raise ValueError(f"{place}: its shape is {rewards.shape}, and P needs {needed}")
    places = forms[rewards.shape]
    paid = rewards.at(places) if isinstance(rewards, Entries) else rewards[places]
    _require(np.abs(paid) <= 1e9, places, paid, place, "a reward is at most 1e9 in size")
    return paid


def _state_mask(given: Any, states: int, place: str) -> Flags:
    """From a mask, one state or a list of states."""
    listed = whole_numbers(given, place)
    if np.asarray(given).dtype == bool or listed.size == states > 2 and listed.max() <= 1:
        if listed.shape != (states,):
            raise ValueError(f"{place}: its shape is {listed.shape}, and a mask needs {(states,)}")
        return np.asarray(listed != 0)
    if listed.ndim > 1 or np.any((listed < 0) | (listed >= states)):
        raise ValueError(f"{place}: it must name states, which run from 0 to {states - 1}")
    return np.isin(np.arange(states), listed)


def from_arrays(P: Any, R: Any, start: Any, terminal: Any, parts: Any) -> dict[str, Any]:
    entries, layout = _chances(P)
    shape, moves, chances = entries.shape, entries.places(), entries.values
    if terminal is not None:
        goes_on = ~_state_mask(terminal, shape[0], "terminal")[moves[0]]
        moves, chances = tuple(axis[goes_on] for axis in moves), chances[goes_on]
    _require((chances > 0) & (chances < np.inf), moves, chances, "P", "a chance is from 0 to 1")
    if not isinstance(parts, Mapping | None):
        raise ValueError("parts: it must be a mapping from names to arrays")
    rewards = [("R", R), *((f"parts[{name!r}]", part) for name, part in (parts or {}).items())]
    paid = [_paid(given, shape, layout, moves, place) for place, given in rewards]
    if start is not None:
        start = numbers(start, "start")
        if start.ndim == 0:
            start = _state_mask(start, shape[0], "start").astype(np.float64)
    rows = np.column_stack([*moves, np.zeros(len(chances), dtype=int)])
    return {
        "state_count": shape[0],
        "action_count": shape[1],
        "moves": np.ascontiguousarray(rows, dtype=np.int32),
        "numbers": np.column_stack([chances, *paid]),
        "part_names": list(parts or {}),
        "start": start,
    }
