"""Builds an ONNX model a node at a time."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._tables import Path

# Old enough for any runtime of recent years.
_OPERATOR_SETS = {"": 17, "ai.onnx.ml": 3}
_FORMAT_VERSION = 8


class Graph:
    def __init__(self) -> None:
        try:
            import onnx
        except ImportError as error:
            raise ImportError("to_onnx needs the package onnx: pip install onnx") from error
        self._onnx: Any = onnx
        self._parts: dict[str, list[Any]] = {
            part: [] for part in ("nodes", "inputs", "outputs", "initializer")
        }

    def _declare(self, part: str, name: str, kind: DTypeLike, shape: tuple[int, ...]) -> None:
        helper = self._onnx.helper
        code = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._parts[part].append(helper.make_tensor_value_info(name, code, ["batch", *shape]))

    def input(self, name: str, kind: DTypeLike, *shape: int) -> str:
        """`shape` is that of one member of the batch."""
        self._declare("inputs", name, kind, shape)
        return name

    def output(self, name: str, source: str, kind: DTypeLike, *shape: int) -> None:
        self._parts["nodes"].append(self._onnx.helper.make_node("Identity", [source], [name]))
        self._declare("outputs", name, kind, shape)

    def _named(self, operand: Any) -> str:
        if isinstance(operand, str):
            return operand
        constants = self._parts["initializer"]
        name = f"constant_{len(constants)}"
        constants.append(self._onnx.numpy_helper.from_array(np.asarray(operand), name))
        return name

    def node(self, operator: str, *operands: Any, **attributes: Any) -> str:
        """An operand is an array, or the name that an earlier call returned."""
        domain, _, kind = operator.rpartition(".")
        nodes, names = self._parts["nodes"], [self._named(operand) for operand in operands]
        name = f"{kind}_{len(nodes)}"
        nodes.append(self._onnx.helper.make_node(kind, names, [name], domain=domain, **attributes))
        return name

    def save(self, path: Path, metadata: Mapping[str, str]) -> None:
        helper = self._onnx.helper
        domains = sorted({node.domain for node in self._parts["nodes"]})
        model = helper.make_model(
            helper.make_graph(name="policy", **self._parts),
            producer_name="tacit",
            ir_version=_FORMAT_VERSION,
            opset_imports=[helper.make_opsetid(name, _OPERATOR_SETS[name]) for name in domains],
        )
        helper.set_model_props(model, metadata)
        self._onnx.save(model, os.fspath(path), format="protobuf")
