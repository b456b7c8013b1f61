"""Brings whatever NumPy can read into the one layout that the library takes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int32]
Flags: TypeAlias = NDArray[np.bool_]
Weights: TypeAlias = dict[str, NDArray[np.float32]]


def numbers(values: Any, place: str) -> Floats:
    """A masked entry becomes NaN."""
    try:
        if hasattr(values, "detach"):
            values = values.detach().cpu().double()  # A tensor of PyTorch's.
        array = np.asarray(values)
        if array.dtype.kind not in "biufO" or values is None:
            raise TypeError(f"it holds values of the type {array.dtype}")
        array = array.astype(np.float64, order="C")
    except (TypeError, ValueError, OverflowError, RuntimeError) as error:
        raise ValueError(f"{place}: it must be an array of real numbers, and {error}") from None
    if hasattr(values, "recordmask"):
        array[np.ma.getmaskarray(values)] = np.nan
    return array


def whole_numbers(values: Any, place: str) -> Ints:
    array = numbers(values, place)
    require(
        (np.abs(array) < 2**31) & (array == np.floor(array)),
        array,
        place,
        "a whole number is needed",
    )
    return array.astype(np.int32)


def require(holds: Flags, array: NDArray[Any], place: str, need: str) -> None:
    """Names the first entry for which it does not hold."""
    if not holds.all():
        index = np.unravel_index(np.argmin(holds), holds.shape)
        raise ValueError(f"{place}{[int(i) for i in index]}: {need}, not {array[index]}")


def weights_of(layers: Iterable[tuple[NDArray[np.float32], NDArray[np.float32]]]) -> Weights:
    """Named as in a torch.nn.Sequential that has an activation between its layers."""
    weights = {}
    for layer, (matrix, biases) in enumerate(layers):
        weights[f"{2 * layer}.weight"] = matrix.reshape(len(biases), -1)
        weights[f"{2 * layer}.bias"] = biases
    return weights
