"""Instances of a world as a Gymnasium vector environment."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

try:
    from gymnasium import error, spaces
    from gymnasium.vector import AutoresetMode, VectorEnv
    from gymnasium.vector.utils import batch_space
except ImportError as lack:
    raise ImportError("a vector environment needs: pip install 'gymnasium>=1.1'") from lack

from ._arrays import Flags, Floats
from ._instances import FiniteInstances, Instances

Info = dict[str, Any]


class WorldEnv(VectorEnv[NDArray[Any], Any, Any]):
    """What `make_vec` returns. `max_steps` is the length at which an episode is truncated."""

    def __init__(self, instances: Instances | FiniteInstances, autoreset_mode: Any) -> None:
        about: dict[str, Any] = instances.about
        self._instances, self._name = instances, about["name"]
        self._mode = AutoresetMode(autoreset_mode)
        self._has_begun = self._needs_reset = False
        self.num_envs, self.max_steps = instances.count, about["max_steps"]
        self.metadata = {"autoreset_mode": self._mode, "render_modes": []}
        self.single_observation_space = (
            spaces.Discrete(about["states"])
            if "states" in about
            else spaces.Box(-np.inf, np.inf, (about["observations"],), np.float32)
        )
        self.single_action_space = (
            spaces.Box(np.array(about["low"], np.float32), np.array(about["high"], np.float32))
            if about.get("low")
            else spaces.Discrete(about["actions"])
        )
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def _info(self, observations: NDArray[Any], **more: NDArray[Any]) -> Info:
        if isinstance(self._instances, FiniteInstances):
            more["action_mask"] = self._instances.available[observations].astype(np.int8)
        return more | {f"_{name}": np.ones(self.num_envs, bool) for name in more}

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[NDArray[Any], Info]:
        """`options={"reset_mask": flags}` resets only those instances, and any that have ended."""
        if unknown := set(options or {}) - {"reset_mask"}:
            raise ValueError(f"options: there is only reset_mask, and no {min(unknown)}")
        mask = (options or {}).get("reset_mask")
        if mask is not None:
            mask = np.ascontiguousarray(mask)
            if mask.dtype != bool or mask.shape != (self.num_envs,):
                raise ValueError(f"reset_mask: it must be an array of {self.num_envs} booleans")
            if seed is not None or not self._has_begun:
                raise ValueError("reset_mask: it takes no seed, and comes after a full reset")
        super().reset(seed=int(seed) if isinstance(seed, np.integer) else seed)
        observations = self._instances.start(int(self.np_random.integers(2**63)), mask)
        self._has_begun, self._needs_reset = True, False
        return observations, self._info(observations)

    def step(self, actions: Any) -> tuple[NDArray[Any], Floats, Flags, Flags, Info]:
        if self._needs_reset or not self._has_begun:
            raise error.ResetNeeded("call reset before an episode's first step")
        observations, rewards, terminated, truncated, measures = self._instances.step(actions)
        info: Info = {}
        if self._mode is AutoresetMode.DISABLED:
            self._needs_reset = bool((terminated | truncated).any())
        elif self._mode is AutoresetMode.SAME_STEP and (ended := terminated | truncated).any():
            final = np.full(self.num_envs, None)
            for instance in np.flatnonzero(ended):
                final[instance] = observations[instance]
            info = {"final_obs": final, "_final_obs": ended, "final_info": {}, "_final_info": ended}
            observations = self._instances.start(0, ended)
        names = (f"measure.{name}" for name in self._instances.measures)
        info |= self._info(observations, **dict(zip(names, measures.T, strict=True)))
        return observations, rewards, terminated, truncated, info

    def __repr__(self) -> str:
        return f"<{self.num_envs} instances of {self._name}>"
