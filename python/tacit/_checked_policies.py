"""The forms of a policy that a check with shadows takes: tacit's weights, or any function."""

from __future__ import annotations

import importlib.util
import json
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ._arrays import Floats, Ints, numbers
from ._columns import text_of
from ._instances import RunFault
from ._policy import Policy
from ._results import EnvRun, Release
from ._shadow_trainer import ShadowTrainer
from ._tables import Path, is_pandas, is_path

Acts: TypeAlias = Callable[[Any], Any]
NetPolicy: TypeAlias = "Path | Policy | EnvRun | Release | Acts"
# The columns, the cells' numbers, the names, and each cell's place among those.
_Batch: TypeAlias = tuple[list[str], Floats, list[str], Ints]
# Numbers, and perhaps the names of actions.
_Reply: TypeAlias = tuple[Floats, list[str]]

_READ = {"activation", "actions", "features", "history", "certificate"}
_OF_TRAINER = {"env", "method", "settings", "epsilon"}


def is_net_policy(given: Any) -> bool:
    return is_path(given) or isinstance(given, Policy | EnvRun | Release) or callable(given)


def _observations(batch: _Batch, dtype: type) -> Any:
    columns, cells, names, codes = batch
    cells = cells.reshape(-1, len(columns))
    # The empty name stands for a missing value, and the code -1 for a number.
    is_named = np.array([*map(bool, names), False])[codes].reshape(-1, len(columns))
    if not is_named.any():
        return cells.astype(dtype)
    texts = np.array([*names, ""], object)[codes].reshape(cells.shape)
    table = {
        column: np.where(named, text, own) if named.any() else own
        for column, named, text, own in zip(columns, is_named.T, texts.T, cells.T, strict=True)
    }
    if importlib.util.find_spec("pandas") is None:
        return table
    import pandas as pd

    return pd.DataFrame(table)


def _ask(function: Acts, place: str, dtype: type, batch: _Batch) -> _Reply:
    rows = len(batch[1]) // len(batch[0])
    reply = function(_observations(batch, dtype))
    names: list[str] = []
    if place == "logits" and is_pandas(reply) and reply.ndim == 2:
        is_labelled = reply.columns.tolist() != list(range(reply.shape[1]))
        names = [text_of(name) for name in reply.columns] if is_labelled else []
    if isinstance(reply, tuple) and len(reply) == 2:
        raise ValueError(f"{place}: it returned a pair. Return the first part alone")
    plain = None if hasattr(reply, "detach") or reply is None else np.asarray(reply)
    if place == "policy" and plain is not None and plain.ndim == 1 and plain.dtype.kind in "OSU":
        found, reply = np.unique([text_of(name) for name in plain.tolist()], return_inverse=True)
        names = found.tolist()
    values = numbers(reply, place)
    if values.shape[:1] != (rows,) or values.ndim not in ((2,) if place == "logits" else (1, 2)):
        raise ValueError(
            f"{place}: it got a batch of {rows} observations, and must return a row for each. "
            f"What it returned has the shape {values.shape}"
        )
    return values.ravel(), names


def _ask_shadow(
    trainer: ShadowTrainer, place: str, parameters: dict[str, float], seed: int, batch: _Batch
) -> _Reply:
    """The reply is empty where a sweep's run would have failed."""
    failed: _Reply = np.empty(0), []
    try:
        shadow = trainer(parameters, seed)
    except RunFault:
        return failed
    if shadow is None:
        return failed
    values, names = _ask(shadow, place, np.float32, batch)
    is_barred = np.isneginf(values) & (place == "logits")
    return (values, names) if (np.isfinite(values) | is_barred).all() else failed


def _weights(policy: Policy | EnvRun) -> tuple[Any, ...]:
    if isinstance(policy, EnvRun):
        tensors = list(policy.weights.values())
        layers, about = list(zip(tensors[::2], tensors[1::2], strict=True)), policy["_metadata"]
    else:
        layers, about = list(policy._net.layers), policy._metadata
    if about is None:
        raise ValueError("policy: it is no net of a simulator, or of a log with features")
    kept = {key: about[key] for key in _READ | _OF_TRAINER if about.get(key) is not None}
    arrays = [[np.array(part, np.float32, order="C") for part in layer] for layer in layers]
    return "weights", arrays, json.dumps(kept)


def packed_net(
    policy: Any, logits: Any, trainer: ShadowTrainer | None, dtype: type
) -> tuple[Any, ...]:
    """As python/bindings/net_policy.h takes it. A function gets its numbers in `dtype`."""
    place, given = ("policy", policy) if logits is None else ("logits", logits)
    if trainer is not None and logits is None and not callable(given):
        given = getattr(given, "act", given)  # A trainer may return a Policy, or the like.
    if callable(given):
        shadows = trainer and partial(_ask_shadow, trainer, place)
        return "function", partial(_ask, given, place, dtype), place == "logits", shadows
    if logits is not None or trainer is not None:
        raise ValueError(f"{place}: here it takes a function from a batch of observations")
    given = given.policy if isinstance(given, Release) else given
    if isinstance(given, Policy | EnvRun):
        return _weights(given)
    if is_path(given):
        return "file", given
    raise ValueError(
        f"policy: here it takes tacit's weights or a function, not a {type(given).__name__}"
    )
