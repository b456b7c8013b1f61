"""Calls the library: its options, its progress and its notices."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import partial
from typing import Any, Literal, NamedTuple, TypedDict, TypeVar

from . import _core

Answer = TypeVar("Answer")

# A trainer's own calls draw no bar over that of its audit or sweep.
inside_trainer: ContextVar[bool] = ContextVar("inside_trainer", default=False)


class Notice(UserWarning):
    """Something that may change how a result is to be read, such as states without an action."""


class Progress(NamedTuple):
    """How far a long call has come."""

    task: str
    share: float
    finished_runs: int
    runs: int
    seconds: float


class Options(TypedDict, total=False):
    """The keywords that the verbs share.

    settings: keys of `list_settings()`, as in {"dqn.updates": 200}.
    backend: where the kernels run. By default, large sweeps and audits take a GPU if there is one.
    precision: "bf16" rounds the products of a simulator's learners; "tf32" the car's, on a GPU.
    threads: by default, one for each core.
    progress: False hides the bar. A function is called with each Progress instead.
    encoding: that of the text files which the call reads, if not UTF-8, as in "windows-1250".
    """

    settings: Mapping[str, Any] | None
    backend: Literal["auto", "cpu", "cuda"]
    precision: Literal["fp32", "tf32", "bf16"]
    threads: int
    progress: bool | Callable[[Progress], object]
    encoding: str


class _Bar:
    """It appears once a task has taken a second."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._task = ""

    def __call__(self, now: Progress, seconds_left: float) -> None:
        if now.task != self._task:
            self.close()
        self._task = now.task
        if now.seconds < 1 or sys.stderr is None:
            return
        from tqdm import tqdm

        parts = [f"{now.finished_runs}/{now.runs} runs"] if now.runs else []
        if seconds_left >= 0:
            parts.append(f"{tqdm.format_interval(min(seconds_left, 1e9))} left")
        left = ", ".join(parts)
        if self._bar is None:
            redraws = sys.stderr.isatty() or "ipykernel" in sys.modules
            self._bar = tqdm(
                desc=now.task,
                total=1,
                initial=now.share,
                postfix=left,
                leave=False,
                miniters=0,
                mininterval=0.1 if redraws else 10,
                bar_format="{l_bar}{bar}|{postfix}",
            )
        self._bar.set_postfix_str(left, refresh=False)
        self._bar.update(now.share - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None


def _warn(message: str) -> None:
    """From the user's own line, so that a loop hears each warning once."""
    level, frame = 1, sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, Notice, stacklevel=level)


def call(
    verb: Callable[[dict[str, Any]], Answer], options: Options, /, **arguments: Any
) -> tuple[Answer, list[str]]:
    """Returns the verb's answer and its notices. `set` among the arguments lists settings."""
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    notices: list[str] = []

    def on_notice(notice: str) -> None:
        notices.append(notice)
        kind, _, message = notice.partition(": ")
        if kind in ("Warning", "note"):
            _warn(message)

    bar = _Bar()
    wanted = options.get("progress", not inside_trainer.get())

    def on_progress(*fields: Any) -> None:
        now = Progress(*fields[:-1])
        if callable(wanted):
            wanted(now)
        else:
            bar(now, seconds_left=fields[-1])

    settings = [*arguments.pop("set", []), options.get("settings")]
    given = {
        **options,
        **arguments,
        "set": [some for some in settings if some is not None],
        "on_notice": on_notice,
        "on_progress": on_progress if wanted else None,
    }
    try:
        return verb(given), notices
    finally:
        bar.close()


def run(verb: str, options: Options, /, **arguments: Any) -> tuple[Any, list[str]]:
    """Runs a verb of the command, with an argument for any of its flags. None is not given."""
    return call(partial(_core.run_verb, verb), options, **arguments)
