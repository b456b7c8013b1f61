import html
import json
from pathlib import Path

import numpy as np
import pytest

import tacit

STUDY = {"study": "reward", "methods": ["vi-reward-noise"], "epsilons": [2], "seeds": 2}


def test_a_dictionary_a_file_and_the_command_give_one_table(command):
    Path("study.toml").write_text(
        'study = "reward"\nmethods = ["vi-reward-noise"]\nepsilons = [2]\nseeds = 2'
    )
    table = tacit.sweep({**STUDY, "maps": "5x5"}, "first")
    assert table.equals(tacit.sweep(Path("study.toml"), "second", settings={"maps": ["5x5"]}))
    answer = command.json("sweep study.toml --out third --set maps=5x5")
    assert Path("first/results.csv").read_bytes() == Path("third/results.csv").read_bytes()
    assert table.attrs["findings"] == answer["findings"] and len(table) == answer["runs"] == 24


def test_worlds_bring_their_settings():
    worlds = [
        tacit.World.from_gymnasium("CliffWalking-v1", discount=0.8),
        tacit.World.from_map(["SFF", "FHG"], discount=0.9, wind=0.3),
    ]
    table = tacit.sweep(STUDY, "out", worlds=worlds).set_index(["map", "seed"])
    assert len(table) == 4
    for world in worlds:
        run = tacit.train(world, "vi-reward-noise", epsilon=2, seed=1)
        assert table.loc[(world.name, 1), "return"] == run.expected_return
    with pytest.raises(ValueError, match="tiles and 5x5-ring differ in lake.wind"):
        tacit.sweep(STUDY, "other", worlds=[worlds[1], tacit.World.from_map("5x5-ring")])


def test_a_trainer_is_repeated_only_along_an_axis_that_is_meant_for_it(lake):
    def briefly(world, seed):
        return tacit.train(world, "vi-dp-bellman", epsilon=np.inf, seed=seed).policy

    study = {"study": "reward", "seeds": 1, "epsilons": np.inf, "grid": {"vi.sweeps": [1, 3]}}
    alone = tacit.sweep({**study, "methods": [briefly]}, "alone", worlds=[lake])
    assert alone["return"].nunique() == 2
    beside = tacit.sweep({**study, "methods": [briefly, "vi-dp-bellman"]}, "both", worlds=[lake])
    own = beside[beside.method == "briefly"]
    assert own["vi.sweeps"].isna().tolist() == [True]
    assert (
        own["return"].item() == tacit.train(lake, "vi-dp-bellman", epsilon=np.inf).expected_return
    )


def test_a_world_whose_file_reads_in_another_order():
    P = [[[0, 1, 0], [0, 0, 1]], [[0, 0, 1], [1, 0, 0]], [[0, 0, 0], [0, 0, 0]]]
    world = tacit.World.from_arrays(
        P, [[1, 0], [0, 2], [0, 0]], states=[30, 20, 10], actions=[1, 0]
    )
    table = tacit.sweep({**STUDY, "methods": ["vi"]}, "out", worlds=[world])
    policy = json.loads(Path("out/runs.jsonl").read_text().splitlines()[0])["policy"]
    stored = tacit.World.from_csv("out/mdps/arrays.csv")
    best = tacit.train(world, "vi").expected_return
    assert tacit.check(stored, policy).expected_return == pytest.approx(best) == table["return"][0]


def test_a_report_shows_in_a_notebook(lake):
    report = tacit.report(tacit.sweep(STUDY, "out", worlds=[lake]))
    assert html.escape(Path("out/report.html").read_text()) in report._repr_html_()
    assert report.findings and all(Path(figure).exists() for figure in report.figures)
    policy = tacit.train(lake, "vi")
    assert tacit.check(lake, policy)._repr_html_() is None
    assert "&lt;svg" in tacit.check(lake, policy, out="check.html")._repr_html_()


def test_a_stored_folder_opens():
    folder = Path(__file__).parents[1] / "stored/format-1/reward"
    assert len(tacit.read_results(folder)) == 24
    assert tacit.report(folder, out="page.html").findings


def test_a_name_that_looks_like_a_formula_comes_back_as_typed():
    Path("=pond.txt").write_text("SFF\nFHG\n")
    world = tacit.World.from_map("=pond.txt")
    assert set(tacit.sweep(STUDY, "out", worlds=[world])["map"]) == {"=pond"}
    assert "\n'=pond," in Path("out/results.csv").read_text()
