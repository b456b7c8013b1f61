"""From a policy's observations to the numbers that its net takes."""

from __future__ import annotations

import contextlib
import datetime
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import numbers, require
from ._columns import text_of
from ._policy_features import Features

if TYPE_CHECKING:
    from ._onnx import Graph

Singles: TypeAlias = NDArray[np.float32]


class Inputs(Protocol):
    def rows(self, observation: Any) -> tuple[Singles, bool]:
        """A row of inputs for each observation, and whether a batch was given."""

    def add_to(self, graph: Graph) -> str:
        """Does the same in ONNX, and returns the name of the rows."""


class Numbers:
    """An observation of `width` numbers, which enter as (observation - centre) / scale."""

    def __init__(self, width: int, centre: ArrayLike = 0, scale: ArrayLike = 1) -> None:
        self._width = width
        self._centre, self._scale = np.asarray(centre, np.float32), np.asarray(scale, np.float32)

    def rows(self, observation: Any) -> tuple[Singles, bool]:
        given = np.atleast_1d(numbers(observation, "observation"))
        if given.ndim > 2 or given.shape[-1] != self._width:
            raise ValueError(
                f"observation: its shape is {given.shape}, and this policy takes "
                f"({self._width},), or (n, {self._width}) for a batch"
            )
        is_finite = np.abs(given) <= np.finfo(np.float32).max
        require(is_finite, given, "observation", "a finite number is needed")
        rows = np.atleast_2d(given).astype(np.float32)
        return (rows - self._centre) / self._scale, given.ndim == 2

    def add_to(self, graph: Graph) -> str:
        rows = graph.input("observation", np.float32, self._width)
        if not self._centre.any() and (self._scale == 1).all():
            return rows
        return graph.node("Div", graph.node("Sub", rows, self._centre), self._scale)


def _key(state: Any) -> str:
    """As in a file, where 1.0 is 1."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", text_of(state))


class States:
    """A state of a finite world, which picks its row of `table`.

    With `is_partial`, any other state is allowed too, and its row is all -inf.
    """

    def __init__(self, names: Sequence[Any], table: Singles, is_partial: bool = False) -> None:
        self._names, self._is_partial = list(names), is_partial
        self._table = table[: len(names)]
        if is_partial:
            self._table = np.vstack([self._table, np.full(table.shape[1], -np.inf, np.float32)])
        self._places: dict[Any, int] = {_key(name): place for place, name in enumerate(names)}
        for text, place in list(self._places.items()):
            # A file may spell a truth value or a time in several ways.
            if text.lower() in ("true", "false"):
                self._places[text.lower() == "true"] = place
            elif re.match(r"\d{4}-\d\d-\d\d", text):
                with contextlib.suppress(ValueError):
                    self._places[datetime.datetime.fromisoformat(text)] = place
        self._takes_places = not is_partial and not any(type(name) is int for name in names)

    def _place(self, state: Any) -> int:
        try:
            key = _key(state)
        except TypeError as error:
            raise ValueError(f"observation: {error}") from None
        if key in self._places:
            return self._places[key]
        if isinstance(state, bool | np.bool_ | datetime.datetime) and state in self._places:
            return self._places[state]
        if self._takes_places and type(state) is int and 0 <= state < len(self._names):
            return state
        if self._is_partial and key:
            return len(self._names)
        some = ", ".join(map(repr, self._names[:5])) + ", ..." * (len(self._names) > 5)
        raise ValueError(f"observation: there is no state {state!r}; the states are {some}")

    def rows(self, observation: Any) -> tuple[Singles, bool]:
        if isinstance(observation, Mapping) or hasattr(observation, "columns"):
            if "state" not in getattr(observation, "column_names", observation):
                raise ValueError("observation: a table of states needs the column 'state'")
            observation = observation["state"]
        # A list may mix numbers with text. An array's own type says how its values are spelt.
        given = np.asarray(observation, object if isinstance(observation, list | tuple) else None)
        if given.ndim > 1:
            raise ValueError(f"observation: its shape is {given.shape}; give a state or a list")
        if given.dtype.kind in "mM":
            given = given.astype(f"{given.dtype.kind}8[us]").astype(object)
        states = [s.item() if isinstance(s, np.integer | np.str_) else s for s in given.ravel()]
        return self._table[[self._place(state) for state in states]], given.ndim == 1

    def add_to(self, graph: Graph) -> str:
        are_whole = bool(self._names) and all(type(name) is int for name in self._names)
        states = graph.input("observation", np.int64 if are_whole else np.str_)
        # An attribute may not be empty, and no state has an empty name.
        keys = self._names if are_whole else [_key(name) for name in self._names] or [""]
        # Past the table's end, an unknown state is an error of the runtime's.
        places = graph.node(
            "ai.onnx.ml.LabelEncoder",
            states,
            values_int64s=list(range(len(keys))),
            default_int64=len(self._names),
            **{"keys_int64s" if are_whole else "keys_strings": keys},
        )
        return graph.node("Gather", self._table, places)


def inputs_of(about: Mapping[str, Any], width: int) -> Inputs:
    """For a net of `width` inputs, from its file's metadata or its run's record."""
    if about.get("features"):
        return Features(about["features"], width)
    return Numbers(width)
