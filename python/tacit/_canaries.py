"""Made-up users to add to a log, for the audit of a trainer that takes one."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._tables import Table, is_pandas

Arrays = dict[Any, NDArray[Any]]

_HUGE = 100  # Times the largest size in a column.
_EPISODE_ROWS = 64


def _arrays(table: Table, place: str) -> Arrays:
    if not is_pandas(table) and not isinstance(table, Mapping):
        raise ValueError(
            f"{place}: give a pandas DataFrame or a dictionary of columns, which is what the "
            f"trainer then gets, not a {type(table).__name__}"
        )
    columns = {name: np.asarray(values) for name, values in table.items()}
    lengths = {len(values) if values.ndim == 1 else 0 for values in columns.values()}
    if len(lengths) != 1 or 0 in lengths:
        raise ValueError(f"{place}: it needs rows, and one value of each column in each")
    return columns


def _is_number(values: NDArray[Any]) -> bool:
    return values.dtype.kind in "iuf"


def _size(values: NDArray[Any]) -> float:
    return float(np.nan_to_num(np.abs(values.astype(float)), posinf=0).max())


def _huge(values: NDArray[Any]) -> NDArray[Any]:
    most = (np.finfo if values.dtype.kind == "f" else np.iinfo)(values.dtype).max
    return np.array([min(_HUGE * max(_size(values), 1), float(most) / 2)]).astype(values.dtype)


@dataclass
class Neighbours:
    """A log without a canary and with it, and the rows on which a policy is asked to act."""

    logs: tuple[Table, Table]
    probes: Arrays


class Crowd:
    """The log that canaries join."""

    def __init__(self, log: Table, user: str | None, features: Sequence[str] | None) -> None:
        self._log, self._columns = log, _arrays(log, "logs")
        self._user = None if user == "row" else self._column(user or "user", "give user=")
        self._reward = self._column("reward", "a log needs one")
        if features is not None:
            names = features.split(",") if isinstance(features, str) else features
            self._features = [self._column(name, "features names it") for name in names]
        else:
            numbered = [name for name in self._columns if re.fullmatch(r"obs_\d+", str(name))]
            self._features = numbered or [self._column("state", "give features=")]
        # A state's number is a name.
        self._numbers = [
            name
            for name in self._features
            if _is_number(self._columns[name]) and str(name).lower() != "state"
        ]
        if not _is_number(self._columns[self._reward]):
            raise ValueError(f"logs: the column {self._reward!r} must hold numbers")

    def _column(self, name: str, advice: str) -> Any:
        alike = (own for own in self._columns if str(own).lower() == str(name).lower())
        found = name if name in self._columns else next(alike, None)
        if found is None:
            raise ValueError(f"logs: it has no column {name!r}; {advice}")
        return found

    def neighbours(self, canary: str | Table | None) -> dict[str, Neighbours]:
        """By the canary's name."""
        if canary is not None and not isinstance(canary, str):
            return {"own": self._joined(_arrays(canary, "canary"))}
        made = {"gradient": self._gradient_canary, "episode": self._episode_canary}
        if canary is not None and canary not in made:
            raise ValueError(f"canary: give 'gradient', 'episode' or a table, not {canary!r}")
        return {name: self._joined(make()) for name, make in made.items() if canary in (name, None)}

    def _rewarded_row(self) -> Arrays:
        row = {name: values[:1] for name, values in self._columns.items()}
        return {**row, self._reward: _huge(self._columns[self._reward])}

    def _gradient_canary(self) -> Arrays:
        """One row with one huge feature: the smallest, on whose weights the crowd does least."""
        row = self._rewarded_row()
        row.update({name: np.zeros_like(row[name]) for name in self._numbers})
        if self._numbers:
            smallest = min(self._numbers, key=lambda name: _size(self._columns[name]))
            row[smallest] = _huge(self._columns[smallest])
        return row

    def _episode_canary(self) -> Arrays:
        """Many rows that are huge throughout, so that a clip for each row is not enough."""
        row = self._rewarded_row()
        row.update({name: _huge(self._columns[name]) for name in self._numbers})
        count = 1 if self._user is None else _EPISODE_ROWS
        return {name: np.repeat(value, count) for name, value in row.items()}

    def _joined(self, rows: Arrays) -> Neighbours:
        count = len(next(iter(rows.values())))
        if self._user is None and count > 1:
            raise ValueError("canary: where each row is a user, a canary has one row")
        if self._user is not None:
            users = self._columns[self._user]
            longest = max(map(str, users), key=len)
            new = users.max().item() + 1 if _is_number(users) else f"{longest}-canary"
            rows = {**rows, self._user: np.full(count, new)}
        if missing := [name for name in self._columns if name not in rows]:
            raise ValueError(f"canary: it lacks the log's column {missing[0]!r}")
        both = {name: np.concatenate([own, rows[name]]) for name, own in self._columns.items()}
        probes = {name: both[name][-count - 8 :] for name in self._features}
        # The two are cut from one table, so that no column's type tells them apart.
        if not is_pandas(self._log):
            return Neighbours(({name: own[:-count] for name, own in both.items()}, both), probes)
        kept = {
            name: kind
            for name, kind in self._log.dtypes.items()
            if name != self._user and not isinstance(kind, np.dtype)
        }
        frame = type(self._log)(both).astype(kept)
        return Neighbours((frame.iloc[:-count], frame), probes)
