"""From a net's outputs to actions. Without a generator, a head takes its best action."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._columns import text_of
from ._policy_inputs import Singles

if TYPE_CHECKING:
    from ._onnx import Graph


class Choice:
    """One of several actions. With `is_partial`, outputs that are all -inf choose None."""

    def __init__(self, names: Sequence[Any], is_partial: bool = False) -> None:
        self._count, self._is_partial = len(names), is_partial
        are_whole = not is_partial and all(
            type(name) is int and abs(name) < 2**63 for name in names
        )
        self._names = np.array([None] * is_partial + list(names), np.int64 if are_whole else object)

    def actions(self, outputs: Singles, random: np.random.Generator | None) -> NDArray[Any]:
        if random is not None:
            # The largest logit under Gumbel noise is a draw from the softmax.
            with np.errstate(divide="ignore"):
                outputs = outputs - np.log(-np.log(random.random(outputs.shape, np.float32)))
        if self._is_partial:
            outputs = np.pad(outputs, [(0, 0), (1, 0)], constant_values=-np.inf)
        chosen: NDArray[Any] = self._names[outputs.argmax(axis=1)]
        return chosen

    def add_to(self, graph: Graph, outputs: str, samples: bool) -> None:
        if samples:
            logarithm = graph.node("Log", graph.input("uniform", np.float32, self._count))
            outputs = graph.node("Sub", outputs, graph.node("Log", graph.node("Neg", logarithm)))
        if self._is_partial:
            outputs = graph.node("Pad", outputs, np.array([0, 1, 0, 0]), np.float32(-np.inf))
        places = graph.node("ArgMax", outputs, axis=1, keepdims=0)
        names = self._names
        if names.dtype == object:
            names = np.array([text_of(name) for name in names], object)
        graph.output("action", graph.node("Gather", names, places), names.dtype)


class Bounded:
    """Several numbers, each between its bounds, with a normal draw around the net's mean."""

    def __init__(self, terms: Mapping[str, Any], size: int) -> None:
        self._low, self._high, self._deviation = (
            np.array(terms[key], np.float32).reshape(size) for key in ("low", "high", "deviation")
        )
        self._half_range = (self._high - self._low) / 2
        self._squashes = {"clip": False, "tanh": True}[terms["squash"]]

    def actions(self, outputs: Singles, random: np.random.Generator | None) -> NDArray[Any]:
        values = np.tanh(outputs) if self._squashes else outputs
        if random is not None:
            values = values + self._deviation * random.standard_normal(values.shape, np.float32)
        # Clipped last, since rounding could otherwise pass a bound.
        return np.clip(self._low + (values + 1) * self._half_range, self._low, self._high)

    def add_to(self, graph: Graph, outputs: str, samples: bool) -> None:
        values = graph.node("Tanh", outputs) if self._squashes else outputs
        if samples:
            normal = graph.input("normal", np.float32, len(self._low))
            values = graph.node("Add", values, graph.node("Mul", normal, self._deviation))
        above = graph.node("Mul", graph.node("Add", values, np.float32(1)), self._half_range)
        unclipped = graph.node("Add", above, self._low)
        action = graph.node("Min", graph.node("Max", unclipped, self._low), self._high)
        graph.output("action", action, np.float32, len(self._low))


def head_of(actions: Mapping[str, Any] | None, outputs: int) -> Choice | Bounded:
    """`actions` is that member of a file's metadata or of a run's record."""
    if actions is None:
        return Choice(range(outputs))
    if "names" not in actions:
        return Bounded(actions, outputs)
    if len(actions["names"]) != outputs:
        raise ValueError(f"it names {len(actions['names'])} actions, and has {outputs} outputs")
    return Choice(actions["names"])
