from pathlib import Path

import matplotlib
import numpy as np
import pytest
from scipy import stats

import tacit

matplotlib.use("agg")

STUDY = {
    "study": "reward",
    "maps": "5x5-ring",
    "methods": ["vi", "vi-dp-bellman"],
    "epsilons": [1, 10, np.inf],
    "attacks": [],
}


def lines_of(figure):
    (axes,) = figure.axes
    return {line.get_label(): line for line in axes.lines}


def test_a_plot_has_the_means_and_students_intervals():
    table = tacit.sweep({**STUDY, "seeds": 6}, "out")
    before = {path: path.read_bytes() for path in Path("out").rglob("*.*")}
    figure = tacit.plot("out", x="epsilon", y="test_return", by="method")
    assert before == {path: path.read_bytes() for path in Path("out").rglob("*.*")}
    runs = table[table.method == "vi-dp-bellman"].groupby("epsilon").test_return
    assert lines_of(figure)["vi-dp-bellman"].get_ydata() == pytest.approx(runs.mean().tolist())
    assert [tick.get_text() for tick in figure.axes[0].get_xticklabels()] == ["inf", "10", "1"]
    bar = next(bars for bars in figure.axes[0].collections if len(bars.get_segments()) == 3)
    expected = stats.t.interval(0.95, 5, runs.mean()[1], runs.sem()[1])
    assert bar.get_segments()[0][:, 1] == pytest.approx(expected)
    figure.savefig("figure.pdf")


def test_the_best_setting_is_chosen_on_some_seeds_and_plotted_on_the_others():
    table = tacit.sweep({**STUDY, "seeds": 6, "grid": {"vi.sweeps": [2, 8, 30]}}, "out")
    noisy = table[table.method == "vi-dp-bellman"]
    first = noisy[noisy.seed < 3].pivot_table("return", "epsilon", "vi.sweeps")
    chosen = first.idxmax(axis=1)
    assert chosen.nunique() > 1
    kept = noisy[(noisy.seed >= 3) & (noisy["vi.sweeps"] == noisy.epsilon.map(chosen))]
    means = kept.groupby("epsilon")["return"].mean().tolist()

    (rows,) = tacit.report(table, best="vi.sweeps").tables
    assert [row["vi.sweeps"] for row in rows] == [None, *chosen]
    assert [row["return"] for row in rows[1:]] == pytest.approx(means)
    figure = tacit.plot(table, "epsilon", "return", "method", best="vi.sweeps")
    assert lines_of(figure)["vi-dp-bellman"].get_ydata() == pytest.approx(means)
    dots = figure.axes[0].collections[-1].get_offsets()[:, 1]
    assert sorted(dots) == pytest.approx(sorted(kept["return"]))


def test_a_name_stays_text_in_a_plot():
    worlds = [tacit.World.from_arrays([[[1.0], [1.0]]], [[0, 1]], name=n) for n in ("$^$", "_b")]
    tacit.sweep({"study": "reward", "methods": "vi", "seeds": 1}, "out", worlds=worlds)
    for x, by in [("map", "method"), ("epsilon", "map")]:
        figure = tacit.plot("out", x, "return", by)
        figure.savefig("figure.png")
    assert [text.get_text() for text in figure.legends[0].texts] == [r"\$^\$", "_b"]
    with pytest.raises(ValueError, match="did you mean 'return'"):
        tacit.plot("out", "epsilon", "retrun")
