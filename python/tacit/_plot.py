"""A result folder's numbers as a matplotlib figure."""

from __future__ import annotations

import itertools
import math
import pathlib
import tempfile
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from ._sweep import report
from ._tables import Path

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pandas import DataFrame

Point: TypeAlias = dict[str, Any]

_MOST_TICKS = 7


def _number(value: Any) -> float:
    return math.nan if value is None else float(value)


def _as_text(name: Any) -> str:
    """Two dollar signs would make a formula of a user's name."""
    return str(name).replace("$", r"\$")


def _grouped(points: Iterable[Point], key: str) -> dict[str, list[Point]]:
    groups: dict[str, list[Point]] = {}
    for point in points:
        groups.setdefault(point[key], []).append(point)
    return groups


def _places(values: Sequence[Any], scale: str) -> dict[Any, float]:
    """Infinity, and 0 on a logarithmic axis, stand a step beyond the other values."""
    if scale == "names":
        return {name: place for place, name in enumerate(dict.fromkeys(values))}
    places = {value: float(value) for value in sorted(set(values), key=float)}
    least = 0 if scale == "log" else -math.inf
    usual = [place for place in places.values() if least < place < math.inf] or [1]
    low, high = usual[0], usual[-1]
    if scale == "log":
        factor = max((high / low) ** 0.3, 3)
        before, after = low / factor, high * factor
    else:
        step = 0.3 * (high - low) or 1
        before, after = low - step, high + step
    return {
        value: before if place <= least else after if place == math.inf else place
        for value, place in places.items()
    }


def _draw_line(axes: Axes, points: list[Point], place: Callable[[Any], float], marker: str) -> Any:
    style = {"color": points[0]["colour"], "label": _as_text(points[0]["line"])}
    if points[0]["x"] is None:
        return axes.axhline(_number(points[0]["y"]), linestyle="--", linewidth=1, **style)
    x = [place(point["x"]) for point in points]
    y, low, high = ([_number(point[key]) for point in points] for key in ("y", "y_low", "y_high"))
    # An interval without an upper end is drawn to far above the other values.
    high = [100 * value if end == math.inf else end for value, end in zip(y, high, strict=True)]
    if not all(map(math.isnan, low)):
        axes.vlines(x, low, high, color=style["color"], linewidth=0.8)
    if dots := [(place(point["x"]), float(one)) for point in points for one in point["seeds"]]:
        across, up = zip(*dots, strict=True)
        axes.scatter(across, up, s=9, color=style["color"], alpha=0.5, linewidths=0)
    return axes.plot(x, y, marker=marker, markersize=5, **style)[0]


def _draw(pyplot: Any, chart: dict[str, Any]) -> Figure:
    panels = _grouped(chart["points"], "panel")
    columns = min(len(panels), 3 if len(panels) > 4 else 2)
    rows = math.ceil(len(panels) / columns)
    size = (max(4 * columns, 5), 3 * rows + 0.6)
    figure: Figure = pyplot.figure(figsize=size, layout="constrained")
    places = _places([p["x"] for p in chart["points"] if p["x"] is not None], chart["x_scale"])
    markers = dict(zip(_grouped(chart["points"], "line"), itertools.cycle("os^Dv"), strict=False))
    handles = {}
    for index, (title, points) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, index)
        axes.set_title(_as_text(title), fontsize="medium")
        axes.set(xlabel=_as_text(chart["x_label"]), ylabel=_as_text(chart["y_label"]))
        if chart["x_scale"] == "log":
            axes.set_xscale("log")
        if chart["y_scale"] == "log" and not any(_number(point["y"]) <= 0 for point in points):
            axes.set_yscale("log")
        for name, own in _grouped(points, "line").items():
            handles[name] = _draw_line(axes, own, places.__getitem__, markers[name])
        if chart["x_scale"] == "names":
            axes.set_xticks(list(places.values()), list(map(_as_text, places)))
        elif len(places) <= _MOST_TICKS or any(float(v) != at for v, at in places.items()):
            shown = list(places)[::-1][:: math.ceil(len(places) / _MOST_TICKS)]
            axes.set_xticks([places[v] for v in shown], [f"{float(v):g}" for v in shown])
            axes.minorticks_off()
    if named := [handle for name, handle in handles.items() if name]:
        labels = [handle.get_label() for handle in named]
        figure.legend(named, labels, loc="outside lower center", ncols=columns + 1, frameon=False)
    return figure


def plot(
    results: Path | DataFrame,
    x: str,
    y: str,
    by: str | None = None,
    *,
    best: str | Sequence[str] | None = None,
    average: Literal["mean", "iqm"] | None = None,
) -> Figure:
    """Draws the column `y` against the study's axis `x`, with a line for each value of `by`.

    It needs matplotlib. The numbers are those of `report` with the same arguments: any other axis
    gets panels of its own, bars are 95% intervals, and dots are the seeds where there are under
    five. A table from `sweep` stands for its whole folder, in which nothing is changed.
    """
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plot needs matplotlib: pip install matplotlib") from error
    with tempfile.TemporaryDirectory() as folder:
        page = pathlib.Path(folder, "report.html")
        answer = report(results, out=page, x=x, y=y, by=by, best=best, average=average)
    chart = answer.to_dict()["plot"]
    if not chart or not chart["points"]:
        raise ValueError(f"plot: no finished run has a value of {x}")
    return _draw(pyplot, chart)
