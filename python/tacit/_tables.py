"""Hands a table in memory to the library's reader of CSV, which knows what columns mean."""

from __future__ import annotations

import csv
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeAlias

Path: TypeAlias = "str | os.PathLike[str]"

_ROWS_AT_ONCE = 65_536
_labels: dict[str, str] = {}


class Table(Protocol):
    """A pandas DataFrame, or a dictionary of columns."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def is_table(value: object) -> bool:
    return isinstance(value, dict) or hasattr(value, "columns") and hasattr(value, "items")


def with_index(table: Any) -> Any:
    """A DataFrame with the named levels of its index as columns, or anything else as it is."""
    names = getattr(getattr(table, "index", None), "names", ())
    levels = [name for name in names if name is not None and name not in table.columns]
    for name in names:
        if name is None or name in levels:
            continue
        if list(table.index.get_level_values(name)) != list(table[name]):
            raise ValueError(f"logs: the index and a column are both named {name!r}, and differ")
    return table.reset_index(levels) if levels else table


def labelled(text: str) -> str:
    """With each table's label in place of its path."""
    if not _labels:
        return text
    return re.sub(r"/proc/self/fd/\d+", lambda path: _labels.get(path[0], path[0]), text)


def _cells(column: Any, first: int, place: str) -> list[Any]:
    """Those of some rows. A missing value is an empty cell, and so the reader's to refuse."""
    some = getattr(column, "iloc", column)[first : first + _ROWS_AT_ONCE]
    if hasattr(some, "isna") and some.isna().any():
        some = some.astype(object).where(~some.isna(), None)
    cells: list[Any] = some.tolist() if hasattr(some, "tolist") else list(some)
    kinds = set(map(type, cells))
    if any(hasattr(kind, "__len__") and not issubclass(kind, str) for kind in kinds):
        raise ValueError(f"{place}: each row must hold one number or name, and not several")
    return (
        cells if kinds <= {int, str, bool} else [None if cell != cell else cell for cell in cells]
    )


@contextmanager
def as_file(table: Any, label: str) -> Iterator[Any]:
    """A table's path, or anything else as it is. The file is in memory: a log may be secret."""
    if not is_table(table):
        yield table
        return
    columns = list(table.items())
    are_lists = all(
        isinstance(c, list | tuple | range) or getattr(c, "ndim", 0) for _, c in columns
    )
    if not are_lists or len({len(column) for _, column in columns}) != 1:
        raise ValueError(f"{label}: it needs columns that are equally long")
    with open(os.memfd_create("table"), "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(name for name, _ in columns)
        for first in range(0, len(columns[0][1]), _ROWS_AT_ONCE):
            cells = [_cells(column, first, f"{label}, column {name}") for name, column in columns]
            writer.writerows(zip(*cells, strict=True))
        file.flush()
        path = f"/proc/self/fd/{file.fileno()}"
        _labels[path] = f"{label} (as CSV)"
        try:
            yield path
        finally:
            del _labels[path]
