"""Learning from users' episodes, with each user protected."""

from __future__ import annotations

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple, NoReturn
from uuid import UUID

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Floats, Ints, Weights, numbers, weights_of, whole_numbers
from ._calls import call
from ._gymnasium import gymnasium
from ._results import Certificate
from ._tables import Path


class Episode(NamedTuple):
    """One user's episode, in the order that `add_episode` takes."""

    observations: Floats
    actions: Ints | Floats
    rewards: Floats
    terminated: bool


def _plain(value: Any) -> Any:
    """A scalar of NumPy's or PyTorch's as Python's own."""
    return value.tolist() if hasattr(value, "tolist") else value


def _name_of(user: object) -> str:
    """The same for values that are equal, such as 7, 7.0 and numpy.int64(7)."""
    user = _plain(user)
    if isinstance(user, bytes):
        user = user.decode(errors="backslashreplace").replace("\0", "\\0")
    if isinstance(user, str | UUID):
        return str(user)
    if isinstance(user, tuple):
        return repr([_name_of(part) for part in user])
    if isinstance(user, int):
        return str(int(user))
    if isinstance(user, float | Decimal) and math.isfinite(user):
        return str(int(user) if user == int(user) else float(user))
    # The text of any other object may be its address, which differs between a person's visits.
    raise ValueError("user: it takes text, a finite number, a UUID, or a tuple of those")


def _bounds_of(actions: Any) -> tuple[NDArray[np.float32], NDArray[np.float32]] | None:
    """Those of a Box or of a pair, in the action's shape. None for a count."""
    pair = (actions.low, actions.high) if hasattr(actions, "low") else actions
    if not isinstance(pair, tuple | list):
        return None
    if len(pair) != 2 or np.dtype(getattr(actions, "dtype", float)).kind != "f":
        raise ValueError("actions: give a count, a Box of real numbers, or a pair (low, high)")
    low, high = (np.atleast_1d(numbers(bound, "actions")).astype(np.float32) for bound in pair)
    if low.shape != high.shape:
        raise ValueError(f"actions: low has the shape {low.shape}, and high {high.shape}")
    return low, high


class PrivateLearner:
    """An actor-critic for episodes that are played elsewhere, whose weights hide each user.

    Let each user play one episode with `act`, and then give it to `add_episode`. The noise comes
    from the operating system, so the weights may be published at any time. `certificate` says what
    that covers. Only the process that made it can teach it.

    observations: how many numbers one has.
    actions: how many there are. For continuous ones, a Gymnasium Box or a pair (low, high).
    users: how many will come. It refuses more, and its rates fall to 0 over them.
    scales: a typical size for each number of an observation.
    reward_scale: brings an episode's return to about 1. By default it is 1 − discount.
    settings: the keys actor_critic.* of `list_settings()`.

    None of these may be chosen by looking at the users' episodes.
    """

    def __init__(
        self,
        observations: int,
        actions: int | tuple[ArrayLike, ArrayLike] | Any,
        users: int,
        epsilon: float,
        *,
        delta: float | None = None,
        scales: ArrayLike | None = None,
        reward_scale: float | None = None,
        discount: float | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self._bounds = _bounds_of(actions)
        low, high = self._bounds or (None, None)
        self._core = call(
            _core.make_learner,
            {"settings": settings},
            observations=observations,
            actions=actions if low is None else low.size,
            low=low,
            high=high,
            users=users,
            epsilon=epsilon,
            delta=delta,
            scales=None if scales is None else numbers(scales, "scales").ravel(),
            reward_scale=reward_scale,
            discount=discount,
        )[0]
        self._width = int(observations)

    def act(self, observation: ArrayLike, greedy: bool = False) -> Any:
        """The action for one observation: a number, or an array within the bounds.

        Unless it is greedy, it explores, as learning needs.
        """
        seen = numbers(observation, "observation")
        if self._bounds is None:
            return self._core.act(seen, bool(greedy))
        action = self._core.act_in_box(seen, bool(greedy))
        return action.astype(np.float32).reshape(self._bounds[0].shape)

    def add_episode(
        self,
        observations: ArrayLike,
        actions: ArrayLike,
        rewards: ArrayLike,
        terminated: bool,
        *,
        user: object,
    ) -> None:
        """Learns from one user's episode, and keeps nothing of it.

        There is one observation more than there are actions. `terminated` is False if the episode
        was only cut short. `user` is a name or a number, and each user has one turn. A bad episode
        raises ValueError, and still takes the turn, as `skip` does.
        """
        name = _name_of(user)
        try:
            episode = self._checked(observations, actions, rewards, terminated)
        except Exception:
            self._core.skip(name)
            raise
        self._core.add_episode({**episode, "user": name})

    def skip(self, user: object) -> None:
        """Takes the turn of a user whose episode was abandoned, and learns nothing from it.

        Without this, all later users would move up by one, and the weights could show that.
        """
        self._core.skip(_name_of(user))

    def _checked(
        self, observations: ArrayLike, actions: ArrayLike, rewards: ArrayLike, terminated: object
    ) -> dict[str, Any]:
        seen = numbers(observations, "observations")
        size = 1 if self._bounds is None else self._bounds[0].size
        taken = (whole_numbers if self._bounds is None else numbers)(actions, "actions")
        paid = numbers(rewards, "rewards")
        for place, values, count in (("actions", taken, size), ("rewards", paid, 1)):
            if values.ndim == 0 or values.size != len(values) * count:
                need = "a number" if count == 1 else f"{count} numbers"
                raise ValueError(
                    f"{place}: its shape is {values.shape}, and it needs {need} per step"
                )
        needed = (len(taken) + 1, self._width)
        if seen.size == needed[0] * needed[1] and seen.shape[:1] != needed[:1]:
            raise ValueError(f"observations: its shape is {seen.shape}, and it needs {needed}")
        ended = _plain(terminated)
        if not isinstance(ended, bool):
            raise ValueError("terminated: it takes True or False")
        kind = "actions" if self._bounds is None else "continuous_actions"
        return {"observations": seen, kind: taken, "rewards": paid, "terminated": ended}

    def play(self, env: Any, *, greedy: bool = False, seed: int | None = None) -> Episode:
        """Plays one episode of a Gymnasium environment, without learning from it.

        Observations of any space are flattened, to `gymnasium.spaces.flatdim` numbers.
        """
        spaces = gymnasium().spaces
        space, theirs = env.observation_space, env.action_space
        if self._bounds is None:
            own = spaces.Discrete(len(self._core.layers()[-1][1]))
            fits = isinstance(theirs, spaces.Discrete) and theirs.n == own.n
        else:
            own = spaces.Box(*self._bounds)
            fits = isinstance(theirs, spaces.Box) and np.array_equal(
                _bounds_of(theirs) or (), self._bounds
            )
        if not fits:
            raise ValueError(f"env: its actions are {theirs}, and not {own}")
        first_action = int(getattr(theirs, "start", 0))

        # Each is copied at once, since a simulator may write its next step into the same array.
        def kept(observation: Any) -> Floats:
            return numbers(spaces.flatten(space, observation), "observations")

        observations = [kept(env.reset(seed=seed)[0])]
        actions, rewards = [], []
        terminated = truncated = False
        while not (terminated or truncated):
            actions.append(self.act(observations[-1], greedy))
            observation, reward, terminated, truncated, _ = env.step(first_action + actions[-1])
            observations.append(kept(observation))
            rewards.append(numbers(reward, "rewards").squeeze())
        return Episode(
            numbers(observations, "observations"),
            (whole_numbers if self._bounds is None else numbers)(actions, "actions"),
            numbers(rewards, "rewards"),
            bool(terminated),
        )

    def save(self, file: Path) -> None:
        """Writes `weights` as safetensors, with the activation and certificate as metadata."""
        self._core.save(file)

    @property
    def users_seen(self) -> int:
        """How many users have had their turn. The weights change after each batch of 32."""
        return self._core.users_seen()

    @property
    def certificate(self) -> Certificate:
        """The terms of its guarantee."""
        return Certificate(self._core.certificate())

    @property
    def weights(self) -> Weights:
        """The policy, as a state_dict for a torch.nn.Sequential. It takes raw observations."""
        return weights_of(self._core.layers())

    @property
    def activation(self) -> str:
        """What stands between the policy's layers: "tanh" or "relu"."""
        return self._core.activation()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a PrivateLearner holds secret noise, so it cannot be copied; use save()")

    def __repr__(self) -> str:
        terms = self.certificate
        users = f"{self.users_seen} of {terms.users} users"
        return f"<PrivateLearner: {users}, ε = {terms.epsilon:g} for each>"
