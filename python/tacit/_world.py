"""A finite world."""

from __future__ import annotations

import pathlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Flags, Floats, numbers
from ._calls import call
from ._columns import value_named
from ._gymnasium import from_environment
from ._labels import in_order
from ._tables import Columns, Path, Table, as_input, is_pandas, is_path, shared_meaning
from ._transitions import from_arrays

Name = Any
# Those of the columns that held its states and its actions.
Meanings = tuple[type | None, type | None]


def _load(settings: Mapping[str, Any] | None, arguments: dict[str, Any]) -> World:
    return World(call(_core.load_world, {"settings": settings}, **arguments)[0])


def _restore(
    settings: dict[str, Any],
    arguments: dict[str, Any],
    rewards: Floats | None,
    meanings: Meanings | None = None,
) -> World:
    world = _load(settings, arguments)
    world._meanings = meanings
    return world if rewards is None else world.with_rewards(rewards)


class World:
    """A finite world: its states and actions, how it moves, and what it pays.

    Make one with `from_map`, `from_csv`, `from_arrays` or `from_gymnasium`. It never changes. In
    every array, a state or an action is its place in `states` or `actions`. The discount is 0.99
    unless it is given, and `settings` apply to every call on the world.
    """

    def __init__(self, core: _core.World) -> None:
        if not isinstance(core, _core.World):
            raise ValueError("World: use from_map, from_csv, from_arrays or from_gymnasium")
        self._core = core
        self._meanings: Meanings | None = None

    @staticmethod
    def from_map(
        map: Path | Sequence[str],
        *,
        discount: float | None = None,
        wind: float | None = None,
        rewards: Mapping[str, float] | None = None,
        encoding: str | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> World:
        """A lake: a built-in map such as "5x5-ring", a map's file, or rows such as ["SF", "HG"].

        `wind` is the chance that a move slips, and `rewards` are per tile, as in {"G": 20}.
        """
        is_rows = isinstance(map, list | tuple | np.ndarray) or map is None
        source = {"tiles": [] if map is None else map, "name": "tiles"} if is_rows else {"map": map}
        rules = {"discount": discount, "wind": wind, "rewards": rewards}
        return _load(settings, {**source, **rules, "encoding": encoding})

    @staticmethod
    def from_csv(
        file: Path | Table,
        *,
        discount: float | None = None,
        weights: Mapping[str, float] | None = None,
        rename: Mapping[str, str] | None = None,
        encoding: str | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> World:
        """A file or a table, with the columns state, action, next_state, probability and reward.

        `weights` are those of its columns reward:NAME. `rename` says what the file calls a column,
        as in {"state": "from"}. `encoding` is that of a file that is not UTF-8.
        """
        source = as_input(file, "table")
        if isinstance(source, Columns) and is_path(file):
            source.name = pathlib.Path(file).stem
        read = {"mdp": source, "rename": rename, "encoding": encoding}
        world = _load(settings, {**read, "discount": discount, "weights": weights})
        if isinstance(source, Columns):
            world._meanings = (
                shared_meaning(source.read_as(("state", "next_state"), rename, settings)),
                shared_meaning(source.read_as(("action",), rename, settings)),
            )
        return world

    @staticmethod
    def from_arrays(
        P: Any,
        R: Any,
        *,
        discount: float | None = None,
        start: ArrayLike | None = None,
        terminal: ArrayLike | None = None,
        parts: Mapping[str, Any] | None = None,
        weights: Mapping[str, float] | None = None,
        states: Sequence[Name] | None = None,
        actions: Sequence[Name] | None = None,
        name: str = "arrays",
        settings: Mapping[str, Any] | None = None,
    ) -> World:
        """From chances P[state, action, next state], and rewards in that shape or R[state, action].

        A state lacks an action whose chances are all 0, and is terminal if it lacks every action.
        `terminal` names further such states, as a list or a mask. `start` is one state or a weight
        for each, and by default state 0. Each of `parts` is shaped like R, and is added to it times
        its entry in `weights`. `states` and `actions` are names.

        Any of them may be sparse, in SciPy's forms. A sparse P may also be a list with a matrix
        [state, next state] for each action, or one matrix with the row state * actions + action.
        R and the parts may then have that layout too.
        """
        named = {"states": states, "actions": actions, "name": name}
        R, start = in_order(R, "R", states, actions), in_order(start, "start", states)
        if getattr(terminal, "dtype", None) == np.bool_:
            terminal = in_order(terminal, "terminal", states)
        if isinstance(parts, Mapping):
            parts = {
                key: in_order(one, f"parts[{key!r}]", states, actions) for key, one in parts.items()
            }
        transitions = from_arrays(P, R, start, terminal, parts)
        return _load(settings, {**transitions, **named, "discount": discount, "weights": weights})

    @staticmethod
    def from_gymnasium(
        env: Any, discount: float | None = None, *, settings: Mapping[str, Any] | None = None
    ) -> World:
        """From an environment that has its table P, as FrozenLake, CliffWalking and Taxi do.

        It may also be named, as in "FrozenLake-v1". States and actions keep their numbers. A time
        limit is no part of the world. A wrapper that may change the world is refused, and so is a
        subclass that replaces Gymnasium's step or reset. The table is compared with the steps of a
        copy, which leaves `env` as it was.
        """
        return _load(settings, {**from_environment(env), "discount": discount})

    def with_rewards(self, rewards: ArrayLike) -> World:
        """The same world with other rewards, in the shape of `rewards`."""
        given = numbers(self._in_order(rewards), "rewards")
        shape = self._shape[:1] if self._core.is_map() else self._shape
        if given.shape != shape:
            raise ValueError(f"rewards: its shape is {given.shape}, and this world needs {shape}")
        world = World(self._core.with_rewards(given if given.ndim == 1 else given[self.available]))
        world._meanings = self._meanings
        return world

    def to_csv(self, file: Path) -> None:
        """Writes an MDP file. Such a file holds neither the discount nor the weights."""
        self._core.write_mdp(file)

    @property
    def name(self) -> str:
        """What results call it."""
        return self._core.name()

    @property
    def states(self) -> list[Name]:
        """Their names, of the type that a table gave them. Otherwise a whole number is an int."""
        return self._typed(self._core.states(), 0)

    @property
    def actions(self) -> list[Name]:
        """Their names. In a map, 0 to 3 are left, down, right and up."""
        return self._typed(self._core.actions(), 1)

    @property
    def discount(self) -> float:
        """The factor on a reward that comes one step later."""
        return self._core.discount()

    @property
    def tiles(self) -> list[str]:
        """A map's rows. Any other world has none."""
        return self._core.tiles()

    @property
    def terminal(self) -> Flags:
        """Per state, whether episodes end in it."""
        return self._core.terminal()

    @property
    def available(self) -> Flags:
        """[state, action]: whether the state has the action."""
        return self._core.available().reshape(self._shape)

    @property
    def start(self) -> Floats:
        """Per state, the chance that an episode starts in it."""
        start: Floats = self._core.arrays()["start"]
        return start

    @property
    def rewards(self) -> Floats:
        """The numbers that ε protects: a sensitivity is an L2 distance between two such arrays.

        A map has one for entering each state. Any other world has `action_rewards`.
        """
        return self._core.rewards() if self._core.is_map() else self.action_rewards

    @property
    def action_rewards(self) -> Floats:
        """[state, action]: the expected reward, which is 0 for an action that a state lacks."""
        return self._core.action_rewards().reshape(self._shape)

    @property
    def transitions(self) -> Floats:
        """[state, action, next state]: the chances, as a dense array.

        A move that ends the episode in a state that is not terminal is left out. So with values V
        that are 0 in terminal states, Q is `action_rewards + discount * transitions @ V`.
        """
        states, actions = self._shape
        if states * actions * states > 2**29:
            raise ValueError(f"{self.name}: its dense transitions would take over 4 GB; use to_csv")
        arrays = self._core.arrays()
        state, action, after, ends = arrays["moves"].reshape(-1, 4).T
        chances = arrays["numbers"].reshape(len(state), -1)[:, 0]
        table = np.zeros((states, actions, states))
        np.add.at(table, (state, action, after), chances * ((ends == 0) | self.terminal[after]))
        return table

    @cached_property
    def _shape(self) -> tuple[int, int]:
        return len(self._core.states()), len(self._core.actions())

    def _typed(self, names: list[int | str], column: int) -> list[Name]:
        meanings = self._meanings
        return names if meanings is None else [value_named(n, meanings[column]) for n in names]

    def _in_order(self, rewards: Any) -> Any:
        return (
            in_order(rewards, "rewards", self.states, self.actions)
            if is_pandas(rewards)
            else rewards
        )

    def _shaped_rewards(self, flat: ArrayLike) -> Floats:
        """From the library's form, which leaves out the actions that states lack."""
        if self._core.is_map():
            return np.asarray(flat, dtype=np.float64)
        table = np.zeros(self._shape)
        table[self.available] = flat
        return table

    def __reduce__(self) -> tuple[Any, ...]:
        core = self._core
        if core.is_map():
            rewards = self.rewards if core.has_own_rewards() else None
            return _restore, (core.settings(), {"tiles": self.tiles, "name": self.name}, rewards)
        counts = dict(zip(("state_count", "action_count"), self._shape, strict=True))
        names = {"states": core.states(), "actions": core.actions(), "name": self.name}
        return _restore, (
            core.settings(),
            {**core.arrays(), **counts, **names},
            None,
            self._meanings,
        )

    def __repr__(self) -> str:
        states, actions = self._shape
        return (
            f"<World {self.name!r}: {states} states, {actions} actions, discount {self.discount:g}>"
        )


def core_of(world: object) -> _core.World:
    if not isinstance(world, World):
        kind = type(world).__name__
        raise ValueError(
            f"world: it must be a tacit.World, not a {kind}; make one with World.from_map, "
            "from_csv, from_arrays or from_gymnasium"
        )
    return world._core
