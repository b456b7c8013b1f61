"""Tells whether a trainer is still the one that made a result folder's rows."""

from __future__ import annotations

import dis
import functools
import hashlib
import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from types import FunctionType
from typing import Any

import numpy as np


def _variables(function: FunctionType) -> list[Any]:
    """Those that it reads from outside, but for counters and containers that it may fill."""
    codes = [function.__code__]
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
    steps = [step for code in codes for step in dis.get_instructions(code)]
    names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF")}
    names -= {step.argval for step in steps if step.opname in ("STORE_GLOBAL", "STORE_DEREF")}
    scope = dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # It has no value yet.
            scope[name] = cell.cell_contents
    values = [scope.get(name) for name in sorted(names)]
    return [value for value in values if not isinstance(value, list | Mapping)]


def version_of(function: Callable[..., Any], module: str | None) -> str:
    """A hash of its code and arguments, and of the constants and functions of `module` it uses."""
    seen: dict[int, Any] = {}

    def contents(value: Any) -> Any:
        if isinstance(value, bool | int | float | str | bytes | np.generic | None):
            return value
        if id(value) in seen and callable(value):
            return None
        seen[id(value)] = value
        if isinstance(value, np.ndarray):
            return None if value.dtype == object else hashlib.sha256(value.tobytes()).digest()
        if isinstance(value, tuple | list | Mapping):
            return [
                contents(item) for item in (value.items() if isinstance(value, Mapping) else value)
            ]
        if isinstance(value, functools.partial):
            return contents((value.func, value.args, value.keywords))
        if inspect.iscode(value):
            return value.co_code, value.co_names, contents(value.co_consts)
        if inspect.ismethod(value):
            return contents((value.__func__, value.__self__))
        if getattr(value, "__module__", None) != module:
            return None
        if inspect.isfunction(value):
            return contents(
                (value.__code__, value.__defaults__, value.__kwdefaults__, _variables(value))
            )
        members = vars(value) if hasattr(value, "__dict__") else {}
        own = [
            item
            for key, item in members.items()
            if not isinstance(item, list | Mapping) and key != "__firstlineno__"
        ]
        return contents((own, None if inspect.isclass(value) else type(value)))

    return hashlib.sha256(repr(contents(function)).encode()).hexdigest()[:12]
