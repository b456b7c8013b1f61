"""The forms in which a policy can be given."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import numbers, require, whole_numbers
from ._columns import column_of, text_of
from ._labels import as_names, is_unlabelled
from ._results import Hidden, Release, Run
from ._tables import Columns, Path, Table, as_input, is_pandas, is_path
from ._world import World, core_of

Policy: TypeAlias = "ArrayLike | Path | Table | Run | Release | Hidden"
Trajectories: TypeAlias = "tuple[ArrayLike, ArrayLike] | Path | Table"
# A kind, and then a path, a table or arrays.
Packed: TypeAlias = tuple[Any, ...]


_VALUE_COLUMNS = {"policy": "probability", "logits": "logit", "q_values": "q"}


def _from_series(world: World, kind: str, series: Any, place: str) -> Any:
    """Its index holds the states, or the states and the actions."""
    if series.index.nlevels == 2:
        states, actions = (series.index.get_level_values(level).tolist() for level in (0, 1))
        if series.index.names == ["action", "state"]:
            states, actions = actions, states
        values = {_VALUE_COLUMNS[kind]: series.to_numpy()}
    else:
        if is_unlabelled(series.index, len(world.states)) and series.dtype.kind in "iuf":
            return series.to_numpy(float, na_value=np.nan)
        if kind != "policy":
            raise ValueError(f"{place}: it needs a value for each state and action")
        left_out = series.isna() | (series.isin([-1]) & (-1 not in world.actions))
        states, actions = series.index[~left_out].tolist(), series[~left_out].tolist()
        values = {}
    if series.index.names[0] != "state":
        is_plain = is_unlabelled(series.index, len(world.states))
        by_place = [world.states[state] for state in states] if is_plain else None
        states = by_place or as_names(states, world.states, place, "states")
    if series.name != "action" and "action" not in series.index.names:
        actions = as_names(actions, world.actions, place, "actions")
    return {"state": states, "action": actions, **values}


def _is_grid(world: World, frame: Any) -> bool:
    sizes = len(world.tiles), len(world.tiles[0])
    return all(
        len(axis) == size and set(axis) == set(range(size))
        for axis, size in zip(frame.axes, sizes, strict=True)
    )


def _with_states(world: World, given: Any, table: Columns, place: str) -> Columns:
    """A frame without a column of states has them in its index, or else is in the world's order."""
    states, actions = world.states, world.actions
    [columns, *further] = table.parts
    if is_pandas(given) and is_unlabelled(given.columns, len(actions)):
        for column, action in zip(columns[-len(actions) :], actions, strict=True):
            column.name = f"q_{text_of(action)}"
    elif is_pandas(given):
        names = as_names(given.columns.tolist(), actions, place, "actions")
        for column, label, name in zip(
            columns[::-1], given.columns[::-1], names[::-1], strict=False
        ):
            column.name = column.name if name is label else text_of(name)
    named = [column.name for column in columns if column.name]
    is_all_used = len(named) == len(actions) or named == ["action"]
    if table.find("state") not in (None, *actions) or further or not is_all_used:
        return table
    if is_pandas(given) and not is_unlabelled(given.index, len(states)):
        if given.index.name is not None:
            return table
        labels = as_names(given.index.tolist(), states, place, "states")
    elif unnamed := [column.labels() for column in columns if not column.name]:
        if len(unnamed) > 1 or unnamed[0] is None:
            return table
        is_in_order = unnamed[0] == list(range(len(states)))
        labels = states if is_in_order else as_names(unnamed[0], states, place, "states")
    elif all(column.cells is not None and len(column.cells) == len(states) for column in columns):
        labels = states
    else:
        return table
    return Columns(table.name, [[column_of("state", labels), *columns]])


def packed(world: World, kind: str, given: Any, place: str) -> Packed:
    """Of an array, a table, a file or a result. A grid's array may have the grid's shape."""
    if isinstance(given, Run | Release | Hidden):
        given = given.q_values if kind == "q_values" and isinstance(given, Run) else given.policy
    if kind == "policy" and isinstance(given, Mapping) and not any(map(np.ndim, given.values())):
        given = {"state": list(given), "action": list(given.values())}
    if is_pandas(given) and kind != "trajectories":
        if world.tiles and given.ndim == 2 and _is_grid(world, given):
            given = given.sort_index().sort_index(axis=1).to_numpy()
        elif given.ndim == 1 or given.columns.tolist() == [0]:
            given = _from_series(world, kind, given if given.ndim == 1 else given[0], place)
    table = as_input(given, place)
    if isinstance(table, Columns):
        # A dictionary's keys may be states or actions, so it must name its column of states.
        is_frame = kind != "trajectories" and not isinstance(given, Mapping | list | tuple)
        return kind, _with_states(world, given, table, place) if is_frame else table
    if is_path(given):
        return kind, os.fspath(given)
    if kind == "trajectories":
        if not isinstance(given, tuple) or len(given) != 2:
            raise ValueError(f"{place}: give a file, a table, or the tuple (states, actions)")
        seen = (
            whole_numbers(given[0], f"{place}, states"),
            whole_numbers(given[1], f"{place}, actions"),
        )
        if seen[0].shape != seen[1].shape:
            raise ValueError(f"{place}: it needs as many actions as states")
        return kind, *seen
    array = numbers(given, place)
    states, actions = world._shape
    grid = (
        [(states,), (len(world.tiles), states // len(world.tiles))] if world.tiles else [(states,)]
    )
    if array.shape[:-1] in grid and array.shape[-1] == actions:
        return kind, array
    if kind == "policy" and array.shape in [*grid, (states, 1)]:
        array[np.isnan(array)] = -1
        need = f"an action is a whole number from 0 to {actions - 1}"
        require(np.isin(array, np.arange(-1, actions)), array, place, need)
        return "actions", array.astype(np.int32)
    needs = f"{(states, actions)}" + (f", or {(states,)} for actions" if kind == "policy" else "")
    hint = "; transpose it, so that each row is a state" if array.shape == (actions, states) else ""
    raise ValueError(f"{place}: its shape is {array.shape}, and this world needs {needs}{hint}")


def one_policy(world: World, verb: str, **forms: Any) -> Packed:
    """The one form that was given."""
    core_of(world)
    given = {kind: form for kind, form in forms.items() if form is not None}
    if len(given) != 1:
        raise ValueError(f"{verb}: give either --policy, --logits, --q-values or --trajectories")
    [(kind, form)] = given.items()
    return packed(world, kind, form, kind)
