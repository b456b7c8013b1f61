"""The short memory that a hiding policy keeps of what the eavesdropper has seen."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, numbers, require


class History:
    """Of one episode. Call `add` after each step, and give it to the policy's `act`."""

    def __init__(self, terms: Mapping[str, Any]) -> None:
        self._period = int(terms["period"])
        self._centres, self._factors = np.array(terms["centres"]), np.array(terms["factors"])
        self._steps = 0
        self._clock = np.zeros(3)
        self._view = np.zeros(len(self._centres))
        self._changes = np.zeros((int(terms["changes"]), len(self._centres)))
        self._means = np.zeros((2, len(self._centres)))

    def add(self, view: ArrayLike) -> None:
        """`view` is what the eavesdropper saw after the step, in the world's own units."""
        given = numbers(view, "view").ravel()
        if given.size != self._view.size:
            raise ValueError(f"view: it has {given.size} numbers, and needs {self._view.size}")
        require(np.isfinite(given), given, "view", "a finite number is needed")
        now = np.arcsinh(np.clip((given - self._centres) * self._factors, -1e6, 1e6))
        if self._steps == 0:
            self._means[:] = self._view = now
        self._changes = np.vstack([now - self._view, self._changes[:-1]])
        self._means += (now - self._means) / [[6], [24]]
        self._view = now
        share = (self._steps % self._period + 1) / self._period
        angle = 2 * np.pi * share
        self._clock = np.array([2 * share - 1, np.sin(angle), np.cos(angle)])
        self._steps += 1

    @property
    def values(self) -> Floats:
        """The numbers that follow the observation among the net's inputs."""
        return np.concatenate([self._clock, self._view, self._changes.ravel(), self._means.ravel()])
