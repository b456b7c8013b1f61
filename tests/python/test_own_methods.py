"""A user's trainers in the control and the offline study, and their keywords in any study."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tacit

CONTROL = {"study": "control", "envs": "cartpole", "seeds": 2, "evaluation.episodes": 32}


def lean(env, seed, gain=1.0):
    """Pushes the way that the pole falls."""
    return lambda observations: gain * (observations[:, 2] + observations[:, 3]) > 0


def test_a_keyword_is_an_axis_that_repeats_only_its_trainer(command):
    grid = {"lean.gain": [-1, 1], "ppo.rate": [0.001, 0.002, 0.003]}
    study = {**CONTROL, "methods": [lean, "ppo"], "ppo.steps": 2048, "grid": grid}
    assert tacit.dry_run(study).runs == 2 * (2 + 3)
    table = tacit.sweep(study, "out")
    assert table["lean.gain"].isna().equals(table.method == "ppo")
    assert table["ppo.rate"].isna().equals(table.method == "lean")
    returns = table.groupby("lean.gain")["return"].mean()
    assert returns[-1] < 12 and returns[1] > 400
    assert (table.groupby("seed").random_return.nunique() == 1).all()
    assert "the method lean earned" in table.attrs["findings"][0]

    # The command needs no Python to read the folder.
    tuned = command.json("report out --best lean.gain,ppo.rate")["tables"][0]
    assert [row["lean.gain"] for row in tuned] == [None, 1]
    assert "Pushes the way that the pole falls. (your own)" in Path("out/report.html").read_text()
    for panel in tacit.plot("out", "lean.gain", "return", "method").axes:
        assert {line.get_label() for line in panel.lines} == {"lean", "ppo"}
    with pytest.raises(ValueError, match="does not keep the policy of a trainer"):
        tacit.load_policy("out", run=table.iloc[-1])


def test_a_policy_of_tacits_gets_the_return_that_tacit_gave_it():
    settings = {"ppo.steps": 6144, "ppo.hidden": [16], "evaluation.episodes": 2000}
    trained = tacit.train("cartpole", "ppo", settings=settings, out="w.safetensors")
    same = {"same": lambda env, seed: tacit.load_policy("w.safetensors")}
    table = tacit.sweep({**CONTROL, **settings, "methods": [], "seeds": 1}, "out", trainers=same)
    assert 30 < trained.expected_return < 480
    assert table["return"].item() == pytest.approx(trained.expected_return, rel=0.08)


def test_training_is_seeded_counted_and_drawn():
    def wander(env, seed, epsilon, delta):
        assert (env.name, delta) == ("cartpole", 1e-5) and epsilon in (2, np.inf)
        envs = env(16, autoreset_mode="SameStep")
        start, _ = envs.reset()
        assert not np.array_equal(start, env(16).reset()[0])
        for _ in range(2500):
            last = envs.step(envs.action_space.sample())[0]
        return lambda observations: observations[:, 2] > last[0, 2]

    study = {**CONTROL, "methods": [wander], "epsilons": [2, np.inf]}
    table = tacit.sweep(study, "out")
    assert set(table.steps) == {40_000} and table["return"].nunique() == 2
    assert table.privacy_unit.tolist() == ["user", "user", "none", "none"]
    assert "by its author's claim protects each user" in table.attrs["findings"][1]
    curves = pd.read_csv("out/curves.csv")
    assert curves.steps.tolist() == list(range(800, 40_001, 800)) * 4
    assert curves["return"].mean() == pytest.approx(table.random_return.mean(), rel=0.1)
    assert tacit.sweep(study, "again", processes=2).equals(table)


def test_a_world_trains_on_some_rows_and_is_scored_on_the_others(dealer):
    def bet(env, seed):
        assert set(env(100).reset()[0][:, 0]) == {0, 1, 4, 5}
        return lambda observations: np.tile([1, 10], (len(observations), 1))

    # The study's files lie beside it, and not in the working directory.
    os.renames("cards.csv", "study/cards.csv")
    Path("study/dealer.h").write_text(dealer.read_text())
    Path("study/s.toml").write_text(
        'study = "control"\nenvs = "dealer.h"\nmethods = []\nseeds = 1\nenv.cards = "cards.csv"\n'
        "hold_out.cards = 2\nevaluation.episodes = 9000\ngrid.env.divisor = [1, 2, 0]"
    )
    with pytest.warns(tacit.Notice, match="Such runs of bet get the status reward-not-finite"):
        table = tacit.sweep("study/s.toml", "out", trainers=[bet])
    assert table.status.tolist() == ["ok", "ok", "reward-not-finite"]
    assert table["measure.card"][0] == pytest.approx(4.5, abs=0.1)
    assert table["return"][:2].tolist() == pytest.approx(
        (10 + table["measure.card"][0]) / np.r_[1, 2]
    )

    def edits(env, seed):
        Path("study/cards.csv").write_text("card\n" + "9\n" * 8)

    with pytest.raises(ValueError, match="has changed since the sweep began"):
        tacit.sweep(
            "study/s.toml", "other", trainers=[edits], settings={"grid.env.divisor": [3, 4]}
        )


def test_runs_that_fail_are_counted_and_errors_name_their_trainer():
    def sweep(out, **trainers):
        return tacit.sweep({**CONTROL, "envs": "pendulum", "methods": []}, out, trainers=trainers)

    with pytest.warns(tacit.Notice, match="a finite number is needed.*status diverged"):
        table = sweep(
            "out", no=lambda env, seed: None, nan=lambda env, seed: lambda o: o[:, 0] * np.nan
        )
    assert table.attrs["failed_runs"] == 4 and table["return"].isna().all()
    with pytest.raises(ValueError, match="returns a function from observations to actions"):
        sweep("list", mine=lambda env, seed: [0])
    with pytest.raises(ValueError, match=r"their shape is \(32, 3\), and it must be \(32,\)"):
        sweep("wide", mine=lambda env, seed: lambda observations: observations)


def test_a_folder_is_held_to_its_trainer_and_its_arguments():
    def sweep(methods, out="out", shard=None, **keys):
        return tacit.sweep({**CONTROL, "methods": methods, **keys}, out, shard=shard)

    def other(env, seed, gain=1.0, offset=0):
        return lambda observations: gain * (observations[:, 2] + observations[:, 3]) > offset

    # A value with which no run ended may be mended.
    with pytest.raises(TypeError):
        sweep([lean], lean={"gain": "high"})
    sweep([lean], lean={"gain": 2})
    with pytest.raises(ValueError, match="lean.gain is 2 there, and 3 here"):
        sweep([lean], lean={"gain": 3})
    with pytest.raises(ValueError, match="lean.gain is 2 there, and not set here"):
        sweep([lean])
    renamed = tacit.Trainer(other, name="lean")
    with pytest.raises(ValueError, match="lean.offset is set here, and not there"):
        sweep([renamed], lean={"gain": 2, "offset": 1})
    with pytest.raises(ValueError, match="its trainer lean is different here"):
        sweep(
            [tacit.Trainer(lambda e, s, gain: other(e, s, gain, 0.01), name="lean")],
            lean={"gain": 2},
        )

    keys = {"lean": {"gain": 2}, "grid": {"other.offset": [0, 1]}}
    grown = sweep([lean, other], **keys)
    assert (grown.attrs["resumed_runs"], len(grown)) == (2, 6)
    for part in range(2):
        sweep([lean, other], f"part{part}", (part, 2), **keys)
    assert tacit.merge(["part0", "part1"], "merged").equals(grown)


def test_keys_that_a_trainer_cannot_take():
    def evaluation(env, seed, **anything):
        return None

    for keys, message in [
        ({"grid": {"lean.gian": [1]}}, "did you mean 'gain'"),
        ({"lean.seed": 1}, "gets its seed from the key seeds"),
        ({"lean.env": 1}, "unknown lean keyword"),
        ({"grid": {"lean.gain": [1, 1.0]}}, "lists 1 twice"),
        ({"grid": {"lean.gain": [1, None]}}, "and not None"),
        ({"methods": [evaluation]}, "give the trainer another name"),
    ]:
        with pytest.raises(ValueError, match=message):
            tacit.sweep({**CONTROL, "methods": [lean], **keys}, "out")
    assert not os.path.exists("out")


def test_a_reward_studys_trainer_gets_its_arguments_as_they_were_written(lake):
    seen = []

    def mine(world, seed, **keywords):
        seen.append(keywords)
        return np.zeros(25, int)

    values = [1, 0.5, True, "wide", [2, np.inf]]
    study = {"study": "reward", "methods": [mine, "vi"], "seeds": 1, "attacks": []}
    table = tacit.sweep({**study, "mine.size": 3, "grid": {"mine.x": values}}, "out", worlds=[lake])
    assert repr(seen) == repr([{"size": 3, "x": value} for value in values])
    assert table.method.value_counts().to_dict() == {"mine": 5, "vi": 1}


@pytest.mark.parametrize("has_propensity", [False, True])
def test_a_bandits_policy_is_scored_as_a_methods_is(has_propensity):
    random = np.random.default_rng(0)
    plan = random.choice(["free", "paid"], 4000)
    is_usual = random.random(4000) < 0.7
    action = np.where(is_usual == (plan == "free"), "mail", "call")
    age = np.where(random.random(4000) < 0.1, np.nan, random.normal(size=4000))
    reward = random.normal(size=4000) + 2 * (action == "call")
    given = pd.DataFrame(dict(plan=plan, age=age, action=action, reward=reward))
    given.insert(0, "user", np.sort(random.integers(1500, size=4000)))
    if has_propensity:
        given["propensity"] = np.where(is_usual, 0.7, 0.3)
    given.to_csv("log.csv", index=False)
    logs = []

    def usual(log, seed):
        logs.append(log)
        habit = log.groupby("plan").action.agg(lambda own: own.mode()[0])
        return lambda features: habit[features["plan"]]

    study = {"study": "offline", "logs": "log.csv", "features": ["plan", "age"], "seeds": 1}
    study |= {"methods": ["cloning", usual], "users": [500, 900], "cloning.hidden": [2]}
    table = tacit.sweep(study | {"cloning.steps": 300}, "out").set_index(["method", "users"])
    assert table["return"]["usual", 900] == pytest.approx(table["return"]["cloning", 900], rel=1e-4)
    assert table.logged_return.nunique() == 1
    assert [log.user.nunique() for log in logs] == [500, 900]
    assert logs[0].attrs["features"] == ["plan", "age"]
    matched = logs[0].drop(columns="user").round(9).merge(given.round(9))
    assert len(matched) == len(logs[0]) == given.user.isin(matched.user).sum()
    with pytest.raises(ValueError, match="the log has no action 'text'"):
        wrong = {"wrong": lambda log, seed: lambda features: ["text"] * len(features)}
        tacit.sweep(study | {"methods": []}, "other", trainers=wrong)


def test_a_policy_from_a_played_log_is_scored_in_the_world():
    def steady(log, seed, gain=1):
        assert log.user.nunique() == log.terminal.sum() == 50 and set(log.action) == {0, 1}
        goes_on = ~log.terminal.to_numpy()[:-1]
        assert np.array_equal(log.next_obs_2[:-1][goes_on], log.obs_2[1:][goes_on])
        return lambda features: gain * (features.obs_2 + features.obs_3) > 0

    study = {"study": "offline", "env": "cartpole", "users": 50, "seeds": 1, "methods": [steady]}
    study |= {"grid": {"steady.gain": [-1, 1]}, "evaluation.episodes": 32}
    table = tacit.sweep(study, "out")
    in_control = tacit.sweep({**CONTROL, "methods": [lean], "grid": {"lean.gain": [-1, 1]}}, "lean")
    assert table["return"].tolist() == in_control["return"][::2].tolist()
    more = tacit.sweep(study | {"seeds": 2}, "out", processes=2)
    assert more.attrs["resumed_runs"] == 2 and more["return"].equals(in_control["return"])
