"""The forms in which a policy can be given."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import numbers, require, whole_numbers
from ._results import Hidden, Release, Run
from ._tables import Path, Table, as_file, is_path, is_table
from ._world import World, core_of

Policy: TypeAlias = "ArrayLike | Path | Table | Run | Release | Hidden"
Trajectories: TypeAlias = "tuple[ArrayLike, ArrayLike] | Path | Table"
# A kind, and then a path or arrays.
Packed: TypeAlias = tuple[Any, ...]


def packed(world: World, kind: str, given: Any, place: str) -> Packed:
    """Of an array, a file or a result. A grid's array may have the grid's shape."""
    if isinstance(given, Run | Release | Hidden):
        given = given.q_values if kind == "q_values" and isinstance(given, Run) else given.policy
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


@contextmanager
def one_policy(world: World, verb: str, **forms: Any) -> Iterator[Packed]:
    """The one form that was given. It may also be a table, or a dictionary from state to action."""
    core_of(world)
    given = {kind: form for kind, form in forms.items() if form is not None}
    if len(given) != 1:
        raise ValueError(f"{verb}: give either --policy, --logits, --q-values or --trajectories")
    [(kind, form)] = given.items()
    if isinstance(form, Release):
        form = form.policy
    if kind == "policy" and isinstance(form, Mapping) and all(map(np.isscalar, form.values())):
        form = {"state": list(form), "action": list(form.values())}
    # A frame without a column of states is a plain array, as pandas.DataFrame(q_values) is.
    if is_table(form) and not isinstance(form, dict) and not any(isinstance(n, str) for n in form):
        form = np.asarray(form)
    with as_file(form, kind) as file:
        yield packed(world, kind, file, kind)
