"""Studies of many runs, their tables and their reports."""

from __future__ import annotations

import pathlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from ._calls import Options, run
from ._columns import FORMULA_GUARD
from ._results import Demo, Report, Result, SweepSize
from ._tables import Path
from ._trainers import Running, Trainer
from ._world import World, core_of

if TYPE_CHECKING:
    from pandas import DataFrame
    from typing_extensions import Unpack

Study: TypeAlias = "Mapping[str, Any] | Path"


def _pandas() -> Any:
    try:
        import pandas
    except ImportError as error:
        raise ImportError("a sweep's table needs pandas: pip install pandas") from error
    return pandas


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


@contextmanager
def _study(study: Study, worlds: Any, trainers: Any, processes: int) -> Iterator[dict[str, Any]]:
    keys = dict(study) if isinstance(study, Mapping) else {}
    own = (
        [Trainer(f, name=name) for name, f in trainers.items()]
        if isinstance(trainers, Mapping)
        else _listed(trainers)
    )
    if "methods" in keys:
        listed = _listed(keys["methods"])
        own += [method for method in listed if callable(method) or isinstance(method, Trainer)]
        keys["methods"] = [m for m in listed if not (callable(m) or isinstance(m, Trainer))]
    with ExitStack() as stack:
        running = [stack.enter_context(closing(Running(trainer, processes))) for trainer in own]
        yield {
            "study": "" if isinstance(study, Mapping) else study,
            "set": [keys],
            "worlds": [core_of(world) for world in _listed(worlds)],
            "trainers": [trainer.described(privacy_unit="") for trainer in running],
        }


def read_results(folder: Path) -> DataFrame:
    """A result folder's results.csv, with a row per run and attack."""
    names = dict.fromkeys(["map", "env", "log", "method"], str)
    table: DataFrame = _pandas().read_csv(
        pathlib.Path(folder) / "results.csv",
        dtype=names,
        keep_default_na=False,
        na_values=[""],
    )
    for column in table.columns.intersection(list(names)):
        table[column] = table[column].str.replace(FORMULA_GUARD, "", regex=True)
    table.attrs["out"] = str(folder)
    return table


def _table_of(result: Result, out: Path) -> DataFrame:
    table = read_results(out)
    table.attrs.update(result.to_dict(), out=str(out), notices=result.notices)
    return table


def sweep(
    study: Study,
    out: Path,
    *,
    worlds: Sequence[World] = (),
    trainers: Sequence[Callable[..., Any] | Trainer] | Mapping[str, Callable[..., Any]] = (),
    processes: int = 1,
    shard: tuple[int, int] | None = None,
    mix_builds: bool = False,
    force: bool = False,
    **options: Unpack[Options],
) -> DataFrame:
    """Runs a study into the folder `out`, or resumes it there, and returns its results.csv.

    `study` is a preset, a TOML file, or a dictionary with that file's keys. The table's `attrs`
    hold the command's JSON, with its findings. Ctrl-C keeps the runs that have finished.

    worlds: in a reward study they take the place of the built-in maps, and bring their settings.
    trainers: functions, as `Trainer` describes, that run beside the methods of a reward, control or
        offline study. They may also stand in the study's list of methods. One without a parameter
        `epsilon` runs once for each seed. The key NAME.KEYWORD sets an argument, in the grid too.
    processes: how many run them, or -1 for every core.

    `shard=(i, n)` runs only part i of n, for `merge`. `mix_builds` keeps the runs of a build that
    may give other numbers. `force` runs a linear program in worlds that are past its limit.
    """
    _pandas()
    with _study(study, worlds, trainers, processes) as given:
        given.update(out=out, shard=shard, mix_builds=mix_builds, force=force)
        answer = run("sweep", options, **given)
    return _table_of(Result(*answer), out)


def dry_run(
    study: Study,
    *,
    worlds: Sequence[World] = (),
    trainers: Sequence[Callable[..., Any] | Trainer] | Mapping[str, Callable[..., Any]] = (),
    shard: tuple[int, int] | None = None,
    **options: Unpack[Options],
) -> SweepSize:
    """Counts a sweep's runs, memory and disk, and writes nothing."""
    with _study(study, worlds, trainers, 1) as given:
        return SweepSize(*run("sweep", options, dry_run=True, shard=shard, **given))


def merge(shards: Sequence[Path], out: Path, *, mix_builds: bool = False) -> DataFrame:
    """Joins the folders of a sweep's shards into one, and returns its table."""
    _pandas()
    answer = run("merge", {}, shards=shards, out=out, mix_builds=mix_builds)
    return _table_of(Result(*answer), out)


def demo(out: Path, *, mix_builds: bool = False, **options: Unpack[Options]) -> Demo:
    """Runs a small version of each study into the folder `out`."""
    return Demo(*run("demo", options, out=out, mix_builds=mix_builds))


def report(
    results: Path | DataFrame | Sequence[Path | DataFrame],
    *,
    out: Path | None = None,
    average: Literal["mean", "iqm"] | None = None,
    x: str | None = None,
    y: str | None = None,
    by: str | None = None,
    best: str | Sequence[str] | None = None,
    latex: Path | None = None,
    compare: Path | None = None,
    rename: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Report:
    """Writes one page of findings and figures. As a cell's last line, it shows in a notebook.

    `results` are result folders. A table from `sweep` stands for its whole folder. `x`, `y` and
    `by` add a figure of a column against an axis. `compare` is a file of published figures.

    `best` names axes of the grid. For each method, world and ε, their best values are chosen on
    half of the seeds and are reported on the others. `latex` is a file for a booktabs table. With
    either, the result's `tables` hold those numbers, as a list of rows for each folder.
    """
    folders = [getattr(one, "attrs", {}).get("out", one) for one in _listed(results)]
    given: dict[str, Any] = dict(
        out=out, average=average, x=x, y=y, by=by, compare=compare, rename=rename
    )
    given.update(best=None if best is None else _listed(best), latex=latex, encoding=encoding)
    return Report(*run("report", {}, folders=folders, **given))
