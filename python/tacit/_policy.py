"""A trained policy, ready to act."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import numbers
from ._history import History
from ._onnx import Graph
from ._policy_heads import Bounded, Choice
from ._policy_inputs import Inputs, Singles
from ._tables import Path


@dataclass(frozen=True)
class Net:
    """Each layer is a matrix [outputs, inputs] and its biases. Without any, inputs pass through."""

    layers: Sequence[tuple[Singles, Singles]] = ()
    is_tanh: bool = False

    def outputs(self, values: Singles) -> Singles:
        for index, (matrix, biases) in enumerate(self.layers):
            if index > 0:
                values = np.tanh(values) if self.is_tanh else np.maximum(values, 0)
            values = values @ matrix.T + biases
        return values

    def add_to(self, graph: Graph, values: str) -> str:
        for index, (matrix, biases) in enumerate(self.layers):
            if index > 0:
                values = graph.node("Tanh" if self.is_tanh else "Relu", values)
            values = graph.node("Gemm", values, matrix, biases, transB=1)
        return values


class Policy:
    """What `load_policy` returns. It takes and gives the world's own units and names."""

    def __init__(
        self,
        source: str,
        inputs: Inputs,
        net: Net,
        head: Choice | Bounded,
        *,
        samples: bool = False,
        gives_q_values: bool = False,
        certificate: Mapping[str, Any] | None = None,
        history: Mapping[str, Any] | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> None:
        self._history, self._metadata = history, metadata
        self._source, self._inputs, self._net, self._head = source, inputs, net, head
        self._samples, self._gives_q_values = samples, gives_q_values
        self._certificate = None if certificate is None else dict(certificate)

    @property
    def samples(self) -> bool:
        """Whether the policy is meant to draw its actions, and so does by default."""
        return self._samples

    @property
    def certificate(self) -> dict[str, Any] | None:
        """The terms of its guarantee, as a dictionary, if any were stored with it."""
        return None if self._certificate is None else dict(self._certificate)

    def new_history(self) -> History:
        """For the start of an episode, where the policy is a hider of the identity study's PPO."""
        if self._history is None:
            raise ValueError("this policy keeps no history")
        return History(self._history)

    def _with_history(self, observation: Any, history: History | Sequence[History] | None) -> Any:
        if history is None and self._history is None:
            return observation
        if history is None or self._history is None:
            need = "no history" if self._history is None else "one from its new_history()"
            raise ValueError(f"history: this policy takes {need}")
        past = history.values if isinstance(history, History) else [own.values for own in history]
        return np.concatenate([np.atleast_1d(numbers(observation, "observation")), past], axis=-1)

    def _draws(self, sample: bool | None) -> bool:
        if sample and self._gives_q_values:
            raise ValueError("sample: this policy's net gives Q-values, and no chances to draw by")
        return self._samples if sample is None else sample

    def act(
        self,
        observation: Any,
        *,
        sample: bool | None = None,
        seed: int | np.random.Generator | None = None,
        history: History | Sequence[History] | None = None,
    ) -> Any:
        """The action for one observation, or an array of actions for a batch.

        In a finite world, an observation is a state's name. A release from logs gives None where
        the logged behaviour is to be kept. With features, give a table that has their columns, one
        row as a dictionary, or their values in order.

        sample: whether to draw the action, or take the best. By default it is `samples`.
        seed: makes the draws repeatable. A number starts the same draws at each call, so for the
            steps of an episode give one `numpy.random.Generator`.
        history: for a policy that keeps one; with a batch, a list of them.
        """
        random = np.random.default_rng(seed) if self._draws(sample) else None
        rows, is_batch = self._inputs.rows(self._with_history(observation, history))
        actions = self._head.actions(self._net.outputs(rows), random)
        if is_batch:
            return actions
        return actions[0] if actions.ndim == 2 else actions.item()

    def to_onnx(self, path: Path, *, sample: bool | None = None) -> None:
        """Writes an ONNX model from a batch `observation` to a batch `action`. It needs `onnx`.

        A policy with named features takes an input for each column instead: float64 with NaN for a
        missing number, or text. A model that draws its actions takes its random numbers as a
        further input, with one for each of the net's outputs: `normal` for continuous actions, and
        else `uniform`, in [0, 1). Where the policy keeps a history, each observation ends with the
        history's `values`.
        """
        graph = Graph()
        outputs = self._net.add_to(graph, self._inputs.add_to(graph))
        self._head.add_to(graph, outputs, self._draws(sample))
        terms = self._certificate
        graph.save(path, {} if terms is None else {"certificate": json.dumps(terms)})

    def __repr__(self) -> str:
        return f"<Policy of {self._source}>"
