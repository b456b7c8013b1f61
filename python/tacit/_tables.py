"""Tables of any library, as named and typed columns. The library's reader knows what they mean."""

from __future__ import annotations

import datetime
import importlib.util
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._columns import Column, column_of, text_of

Path: TypeAlias = "str | os.PathLike[str]"
Table: TypeAlias = Any
"""A frame of pandas, polars or Arrow, a dictionary of columns, a record array, a list of rows that
are dictionaries, or a list of such tables."""


@dataclass
class Columns:
    name: str
    parts: list[list[Column]]
    partial: tuple[str, ...] = ()
    """In a list of rows, the keys that only some rows have."""
    is_of_rows: bool = False

    @property
    def header(self) -> list[str]:
        return list(dict.fromkeys(column.name for part in self.parts for column in part))

    def find(self, ours: str, rename: Any = None, settings: Any = None) -> str | None:
        """The name of the column that the library reads as `ours`."""
        header = self.header
        renames = {"rename": rename, "set": [] if settings is None else [settings]}
        place = _core.find_column({"header": header, "column": ours, **renames})
        return None if place is None else header[place]

    def read_as(self, ours: tuple[str, ...], rename: Any, settings: Any) -> list[Column]:
        """Of every part that has rows, the columns that the library reads under these names."""
        names = [self.find(name, rename, settings) for name in ours]
        named = (column for part in self.parts for column in part if column.name in names)
        return [column for column in named if column.cells is not None and len(column.cells)]


def meanings_of(columns: list[Column]) -> set[type | None]:
    return {meaning for column in columns for meaning in column.meanings}


def shared_meaning(columns: list[Column]) -> type | None:
    """The one that all their values have, if they agree. A datetime is a date too."""
    found = meanings_of(columns)
    if found == {datetime.date, datetime.datetime}:
        return datetime.date
    return found.pop() if len(found) == 1 else None


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def is_pandas(value: object) -> bool:
    return hasattr(value, "iloc") and hasattr(value, "index")


def _is_frame(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.names is not None
    if isinstance(value, Mapping) or is_pandas(value):
        return getattr(value, "ndim", 2) == 2
    return any(hasattr(type(value), name) for name in ("columns", "column_names", "read_all"))


def is_table(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and all(map(_is_frame, value))
    return _is_frame(value)


def _is_parquet(path: Path) -> bool:
    if os.fspath(path).lower().endswith((".parquet", ".pq")):
        return os.path.exists(path)
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        return file.read(5) == b"PAR1\x15"


def _read_parquet(path: Path) -> Any:
    import narwhals as nw

    backends = [name for name in ("pyarrow", "polars") if importlib.util.find_spec(name)]
    if not backends:
        raise ImportError(f"{path}: a Parquet file needs pyarrow or polars: pip install pyarrow")
    try:
        return nw.read_parquet(os.path.abspath(path), backend=backends[0]).to_native()  # type: ignore[arg-type]
    except Exception as error:
        raise ValueError(f"{path}: it cannot be read as Parquet: {error}") from None


def _with_index(frame: Any) -> list[tuple[Any, Any]]:
    """Each level of the index is a column, unless it repeats one or only numbers the rows."""
    columns = list(frame.items())
    for level, name in enumerate(frame.index.names):
        if name is None and frame.index.nlevels == 1 and frame.index.dtype.kind in "iu":
            continue
        values = frame.index.get_level_values(level).to_series()
        if name is None and values.dtype.kind == "m":
            name = "time"
        if not any(name == other and values.tolist() == own.tolist() for other, own in columns):
            columns.insert(0, ("" if name is None else name, values))
    return columns


def _named_values(frame: Any) -> list[tuple[Any, Any]]:
    if isinstance(frame, Mapping):
        return list(frame.items())
    if isinstance(frame, np.ndarray):
        return [(name, frame[name]) for name in frame.dtype.names or ()]
    if is_pandas(frame):
        return _with_index(frame)
    if hasattr(frame, "read_all"):
        frame = frame.read_all()
    if not hasattr(frame, "column_names"):
        import narwhals as nw

        eager = nw.from_native(frame)
        if isinstance(eager, nw.LazyFrame):
            eager = eager.collect()
        return [(series.name, series.to_native()) for series in eager.iter_columns()]
    columns = [(name, frame.column(i)) for i, name in enumerate(frame.column_names)]
    # An index of pandas' that counts evenly is stored as its bounds alone.
    about = getattr(getattr(frame, "schema", None), "pandas_metadata", None) or {}
    for index in about.get("index_columns", ()):
        if isinstance(index, dict) and index["name"] not in frame.column_names:
            values = np.arange(index["start"], index["stop"], index["step"])
            only_counts = index["name"] is None and (index["start"], index["step"]) == (0, 1)
            if len(values) == len(frame) and not only_counts:
                columns.insert(0, (index["name"], values))
    return columns


def _header_text(name: Any) -> str:
    if isinstance(name, tuple):
        return "_".join(filter(None, map(str, name)))
    # Arrow's name for an index of pandas' that had none.
    return "" if str(name).startswith("__index_level_") else text_of(name)


def _is_row(frame: Any) -> bool:
    return isinstance(frame, Mapping) and not all(
        hasattr(value, "__len__") and not isinstance(value, str | bytes) for value in frame.values()
    )


def as_input(given: Any, name: str) -> Any:
    """The Columns of a table or of a Parquet file, or anything else as it is."""
    if is_path(given) and _is_parquet(given):
        given, name = _read_parquet(given), os.fspath(given)
    if not is_table(given):
        return given
    frames = list(given) if isinstance(given, list | tuple) else [given]
    partial: tuple[str, ...] = ()
    if is_of_rows := frames[0] is not given and all(map(_is_row, frames)):
        keys = Counter(key for row in frames for key in row)
        partial = tuple(str(key) for key, rows in keys.items() if rows < len(frames))
        frames = [{key: [row.get(key) for row in frames] for key in keys}]
    try:
        named = [[(_header_text(n), v) for n, v in _named_values(frame)] for frame in frames]
    except TypeError as error:
        raise ValueError(f"{name}: it cannot be read as a table: {error}") from None
    return Columns(name, [[column_of(*one) for one in part] for part in named], partial, is_of_rows)
