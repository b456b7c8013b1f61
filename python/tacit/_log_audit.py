"""Audits a user's own trainer that takes a log. It trains and scores, and the library judges."""

from __future__ import annotations

import copy
import functools
import inspect
import itertools
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from ._arrays import Floats
from ._calls import Options, Progress, _Bar, inside_trainer, run
from ._canaries import Arrays, Neighbours
from ._results import Audit, Release
from ._tables import Table, as_input
from ._trainers import Trainer

# The numbers that a training gave away, by their place in its result. One that is absent is 0.
Seen = dict[str, Floats]


def _parts(value: Any, probes: Arrays, place: str) -> Iterator[tuple[str, Floats]]:
    if isinstance(value, Release):
        value = value.policy
    if hasattr(value, "state_dict"):
        value = value.state_dict()
    elif hasattr(value, "act") or callable(value):
        value = getattr(value, "act", value)(np.column_stack(list(probes.values())))
    if hasattr(value, "detach"):
        value = value.detach().cpu()
    if isinstance(value, Mapping | list | tuple):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _parts(item, probes, f"{place}[{key!r}]")
    elif value is None or isinstance(value, str | bytes):
        yield f"{place} = {value!r}", np.ones(1)
    elif (array := np.asarray(value)).dtype.kind in "biuf":
        yield f"{place} {array.shape}", np.append(array.astype(float), 1)
    elif array.ndim > 0:
        yield from _parts(array.tolist(), probes, place)
    else:
        raise ValueError(
            f"the trainer's {place} is a {type(value).__name__}. Return what you would publish: "
            "arrays, lists or dictionaries of numbers and names, or a function of observations"
        )


def _train(
    function: Callable[..., Any], log: Table, probes: Arrays, seed: int, keywords: dict[str, Any]
) -> Seen | None:
    outer = inside_trainer.set(True)
    try:
        seeds = () if "seed" in keywords else (seed,)
        trained = function(copy.deepcopy(log), *seeds, **keywords)
    except Exception as error:
        if hasattr(error, "add_note"):
            error.add_note(f"An audit's trainer raised this for seed {seed}.")
        raise
    finally:
        inside_trainer.reset(outer)
    if trained is None:
        return None
    seen = dict(_parts(trained, probes, "result"))
    return seen if all(np.isfinite(values).all() for values in seen.values()) else None


def _fit_test(pairs: list[tuple[Seen, Seen]]) -> Seen:
    """Weighs each number by the canary's effect on it, over its variance.

    The two trainings of a pair share a seed, so most of their noise cancels in the difference.
    """
    sizes = {place: len(own) for pair in pairs for seen in pair for place, own in seen.items()}
    if not sizes:
        return {}

    def flat(seen: Seen) -> Floats:
        return np.concatenate([seen.get(place, np.zeros(size)) for place, size in sizes.items()])

    without, within = (np.array([flat(pair[side]) for pair in pairs]) for side in (0, 1))
    effect = (within - without).mean(axis=0)
    floor = effect**2 / len(pairs) + 1e-300
    strength = len(pairs) * effect**2 / ((within - without).var(axis=0) + floor)
    # Of so many numbers, chance alone would make some about this strong.
    is_clear = strength >= min(2 * np.log(len(effect)), strength.max())
    weights = is_clear * effect / ((without.var(axis=0) + within.var(axis=0)) / 2 + floor)
    return dict(zip(sizes, np.split(weights, np.cumsum(list(sizes.values()))[:-1]), strict=True))


def _score(seen: Seen | None, weights: Seen) -> float:
    if seen is None:
        return np.nan
    return sum(float(weights[place] @ own) for place, own in seen.items() if place in weights)


def _whole(value: Any, name: str, least: int, most: int) -> int:
    if not isinstance(value, int | np.integer) or not least <= value <= most:
        raise ValueError(f"{name}: give a whole number from {least} to {most}, not {value!r}")
    return int(value)


class _Trainings:
    """Calls the trainer on one process or several, and shows how far it has come."""

    def __init__(
        self, function: Any, terms: dict[str, float], processes: int, runs: int, options: Options
    ) -> None:
        if not callable(function):
            raise ValueError(f"trainer: it must be a function, not {function!r}")
        bound = function.keywords if isinstance(function, functools.partial) else {}
        self._takes = {
            name
            for name, parameter in inspect.signature(function).parameters.items()
            if name not in bound and parameter.kind != parameter.POSITIONAL_ONLY
        }
        self._function, self._terms, self._runs = function, terms, runs
        self._processes = -1 if processes == -1 else _whole(processes, "processes", 1, 4096)
        self._shown = options.get("progress", not inside_trainer.get())
        self._done, self._started, self.bar = 0, time.monotonic(), _Bar()

    def on(self, neighbours: Neighbours, seeds: list[int]) -> Iterator[Seen | None]:
        """The logs take turns, so that a trainer's drift over time does not tell them apart."""

        def arguments(log: Table, seed: int) -> tuple[Any, ...]:
            offered = {**self._terms, "seed": seed}
            keywords = {name: offered[name] for name in offered.keys() & self._takes}
            return self._function, log, neighbours.probes, seed, keywords

        jobs = map(arguments, itertools.cycle(neighbours.logs), seeds)
        results: Iterator[Seen | None] = itertools.starmap(_train, jobs)
        if self._processes != 1:
            from joblib import Parallel, delayed

            spread = Parallel(self._processes, return_as="generator")
            results = spread(delayed(_train)(*job) for job in jobs)
        for seen in results:
            self._done += 1
            seconds = time.monotonic() - self._started
            now = Progress("audit", self._done / self._runs, self._done, self._runs, seconds)
            if callable(self._shown):
                self._shown(now)
            elif self._shown:
                self.bar(now, seconds_left=seconds / now.share - seconds)
            yield seen


def audit_on_logs(
    trainer: Callable[..., Any] | Trainer,
    canaries: dict[str, Neighbours],
    claim: dict[str, Any],
    trials: int | None,
    seed: int | None,
    processes: int,
    options: Options,
) -> Audit:
    def judged(scores: dict[str, Floats]) -> Audit:
        table = {
            "canary": [name for name, own in scores.items() for _ in own],
            "present": np.concatenate([np.arange(len(own)) % 2 == 1 for own in scores.values()]),
            "score": np.concatenate(list(scores.values())),
        }
        return Audit(*run("audit", options, scores=as_input(table, "scores"), **claim))

    # A bad claim is refused before any training, and the trainer gets the library's defaults.
    checked = judged({"none": np.zeros(10)})
    trials = _whole(1000 if trials is None else trials, "trials", 5, 10_000_000)
    seed = _whole(seed or 0, "seed", 0, 2**63 - 1)
    pairs = min(max(trials // 10, 30), 200)
    scored = trials + trials // 4  # The library takes a fifth to place its thresholds.
    function = trainer.function if isinstance(trainer, Trainer) else trainer
    terms = {"epsilon": checked.epsilon, "delta": checked.delta}
    trainings = _Trainings(
        function, terms, processes, 2 * (pairs + scored) * len(canaries), options
    )
    # Every library takes a seed of 31 bits. Counting from a random start, none comes twice.
    seeds = (n % 2**31 for n in itertools.count(int(np.random.default_rng(seed).integers(2**31))))
    scores = {}
    try:
        for name, neighbours in canaries.items():
            twice = [one for one in itertools.islice(seeds, pairs) for _ in range(2)]
            pilot = list(trainings.on(neighbours, twice))
            sides = zip(pilot[::2], pilot[1::2], strict=True)
            weights = _fit_test([(a, b) for a, b in sides if a is not None and b is not None])
            fresh = trainings.on(neighbours, list(itertools.islice(seeds, 2 * scored)))
            scores[name] = np.array([_score(seen, weights) for seen in fresh])
            # To diverge only with the canary, or only without it, gives the canary away too.
            if more_failures := pilot[1::2].count(None) - pilot[::2].count(None):
                scores[f"{name} diverges"] = np.isnan(scores[name]) * float(more_failures)
    finally:
        trainings.bar.close()
    return judged(scores)
