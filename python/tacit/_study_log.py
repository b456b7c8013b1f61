"""An offline study's log, as a user's trainer gets it, and the score of a bandit's policy on it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats

if TYPE_CHECKING:
    from pandas import DataFrame

# As in privacy/feature_log.h: a larger cell stands for the name whose number its low bits hold.
_LARGEST_CELL = 1e100


class StudyLog:
    def __init__(self, given: Mapping[str, Any]) -> None:
        self._given = given
        self.features: list[str] = given["features"]
        self.scorers: NDArray[np.uint32] = given["scorers"]

    def _decoded(self, cells: Floats) -> NDArray[Any]:
        is_name = cells > _LARGEST_CELL
        ids, places = np.unique(cells[is_name].view(np.uint64) % 2**32, return_inverse=True)
        names = [self._given["names"][one] or np.nan for one in ids]
        values = cells.astype(object if any(isinstance(name, str) for name in names) else float)
        values[is_name] = np.array(names, values.dtype)[places]
        return values

    def _table(self) -> Floats:
        cells: Floats = np.asarray(self._given["cells"])
        return cells.reshape(int(self._given["rows_of_users"].sum()), -1)

    def _actions(self) -> tuple[Floats, NDArray[Any]]:
        """The cell of each discrete action of the whole log, and its name or its number."""
        cells = np.unique(self._table()[:, len(self.features)])
        names = self._decoded(cells)
        are_whole = all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name) for name in names)
        return cells, names.astype(np.int64) if are_whole else names

    def frame(self, users: NDArray[np.uint32]) -> DataFrame:
        """The rows of these users, in the columns of a log's file."""
        from pandas import DataFrame

        given, width = self._given, len(self.features)
        owners = np.repeat(np.arange(len(given["rows_of_users"])), given["rows_of_users"])
        is_kept = np.isin(owners, users)
        cells = self._table()[is_kept].T
        features, actions, (reward, mark, *after) = np.split(
            cells, [width, width + given["actions"]]
        )
        columns: list[tuple[str, Any]] = [("user", owners[is_kept])]
        columns += zip(self.features, map(self._decoded, features), strict=True)
        if given["is_continuous"]:
            columns += [(f"action_{index}", own) for index, own in enumerate(actions)]
        else:
            known, names = self._actions()
            columns.append(("action", names[np.searchsorted(known, actions[0])]))
        columns.append(("reward", reward))
        if given["is_sequential"]:
            names_after = [f"next_{name}" for name in self.features]
            columns += zip(names_after, map(self._decoded, after), strict=True)
            columns.append(("terminal", mark != 0))
        elif given["has_propensity"]:
            columns.append(("propensity", mark))
        if len(dict(columns)) < len(columns):
            raise ValueError("features: one has the name of a trainer's column, such as user")
        frame = DataFrame(dict(columns))
        frame.attrs["features"] = list(self.features)
        return frame

    def as_features(self, observations: NDArray[np.float32]) -> DataFrame:
        from pandas import DataFrame

        return DataFrame(observations.astype(float), columns=self.features)

    def estimate(self, policy: Callable[[Any], Any]) -> tuple[float, NDArray[np.intp]]:
        """A bandit's return and the policy's choices, by the estimate that the study's methods get.

        That is self-normalised importance sampling, in which each user counts once.
        """
        from pandas import Index

        rows, (_, names) = self.frame(self.scorers), self._actions()
        given = np.asarray(policy(rows[self.features]))
        if given.shape not in [(len(rows),), (len(rows), 1)]:
            raise ValueError(
                f"actions: their shape is {given.shape}, and it must be {(len(rows),)}"
            )
        given = given.ravel().astype(int if given.dtype == bool else given.dtype)
        chosen, logged = (Index(names).get_indexer(Index(one)) for one in (given, rows["action"]))
        if chosen.min() < 0:
            stray, some = given.tolist()[chosen.argmin()], names[:8].tolist()
            raise ValueError(f"actions: the log has no action {stray!r}; it has {some}")
        weights = 1 / self._given["rows_of_users"][rows["user"]]
        has_propensity = self._given["has_propensity"]
        chances = rows["propensity"] if has_propensity else np.bincount(logged, weights)[logged]
        weights = weights * (chosen == logged) / np.asarray(chances)
        return np.average(rows["reward"], weights=weights) if weights.any() else np.nan, chosen
