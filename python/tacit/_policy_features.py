"""From a table's columns to the inputs of a net that was learnt from a log with features."""

from __future__ import annotations

import contextlib
import datetime
import math
import re
import unicodedata
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._columns import FORMULA_GUARD, Column, column_of
from ._tables import as_input, is_pandas, is_table

if TYPE_CHECKING:
    from ._onnx import Graph

# host/data/log_features.cpp reads a log's cells in the same way.
_MISSING = frozenset(["n/a", "na", "nan", "null", "none", "<na>", "nat", "#n/a", "?"])
_NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)", re.ASCII | re.I)
_GROUPED = re.compile(
    r"-?[1-9]\d{0,2}([,. '\xa0\u202f])\d{3}(?:\1\d{3})*((?!\1)[.,]\d*)?", re.ASCII
)

Cells = tuple[NDArray[np.float64], NDArray[Any]]
"""Each row's number or NaN, and its name: None beside a number, and empty if it is missing."""


def _number_in(text: str) -> float:
    plain = text.replace("−", "-").replace(",", ".")
    if plain.endswith("%"):
        plain = plain[:-1].strip() + "e-2"
    if _NUMBER.fullmatch(plain):
        return float(plain)
    if (grouped := _GROUPED.fullmatch(text)) and (grouped[1] != "." or grouped[2]):
        return float(text.replace(grouped[1], "").replace(",", "."))
    if re.match(r"\d{4}-\d\d-\d\d", text):
        with contextlib.suppress(ValueError):
            moment = datetime.datetime.fromisoformat(text.replace("Z", "+00:00"))
            return moment.replace(tzinfo=moment.tzinfo or datetime.timezone.utc).timestamp()
    return {"true": 1.0, "false": 0.0}.get(text.lower(), math.nan)


def _cells_of(column: Column) -> Cells:
    if column.cells is None:
        raise ValueError(f"observation: column {column.name!r} cannot be read: {column.cause}")
    if column.names is None:
        numbers = column.cells.astype(np.float64) / (1e6 if column.kind == "times" else 1)
        names = np.full(len(numbers), "", object)
    else:
        texts = [text.strip() for text in column.names]
        numbers = np.array(list(map(_number_in, texts)), np.float64)[column.cells]
        texts = ["" if t.lower() in _MISSING else re.sub(FORMULA_GUARD, "", t) for t in texts]
        names = np.array(texts, object)[column.cells]
    if column.missing is not None:
        numbers[column.missing], names[column.missing] = np.nan, ""
    names[~np.isnan(numbers)] = None
    return numbers, names


def _column_key(name: Any) -> str:
    return re.sub("[ -]", "_", unicodedata.normalize("NFC", str(name).strip().casefold()))


class Features:
    """`terms` is the member `features` of a file's metadata, or of a run's record."""

    def __init__(self, terms: Mapping[str, Any], width: int) -> None:
        self._columns: list[str] = terms["columns"]
        self._inputs: list[dict[str, Any]] = terms["inputs"]
        self._limit = float(terms["limit"])
        if len(self._inputs) != width:
            raise ValueError(f"it lists {len(self._inputs)} inputs, and its net has {width}")

    def _from_table(self, table: Any) -> list[Cells]:
        parts = as_input(table, "observation").parts
        cells = []
        for name in self._columns:
            found = [
                [c for c in part if _column_key(c.name) == _column_key(name)] for part in parts
            ]
            if any(len(own) != 1 for own in found):
                raise ValueError(f"observation: this policy needs one column named {name!r}")
            numbers, names = zip(*(_cells_of(own[0]) for own in found), strict=True)
            cells.append((np.concatenate(numbers), np.concatenate(names)))
        if len({len(numbers) for numbers, _ in cells}) > 1:
            raise ValueError("observation: its columns differ in length")
        return cells

    def _read(self, given: Any) -> tuple[list[Cells], bool]:
        if is_pandas(given) and given.ndim == 1 and given.index.dtype.kind not in "iu":
            given = given.to_dict()
        if isinstance(given, Mapping) and all(np.ndim(value) == 0 for value in given.values()):
            return self._from_table([given]), False
        if is_table(given):
            return self._from_table(given), True
        if hasattr(given, "detach"):
            given = given.detach().cpu().numpy()  # A tensor of PyTorch's.
        array = np.atleast_1d(np.asarray(given, None if hasattr(given, "dtype") else object))
        if array.ndim > 2 or array.shape[-1] != len(self._columns):
            raise ValueError(
                f"observation: its shape is {array.shape}. Give a table, or the values of "
                f"{', '.join(self._columns)} in that order"
            )
        columns = zip(self._columns, np.atleast_2d(array).T, strict=True)
        return [_cells_of(column_of(*column)) for column in columns], array.ndim == 2

    def rows(self, observation: Any) -> tuple[NDArray[np.float32], bool]:
        listed, is_batch = self._read(observation)
        cells = dict(zip(self._columns, listed, strict=True))
        rows = np.empty((len(listed[0][0]), len(self._inputs)), np.float32)
        for place, own in enumerate(self._inputs):
            numbers, names = cells[own["column"]]
            if "name" in own:
                rows[:, place] = names == own["name"]
                continue
            with np.errstate(over="ignore"):
                scaled = ((numbers - own["centre"]) / own["scale"]).clip(-self._limit, self._limit)
            rows[:, place] = np.where(np.isnan(scaled), 0, scaled)
        return rows, is_batch

    def _add_column(self, graph: Graph, column: str, numbers: str | None) -> list[str]:
        inputs = [own for own in self._inputs if own["column"] == column]
        has_number = any("name" not in own for own in inputs)
        if has_number and numbers is None:
            numbers = graph.input(column, np.float64)
        names = None
        if any(own.get("name") for own in inputs) or inputs and numbers is None:
            names = graph.input(column if numbers is None else f"{column}_name", np.str_)
        added = []
        for own in inputs:
            if "name" not in own:
                moved = graph.node("Sub", numbers, np.float64(own["centre"]))
                value = graph.node("Cast", graph.node("Div", moved, np.float64(own["scale"])), to=1)
                limits = np.float32(-self._limit), np.float32(self._limit)
                value = graph.node("Where", graph.node("IsNaN", value), np.float32(0), value)
                added.append(graph.node("Clip", value, *limits))
                continue
            flag: Any = np.float32(1)
            if names is not None:
                labels = dict(keys_strings=[own["name"]], values_floats=[1.0], default_float=0.0)
                flag = graph.node("ai.onnx.ml.LabelEncoder", names, **labels)
            if numbers is not None:
                is_missing = graph.node("IsNaN", graph.node("Cast", numbers, to=1))
                flag = graph.node("Where", is_missing, flag, np.float32(0))
            added.append(flag)
        return [graph.node("Unsqueeze", value, np.array([1])) for value in added]

    def add_to(self, graph: Graph) -> str:
        matrix = None
        if self._columns == [f"obs_{i}" for i in range(len(self._columns))]:
            given = graph.input("observation", np.float32, len(self._columns))
            matrix = graph.node("Cast", given, to=11)  # ONNX's types 1 and 11 are float and double.
        added = []
        for place, column in enumerate(self._columns):
            numbers = matrix and graph.node("Gather", matrix, np.int64(place), axis=1)
            added += self._add_column(graph, column, numbers)
        return graph.node("Concat", *added, axis=1)
