"""Hands a table in memory to the library's reader of CSV, which knows what columns mean."""

from __future__ import annotations

import csv
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeAlias

Path: TypeAlias = "str | os.PathLike[str]"

_labels: dict[str, str] = {}


class Table(Protocol):
    """A pandas DataFrame, or a dictionary of columns."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def is_table(value: object) -> bool:
    return isinstance(value, dict) or hasattr(value, "columns") and hasattr(value, "items")


def labelled(text: str) -> str:
    """With each table's label in place of its path."""
    if not _labels:
        return text
    return re.sub(r"/proc/self/fd/\d+", lambda path: _labels.get(path[0], path[0]), text)


def _cells(column: Any, place: str) -> list[Any]:
    if hasattr(column, "isna"):
        column = column.astype(object).where(~column.isna(), None)
    cells = column.tolist() if hasattr(column, "tolist") else column
    if not isinstance(cells, list | tuple | range):
        raise ValueError(f"{place}: it must be a list or an array, with a value for each row")
    if any(isinstance(cell, list | tuple) or getattr(cell, "ndim", 0) for cell in cells):
        raise ValueError(f"{place}: each row must hold one number or name, and not several")
    return [None if cell != cell else cell for cell in cells]


@contextmanager
def as_file(table: Any, label: str) -> Iterator[Any]:
    """A table's path, or anything else as it is. The file is in memory: a log may be secret."""
    if not is_table(table):
        yield table
        return
    columns = [(name, _cells(column, f"{label}, column {name}")) for name, column in table.items()]
    if len({len(cells) for _, cells in columns}) != 1:
        raise ValueError(f"{label}: it needs columns that are equally long")
    with open(os.memfd_create("table"), "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(name for name, _ in columns)
        writer.writerows(zip(*(cells for _, cells in columns), strict=True))
        file.flush()
        path = f"/proc/self/fd/{file.fileno()}"
        _labels[path] = f"{label} (as CSV)"
        try:
            yield path
        finally:
            del _labels[path]
