"""A user's trainer, as it trains the shadows of a check in a simulator."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from . import _core
from ._calls import Options
from ._scoring import TrainingEnv, acting
from ._tables import Path
from ._trainers import Running, Trainer

_USUAL_DELTA = 1e-5


class ShadowTrainer:
    """It is called as in a control study, with an `env` that has the shadow's parameters."""

    def __init__(
        self,
        trainer: Trainer | Callable[..., Any],
        world: Path,
        epsilon: float | None,
        delta: float | None,
        options: Options,
    ) -> None:
        self._running = Running(trainer, processes=1)
        if epsilon is not None and not self._running.described()["takes_epsilon"]:
            raise ValueError("epsilon: this trainer has no parameter of that name")
        settings = options.get("settings")
        settings = settings if isinstance(settings, Mapping) else {}  # The check refuses others.
        self._terms = {"delta": settings.get("delta", _USUAL_DELTA) if delta is None else delta}
        if epsilon is not None:
            self._terms["epsilon"] = epsilon
        self._public = {
            key: value
            for key, value in settings.items()
            if str(key).partition(".")[0] in ("env", "hold_out")
        }
        # The check has given this world's notices already.
        self._given = dict(env=world, encoding=options.get("encoding"), on_notice=lambda _: None)
        self._flags: list[str] | None = None

    def _world_with(self, parameters: Mapping[str, Any]) -> _core.VectorWorld:
        return _core.load_vector_world(self._given | {"set": [self._public, {"env": parameters}]})

    def __call__(self, parameters: dict[str, float], seed: int) -> Callable[[Any], Any] | None:
        """None if training diverged."""
        if self._flags is None:
            self._flags = self._world_with({}).describe()["flags"]
        flags = {name: bool(parameters[name]) for name in self._flags if name in parameters}
        env = TrainingEnv(self._world_with(parameters | flags), seed)
        place = f"{env.name} with {parameters}"
        trained = self._running.train_once(env, place, seed, **self._terms)
        return None if trained is None else acting(trained)
