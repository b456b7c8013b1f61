"""Runs a user's function as a trainer, on one process or several."""

from __future__ import annotations

import functools
import inspect
import linecache
import re
import warnings
from collections.abc import Callable, Generator, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

from . import _core
from ._calls import inside_trainer
from ._policies import Packed, packed
from ._world import World

_TERMS = ("epsilon", "delta", "sensitivity")


@dataclass(frozen=True)
class Trainer:
    """A function that trains a policy, with what a table should say of it.

    `audit` and `sweep` also take the bare function. It is called as `function(world, seed)`, and
    also gets `epsilon`, `delta` and `sensitivity` if it has parameters of those names. An ε of
    infinity asks for no noise.

    It returns an action per state, probabilities as [state, action], the result of `train`, or a
    dictionary with one of the keys "logits" and "q_values". None says that training diverged.

    name: by default the function's.
    privacy_unit: what its ε is claimed to protect.
    description: by default the first line of its docstring.
    version: for a function that cannot repeat itself from its seed. A sweep's folder is resumed
        with this version and no other, so change it whenever the function changes. Without one, a
        sweep trains some of its stored runs again, and resumes only if they come out the same.
    """

    function: Callable[..., Any]
    _: KW_ONLY
    name: str | None = None
    privacy_unit: Literal["reward", "transition", "none"] = "reward"
    description: str | None = None
    version: str | None = None


def _train(
    function: Callable[..., Any], name: str, world: World, seed: int, keywords: dict[str, Any]
) -> Packed | None:
    outer = inside_trainer.set(True)
    try:
        trained = (
            function(world, **keywords) if "seed" in keywords else function(world, seed, **keywords)
        )
    except Exception as error:
        if hasattr(error, "add_note"):
            error.add_note(f"The trainer {name} raised this for seed {seed}, in {world!r}.")
        raise
    finally:
        inside_trainer.reset(outer)
    if trained is None:
        return None
    kind = "policy"
    if isinstance(trained, Mapping) and list(trained) in (["logits"], ["q_values"], ["policy"]):
        [(kind, trained)] = trained.items()
    return packed(world, kind, trained, f"what trainer {name!r} gave for seed {seed}")


def _with_sources(traceback: str, trainer: Any) -> str:
    """cloudpickle sends a function without the name of its file, which only this process knows."""
    own = trainer if inspect.isfunction(trainer) else type(trainer).__call__
    known = [*getattr(own, "__globals__", {}).values(), own]
    files = {f.__code__.co_name: f.__code__.co_filename for f in known if inspect.isfunction(f)}

    def frame(found: re.Match[str]) -> str:
        line, name = found.groups()
        if name not in files:
            return found[0]
        source = linecache.getline(files[name], int(line)).strip()
        return f'File "{files[name]}", line {line}, in {name}\n    {source}'

    return re.sub(r'File "<dynamic-code>", line (\d+), in (\w+)', frame, traceback)


class Running:
    """A trainer as the library calls it. Closing it stops the processes that are still at work."""

    def __init__(self, trainer: Trainer | Callable[..., Any], processes: int) -> None:
        self._trainer = trainer if isinstance(trainer, Trainer) else Trainer(trainer)
        self._function = self._inner = self._trainer.function
        if not callable(self._function):
            raise ValueError(f"trainer: it must be a function, not {self._function!r}")
        if not isinstance(processes, int | np.integer) or not (processes >= 1 or processes == -1):
            raise ValueError(
                f"processes: give their number, or -1 for every core, not {processes!r}"
            )
        bound: set[str] = set()
        while isinstance(self._inner, functools.partial):
            bound.update(self._inner.keywords)
            self._inner = self._inner.func
        self._name = self._trainer.name or getattr(
            self._inner, "__name__", type(self._inner).__name__
        )
        parameters = inspect.signature(self._function).parameters
        self._keywords = [
            name
            for name in ("seed", *_TERMS)
            if name in parameters.keys() - bound
            and parameters[name].kind != inspect.Parameter.POSITIONAL_ONLY
        ]
        self._processes = int(processes)
        self._policies: Generator[Packed | None, None, None] | None = None

    def described(self) -> dict[str, Any]:
        trainer, inner = self._trainer, self._inner
        return {
            "name": self._name,
            "privacy_unit": trainer.privacy_unit,
            "takes_epsilon": "epsilon" in self._keywords,
            "description": trainer.description or (inner.__doc__ or "").strip().partition("\n")[0],
            "version": "" if trainer.version is None else str(trainer.version),
            "start": self._start,
            "next": self._next,
        }

    def _start(self, jobs: list[tuple[_core.World, int, float, float, float]]) -> None:
        self.close()
        wrapped = functools.cache(World)

        def arguments(world: _core.World, seed: int, *terms: float) -> tuple[Any, ...]:
            offered = dict(zip(_TERMS, terms, strict=True), seed=seed)
            keywords = {name: offered[name] for name in self._keywords}
            return self._function, self._name, wrapped(world), seed, keywords

        if self._processes == 1:
            self._policies = (_train(*arguments(*job)) for job in jobs)
            return
        from joblib import Parallel, delayed

        spread = Parallel(self._processes, return_as="generator")
        self._policies = spread(delayed(_train)(*arguments(*job)) for job in jobs)

    def _next(self) -> Packed | None:
        assert self._policies is not None
        try:
            return next(self._policies)
        except Exception as error:
            if isinstance(remote := getattr(error.__cause__, "tb", None), str):
                vars(error.__cause__)["tb"] = _with_sources(remote, self._inner)
            raise

    def close(self) -> None:
        if self._policies is not None:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", module="joblib")  # It warns of unused results.
                self._policies.close()
