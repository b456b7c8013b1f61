"""SciPy's sparse matrices and arrays, read by their entries and never made dense."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats, numbers

Places = tuple[NDArray[np.intp], ...]


class Entries(NamedTuple):
    """An array's entries that are not 0. `flat` has their places in C order, rising."""

    shape: tuple[int, ...]
    flat: NDArray[np.intp]
    values: Floats

    def places(self) -> Places:
        return np.unravel_index(self.flat, self.shape)

    def reshape(self, shape: tuple[int, ...]) -> Entries:
        return self._replace(shape=shape)

    def transpose(self, axes: tuple[int, ...]) -> Entries:
        places = self.places()
        shape = tuple(self.shape[axis] for axis in axes)
        return _in_order(shape, tuple(places[axis] for axis in axes), self.values)

    def at(self, places: Places) -> Floats:
        wanted = np.ravel_multi_index(places, self.shape)
        found = np.searchsorted(self.flat, wanted)
        is_held = np.append(self.flat, -1)[found] == wanted
        return np.where(is_held, np.append(self.values, 0)[found], 0)


def _in_order(shape: tuple[int, ...], places: Places, values: Floats) -> Entries:
    """Entries in one place add up, as in SciPy."""
    flat, which = np.unique(np.ravel_multi_index(places, shape), return_inverse=True)
    sums = np.bincount(which, values, len(flat)).astype(np.float64)
    return Entries(shape, flat[sums != 0], sums[sums != 0])


def is_sparse(given: Any) -> bool:
    # Whoever has such a matrix has imported SciPy.
    scipy = sys.modules.get("scipy.sparse")
    return scipy is not None and bool(scipy.issparse(given))


def is_sparse_list(given: Any) -> bool:
    """pymdptoolbox keeps its matrices in a list, a tuple or an array of objects."""
    is_list = isinstance(given, list | tuple) or (
        isinstance(given, np.ndarray) and given.dtype == object and given.ndim == 1
    )
    return is_list and any(map(is_sparse, given))


def entries_of(given: Any, place: str) -> Entries:
    """Of a dense array too. A list of matrices has one more axis, in front."""
    if is_sparse_list(given):
        each = [entries_of(matrix, f"{place}[{i}]") for i, matrix in enumerate(given)]
        shape = each[0].shape
        for i, matrix in enumerate(each):
            if matrix.shape != shape:
                raise ValueError(
                    f"{place}[{i}]: its shape is {matrix.shape}, and that of {place}[0] is {shape}"
                )
        flat = [i * int(np.prod(shape)) + matrix.flat for i, matrix in enumerate(each)]
        values = [matrix.values for matrix in each]
        return Entries((len(each), *shape), np.concatenate(flat), np.concatenate(values))
    if is_sparse(given):
        listed = given.tocoo()
        places = listed.coords if hasattr(listed, "coords") else (listed.row, listed.col)
        return _in_order(tuple(map(int, listed.shape)), places, numbers(listed.data, place))
    array = numbers(given, place)
    held = np.flatnonzero(array)
    return Entries(array.shape, held, array.ravel()[held])
