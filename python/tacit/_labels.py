"""The labels of pandas' rows and columns, as a world's states and actions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._columns import text_of
from ._tables import is_pandas


def _is_whole(label: Any) -> bool:
    is_number = isinstance(label, int | float | np.number) and not isinstance(label, bool)
    return is_number and float(label).is_integer()


def _key(label: Any) -> str:
    return str(int(label)) if _is_whole(label) else text_of(label)


def is_unlabelled(index: Any, count: int) -> bool:
    """Whether it only counts, as pandas' own index of a plain array does."""
    return index.name is None and len(index) == count and index.tolist() == list(range(count))


def as_names(labels: Sequence[Any], names: Sequence[Any], place: str, kind: str) -> list[Any]:
    """Whole numbers that are not the world's names are places in its list. None stays None."""
    given = [label for label in labels if label is not None]
    if not all(_is_whole(label) and 0 <= label < len(names) for label in given):
        return list(labels)
    by_place = [None if label is None else names[int(label)] for label in labels]
    if not set(map(_key, given)) <= set(map(_key, names)):
        return by_place
    if list(map(_key, by_place)) == list(map(_key, labels)):
        return by_place
    raise ValueError(
        f"{place}: its numbers may be the names of {kind}, or their places counted from 0. For "
        "names, give them as text, with astype(str); for places, give an array"
    )


def in_order(
    values: Any, place: str, states: Sequence[Any] | None, actions: Sequence[Any] | None = None
) -> Any:
    """A Series or a DataFrame in the world's order, or anything else as it is."""
    if not is_pandas(values):
        return values
    for axis, (index, names) in enumerate(zip(values.axes, (states, actions), strict=False)):
        if names is None:
            names = range(len(index)) if set(index) == set(range(len(index))) else index.tolist()
        if (
            len(index) != len(names)
            or is_unlabelled(index, len(names))
            or index.tolist() == list(names)
        ):
            continue
        kind = ("states", "actions")[axis]
        try:
            labels = as_names(index.tolist(), names, place, kind)
            places = {_key(label): i for i, label in enumerate(labels)}
            values = values.take([places[_key(name)] for name in names], axis=axis)
        except (KeyError, TypeError):
            raise ValueError(
                f"{place}: its labels are not the world's {kind}. If it is in their order "
                "regardless, give its to_numpy()"
            ) from None
    return values
