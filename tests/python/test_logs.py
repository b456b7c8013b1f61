"""Releases from logs with features, and the offline study."""

import json
import os
import subprocess
import warnings

import gymnasium as gym
import numpy as np
import onnxruntime
import pandas as pd
import polars as pl
import pytest

import tacit

FEATURES = ["age", "joined", "plan", "tiny"]
QUICK = {"fit.steps": 150, "fit.batch": 96, "plan.steps": 150_000}


def customers(count, seed=0):
    """Mail pays for the old, a call for the young on the gold plan, and else nothing does."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "user": np.arange(count),
            "age": random.normal(45, 12, count).round(),
            "joined": 1.7e9 + random.uniform(0, 100, count),
            "plan": random.choice(["gold", "basic", None], count),
            "tiny": np.where(random.random(count) < 0.3, np.nan, random.normal(0, 1e-20, count)),
            "action": random.choice(["mail", "call", "none"], count),
        }
    )
    return frame.assign(reward=1 * (random.random(count) < chance(frame, frame.action)))


def chance(frame, actions):
    old, late = frame.age > 45, frame.joined > 1.7e9 + 50
    mail = np.where(old, 0.3, -0.2)
    call = np.where(frame.plan == "gold", 0.2, -0.2) + np.where(late, 0.15, -0.15)
    return 0.4 + (actions == "mail") * mail + (actions == "call") * call


def walks(users, continuous=False, explores=True, seed=0):
    """A walk far from zero, with chance in it. Steps cost their distance from the middle."""
    random = np.random.default_rng(seed)
    place, wind, rows = random.uniform(-1, 1, users), random.choice([-1, 1], users), []
    for step in range(10):
        push = random.uniform(-1, 1, users) if explores else np.sign(place)
        push = push if continuous else np.sign(push)
        after = walk_on(place, wind, push, random)
        action = {"action_0": 20 + 10 * push} if continuous else {"action": 1 * (push > 0)}
        side = np.where(wind > 0, "west", "east")
        rows.append(
            pd.DataFrame(
                {"user": np.arange(users), "x": 5000 + place, "wind": side, **action}
            ).assign(reward=-abs(after), next_x=5000 + after, next_wind=side, terminal=False)
        )
        rows[-1]["timeouts"] = step == 9
        place = after
    return pd.concat(rows, ignore_index=True)


def walk_on(place, wind, push, random):
    return place + 0.2 * wind * push + random.normal(0, 0.05, len(place))


def release(logs, **keywords):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", tacit.Notice)
        return tacit.release(logs=logs, **keywords)


@pytest.fixture(scope="module")
def bandit(tmp_path_factory):
    out = tmp_path_factory.mktemp("bandit") / "release"
    return release(customers(20_000), features=FEATURES, epsilon=2, out=out)


def test_a_bandit_keeps_most_of_the_gain_and_says_what_it_is_worth(bandit):
    fresh = customers(20_000, seed=1)
    value = chance(fresh, bandit.policy.act(fresh)).mean()
    best = np.max([chance(fresh, action) for action in ("mail", "call", "none")], axis=0).mean()
    logged = chance(fresh, fresh.action).mean()
    assert (value - logged) / (best - logged) > 0.7
    assert (bandit.kind, bandit.verdict) == ("bandit", "better")
    assert abs(bandit.logged_value - logged) < 0.04 and abs(bandit.value - value) < 0.08
    assert bandit.value_low < bandit.value < bandit.value_high and bandit.held_out == 0.25
    assert sum(bandit.shares.values()) == pytest.approx(1)
    assert "This is a bandit log" in repr(bandit)


def test_every_form_of_a_policy_and_of_its_input_acts_alike(bandit, tmp_path):
    fresh = customers(300, seed=2)[FEATURES]
    expected = bandit.policy.act(fresh).tolist()
    assert len(set(expected)) == 3
    stored = tacit.load_policy(bandit.out)
    as_text = fresh.astype(object).fillna("n/a").astype(str).rename(columns=str.upper)
    for table in (fresh[FEATURES[::-1]], pl.from_pandas(fresh), as_text, fresh.to_numpy()):
        assert stored.act(table).tolist() == expected
    assert stored.act(fresh.iloc[7]) == stored.act(fresh.iloc[7].to_dict()) == expected[7]
    with pytest.raises(ValueError, match="one column named 'plan'"):
        stored.act(fresh.drop(columns="plan"))
    stored.to_onnx(tmp_path / "policy.onnx")
    inputs = {name: fresh[name].to_numpy() for name in FEATURES}
    inputs["plan"] = fresh.plan.fillna("").to_numpy(object)
    session = onnxruntime.InferenceSession(tmp_path / "policy.onnx")
    assert session.run(None, inputs)[0].tolist() == expected


def test_one_users_rows_change_nothing_that_is_shown(tmp_path):
    def shown(frame, name):
        frame.to_csv(tmp_path / "log.csv", index=False)
        command = [os.environ["TACIT_PROGRAM"], "release", "--logs", tmp_path / "log.csv", "--json"]
        command += ["--features", ",".join(FEATURES), "--epsilon", "8", "--set", "fit.steps=5"]
        done = subprocess.run([*command, "--out", tmp_path / name], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        in_memory = release(frame, features=FEATURES, epsilon=8, settings={"fit.steps": 5})
        policies = (tacit.load_policy(tmp_path / name), in_memory.policy)
        inputs = [[(one["column"], one.get("name")) for one in p._inputs._inputs] for p in policies]
        assert b"casino" not in (tmp_path / name / "policy.safetensors").read_bytes()
        assert inputs[0] == inputs[1]
        return done.stderr, in_memory.notices, inputs[0], json.loads(done.stdout)["kind"]

    crowd = customers(5000)
    odd = {"user": "zoe", "age": "n/a", "joined": "casino", "plan": 7, "tiny": 1e300}
    rows = [{**odd, "action": "casino", "reward": r} for r in (1e30, "n/a", "much", -np.inf, 1)]
    assert shown(pd.concat([pd.DataFrame(rows * 400), crowd]), "with") == shown(crowd, "without")


@pytest.mark.parametrize("marks", [",.", ".,", " ,"])
def test_numbers_with_their_thousands_set_apart_are_numbers(marks):
    frame = customers(3000)
    frame["income"] = 1000 * frame.age + 0.25
    typed = frame.income.map("{:,.2f}".format).str.translate(str.maketrans(",.", marks))
    policy = release(frame.assign(income=typed), features=["income"], epsilon=8).policy
    assert set(policy.act({"income": typed[frame.age > 55]})) == {"mail"}
    assert policy.act({"income": typed}).tolist() == policy.act(frame).tolist()
    assert policy.act({"income": 30_000}) != "mail"


def test_a_constant_action_wins_where_features_show_nothing():
    frame = customers(6000).assign(noise=0.0)
    frame["reward"] = 1000 + (frame.action == "none") + np.random.default_rng(0).normal(0, 1, 6000)
    with pytest.warns(tacit.Notice, match="does not use 'noise'"):
        released = tacit.release(logs=frame, features=["noise"], epsilon=4)
    assert set(released.policy.act(frame)) == {"none"}
    assert abs(released.value - 1001) < 0.4 and released.verdict == "better"


@pytest.mark.parametrize("continuous", [False, True])
def test_a_sequential_log_gives_a_policy_that_beats_it(continuous):
    log = walks(4000, continuous)
    released = release(log, features=["x", "wind"], epsilon=4, settings=QUICK)
    logged = log.reward.sum() / 4000
    assert released.kind == "sequential" and abs(released.logged_value - logged) < 0.5
    assert released.value is None and "small random share of users" in released.summary
    random = np.random.default_rng(1)
    place, wind, total = random.uniform(-1, 1, 500), random.choice([-1, 1], 500), 0
    for _ in range(10):
        actions = released.policy.act(
            {"x": 5000 + place, "wind": np.where(wind > 0, "west", "east")}
        )
        push = (actions[:, 0] - 20) / 10 if continuous else 2 * actions - 1
        assert abs(push).max() <= 1.02
        place = walk_on(place, wind, push, random)
        total -= abs(place).mean()
    assert total > 0.45 * logged


def test_a_log_that_cannot_be_learnt_from_releases_nothing(tmp_path):
    frame = customers(6000)
    by_rule = frame.assign(action=np.where(frame.age > 45, "mail", "call"))
    finite = by_rule.assign(state=by_rule.age > 45)
    for log, features, cause in [
        (by_rule, FEATURES, "explores too little"),
        (frame.assign(pscore=1.0), FEATURES, "explores too little"),
        (frame.assign(action="mail"), FEATURES, "explores too little"),
        (finite, None, "explores too little"),
        (walks(3000, explores=False), ["x", "wind"], "explores too little"),
        (walks(3000)[::-1], ["x", "wind"], "out of order"),
        (walks(3000).sample(frac=1, random_state=0), ["x", "wind"], "out of order"),
        (frame.head(10), FEATURES, "too few users"),
        (frame.assign(action=frame.joined), FEATURES, "name its column action_0"),
        (frame.assign(reward=frame.reward.replace(0, np.nan)), FEATURES, "a quarter of the rows"),
        (frame.assign(age="1,250"), FEATURES, "decimals or thousands"),
        (frame.assign(next_age=0), FEATURES, "no column 'next_joined'"),
        (frame, ["agee"], "did you mean 'age'"),
        (frame, None, "--features"),
    ]:
        with pytest.raises(ValueError, match=cause):
            release(log, features=features, epsilon=4, out=tmp_path / "release")
    assert not (tmp_path / "release").exists()


def test_a_model_of_too_few_users_is_not_released():
    with pytest.raises(ValueError, match="a model of fewer than about 400 "):
        release(walks(250), features=["x", "wind"], epsilon=5)


@pytest.mark.parametrize("columns", [{}, {"propensity": 0.5}])
def test_a_finite_bandits_value_weighs_states_by_their_rows(columns):
    random, rows = np.random.default_rng(0), 160_000
    is_rare, action = random.random(rows) < 0.1, random.integers(0, 2, rows)
    reward = random.random(rows) < np.where(is_rare, 0.8, 0.1) + 0.2 * action
    log = pd.DataFrame({"user": np.arange(rows) % 8000, "state": is_rare, "action": action})
    released = release(log.assign(reward=1 * reward, **columns), epsilon=8)
    assert released.policy == {False: 1, True: 1}
    # With each of a user's states alike, they would be about 0.51 and 0.61.
    assert abs(released.logged_value - 0.27) < 0.06 and abs(released.value - 0.37) < 0.08


def test_a_study_sweeps_a_file_and_repeats_itself(tmp_path):
    customers(8000).to_csv(tmp_path / "shop.csv", index=False)
    study = {"study": "offline", "logs": str(tmp_path / "shop.csv"), "features": FEATURES}
    study.update(epsilons=[1, np.inf], users=[20, 6000], seeds=1, grid={"fit.width": [8, 16]})
    with pytest.warns(tacit.Notice, match="status refused"):
        table = tacit.sweep(study, tmp_path / "one", threads=1)
        again = tacit.sweep(study, tmp_path / "two", threads=2)
    pd.testing.assert_frame_equal(table, again)
    assert len(table) == 10 and set(table.query("users == 20 and epsilon == 1").status) == {
        "refused"
    }
    gains = table.assign(gain=table["return"] - table.logged_return).query("users == 6000")
    assert (gains.query("method == 'logs'").gain > 0.08).all()
    assert abs(gains.query("method == 'cloning'").gain.item()) < 0.08
    page = (tmp_path / "one" / "report.html").read_text()
    assert "With each of 6000 users protected at a privacy budget ε of 1" in page
    assert "Without noise, the method logs earned" in page and "(1 failed)" in page
    policy = tacit.load_policy(tmp_path / "one", gains.iloc[-1])
    assert policy.act({"age": 70, "joined": 1.7e9, "plan": "basic", "tiny": None}) == "mail"
    customers(8000, seed=1).to_csv(tmp_path / "shop.csv", index=False)
    with pytest.raises(ValueError, match="holds other results"):
        tacit.sweep(study, tmp_path / "one")


def test_a_study_scores_a_files_policy_as_its_weights_play(tmp_path):
    steps, world, random = [], gym.make("CartPole-v1"), np.random.default_rng(0)
    for user in range(300):
        seen, ended = world.reset(seed=user)[0], False
        while not ended:
            action = int(seen[2] + 0.1 * seen[3] > 0.03 if random.random() < 0.7 else user % 2)
            after, reward, terminal, cut, _ = world.step(action)
            steps.append([user, *seen, action, reward, *after, terminal])
            seen, ended = after, terminal or cut
    names = [f"obs_{i}" for i in range(4)]
    columns = ["user", *names, "action", "reward", *(f"next_{name}" for name in names), "terminal"]
    pd.DataFrame(steps, columns=columns).to_csv(tmp_path / "log.csv", index=False)
    study = {
        "study": "offline",
        "logs": str(tmp_path / "log.csv"),
        "methods": ["cloning"],
        "seeds": 1,
    }
    run = tacit.sweep({**study, "env": "cartpole"}, tmp_path / "out").iloc[0]
    assert run.logged_return == pytest.approx(len(steps) / 300)
    policy, lengths = tacit.load_policy(tmp_path / "out", run), np.zeros(30)
    for game in range(30):
        seen, ended = world.reset(seed=1000 + game)[0], False
        while not ended:
            seen, _, terminal, cut, _ = world.step(policy.act(seen))
            lengths[game] += 1
            ended = terminal or cut
    assert run["return"] == pytest.approx(lengths.mean(), rel=0.15) and run["return"] > 30
    for changes, cause in [
        ({"env": "acrobot"}, "does not fit acrobot"),
        ({"env": "cartpole", "users": [301]}, "only 300 users"),
        ({"env": "cartpole", "grid": {"env.force": [5, 10]}}, "one log"),
        ({"logs": "none.csv"}, "is no file"),
    ]:
        with pytest.raises(ValueError, match=cause):
            tacit.sweep({**study, **changes}, tmp_path / "other")


@pytest.mark.parametrize(("env", "least"), [("cartpole", 150), ("pendulum", -600)])
def test_a_study_plays_a_log_in_a_world(env, least, tmp_path):
    study = {"study": "offline", "env": env, "epsilons": [2], "users": [4000], "seeds": 1}
    table = tacit.sweep({**study, "plan.steps": 400_000}, tmp_path).set_index("method")
    assert table["return"]["logs"] > least > table["return"]["cloning"]
    assert table.logged_return["logs"] < least
    assert "Return against the number of users" in (tmp_path / "report.html").read_text()
