"""Runs a user's function as a trainer, on one process or several."""

from __future__ import annotations

import functools
import inspect
import linecache
import re
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

from . import _core
from ._calls import inside_trainer
from ._policies import Packed, packed
from ._scoring import Score, train_and_score
from ._world import World

Job = dict[str, Any]
_TERMS = ("epsilon", "delta", "sensitivity")


@dataclass(frozen=True)
class Trainer:
    """A function that trains a policy, with what a table should say of it.

    `audit` and `sweep` also take the bare function. It also gets `epsilon` and `delta`, and for a
    finite world `sensitivity`, if it has parameters of those names. An ε of infinity asks for no
    noise. A study sets any other keyword as NAME.KEYWORD, in its grid too. It returns None if
    training diverged.

    In an audit or a reward study it is `function(world, seed)`. It returns an action per state,
    probabilities as [state, action], the result of `train`, or a dictionary with one of the keys
    "logits" and "q_values".

    In a control study, or as the `method` of `check`, it is `function(env, seed)`, where `env(n)`
    gives n instances as `make_vec` does. It returns a function from a batch of observations to
    their actions.

    In an offline study it is `function(log, seed)`, where `log` is a DataFrame with a log's columns
    and `log.attrs["features"]` names its features. It returns a function from a DataFrame of those
    features to their actions.

    name: by default the function's.
    privacy_unit: what its ε is claimed to protect. By default that is "reward" in a finite world,
        and "user" in a control or an offline study.
    description: by default the first line of its docstring.
    version: for a function that cannot repeat itself from its seed. A sweep's folder is resumed
        with this version and no other, so change it whenever the function changes. Without one, a
        sweep trains some of its stored runs again, and resumes only if they come out the same.
    """

    function: Callable[..., Any]
    _: KW_ONLY
    name: str | None = None
    privacy_unit: Literal["reward", "transition", "user", "none"] | None = None
    description: str | None = None
    version: str | None = None


@contextmanager
def _training(name: str, seed: int, place: str) -> Iterator[None]:
    outer = inside_trainer.set(True)
    try:
        yield
    except Exception as error:
        if hasattr(error, "add_note"):
            error.add_note(f"The trainer {name} raised this for seed {seed}, in {place}.")
        raise
    finally:
        inside_trainer.reset(outer)


def _called(function: Callable[..., Any], seed: int, keywords: dict[str, Any], first: Any) -> Any:
    return function(first, **keywords) if "seed" in keywords else function(first, seed, **keywords)


def _train(train: Callable[[World], Any], name: str, seed: int, world: World) -> Packed | None:
    with _training(name, seed, repr(world)):
        trained = train(world)
    if trained is None:
        return None
    kind = "policy"
    if isinstance(trained, Mapping) and list(trained) in (["logits"], ["q_values"], ["policy"]):
        [(kind, trained)] = trained.items()
    return packed(world, kind, trained, f"what trainer {name!r} gave for seed {seed}")


def _train_scored(train: Callable[[Any], Any], name: str, job: Job, *data: Any) -> Score:
    place = "the log" if job["world"] is None else job["world"]["described"]["name"]
    with _training(name, job["seed"], place):
        return train_and_score(train, job, *data)


def _from_json(value: Any) -> Any:
    if isinstance(value, list):
        return [_from_json(item) for item in value]
    return float(value) if value in ("inf", "-inf") else value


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
        self._policies: Generator[Packed | Score | None, None, None] | None = None

    def described(self, privacy_unit: str = "reward") -> dict[str, Any]:
        """The unit is for a trainer that names none. An empty one leaves that to the study."""
        trainer, inner = self._trainer, self._inner
        parameters = list(inspect.signature(self._function).parameters.values())
        # The first takes the world, and the second the seed unless another has that name.
        places = 1 if "seed" in self._keywords else 2
        return {
            "name": self._name,
            "privacy_unit": trainer.privacy_unit or privacy_unit,
            "takes_epsilon": "epsilon" in self._keywords,
            "description": trainer.description or (inner.__doc__ or "").strip().partition("\n")[0],
            "version": "" if trainer.version is None else str(trainer.version),
            "keywords": [
                one.name
                for place, one in enumerate(parameters)
                if one.kind == one.KEYWORD_ONLY
                or (one.kind == one.POSITIONAL_OR_KEYWORD and place >= places)
            ],
            "takes_any_keyword": any(one.kind == one.VAR_KEYWORD for one in parameters),
            "start": self._start,
            "start_scored": self._start_scored,
            "next": self._next,
        }

    def _bound(self, job: Job) -> Callable[[Any], Any]:
        given = {name: job[name] for name in self._keywords if name in job} | job["arguments"]
        keywords = {name: _from_json(value) for name, value in given.items()}
        return functools.partial(_called, self._function, job["seed"], keywords)

    def train_once(self, first: Any, place: str, seed: int, **terms: float) -> Any:
        """On this process. `terms` are for the parameters of those names, if it has them."""
        with _training(self._name, seed, place):
            return self._bound({"seed": seed, "arguments": {}, **terms})(first)

    def _start(self, jobs: list[tuple[_core.World, Job]]) -> None:
        wrapped = functools.cache(World)
        self._spread(
            _train,
            ((self._bound(job), self._name, job["seed"], wrapped(world)) for world, job in jobs),
        )

    def _start_scored(self, jobs: list[Job], data: tuple[Any, list[Any]] | None) -> None:
        log, users = data or (None, [None] * len(jobs))
        calls = zip(jobs, users, strict=True)
        self._spread(
            _train_scored, ((self._bound(job), self._name, job, log, own) for job, own in calls)
        )

    def _spread(self, work: Callable[..., Any], calls: Iterable[tuple[Any, ...]]) -> None:
        self.close()
        if self._processes == 1:
            self._policies = (work(*arguments) for arguments in calls)
            return
        from joblib import Parallel, delayed

        spread = Parallel(self._processes, return_as="generator")
        self._policies = spread(delayed(work)(*arguments) for arguments in calls)

    def _next(self) -> Packed | Score | None:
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
