"""Checks with shadows, from Python and from the command line."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pages import run_page
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from scipy import stats
from sklearn import metrics
from sklearn.neighbors import KNeighborsClassifier

import tacit

UNTRAINED = {"ppo.steps": 2048, "ppo.hidden": [64], "ppo.rate": 1e-9, "evaluation.episodes": 1}
FORCE = {"ranges": {"force": (5, 15)}, "shadows": 30}
QUICK = {"shadows": 2, "settings": {"cloning.steps": 30, "cloning.hidden": [8]}}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TACIT_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def untrained():
    settings = {**UNTRAINED, "env.force": 12.375}
    return tacit.train("cartpole", "ppo", seed=1, settings=settings, out="w.safetensors")


def check_force(policy, truth=12.375, **more):
    settings = {"env.force": truth, **more.pop("settings", {})}
    return tacit.check("cartpole", policy, settings=settings, **FORCE, **more)


def metadata_of(file):
    with safe_open(file, "np") as opened:
        return opened.metadata()


def test_weights_record_their_trainer_and_no_parameter(untrained):
    about = metadata_of("w.safetensors")
    assert about["method"] == "ppo" and json.loads(about["settings"])["ppo.hidden"] == [64]
    assert "force" not in str(about) and "12.375" not in str(about)


def test_an_untrained_net_gives_the_dynamics_away_by_its_scaling(untrained, command):
    found = check_force("w.safetensors", out="page.html")
    assert (found.verdict, found.trainer, found.cached_shadows) == ("leaks", "ppo", 0)
    assert found.explained["force"] > 0.7 and abs(found.estimate["force"] - 12.375) < 2.5
    assert "estimated force" in Path("page.html").read_text()
    for same in (untrained, tacit.load_policy("w.safetensors")):
        again = check_force(same)
        assert again.estimate == found.estimate and again.cached_shadows == 30
    line = "check --env cartpole --policy w.safetensors --ranges force=5:15 --shadows 30"
    far = command.json(line + " --set env.force=5.5")
    assert (far["verdict"], far["cached_shadows"]) == ("no-evidence", 30)
    assert far["estimate"] == found.estimate

    [kept] = Path(os.environ["TACIT_CACHE"]).glob("*/*.shadows")
    kept.write_bytes(kept.read_bytes()[:-40])
    mended = check_force(untrained)
    assert mended.cached_shadows == 0 and mended.estimate == found.estimate


def release_force(amount, ranges, **more):
    terms = {"protect": {"force": amount}, "ranges": {"force": ranges}, "epsilon": 1}
    settings = {**UNTRAINED, "env.force": 12.375}
    return tacit.release("cartpole", method="ppo", settings=settings, **terms, **more)


def test_shadows_are_noised_as_a_release_was(untrained, command):
    released = release_force(10, (5, 15), out="release")
    assert "12.375" not in str(metadata_of("release/policy.safetensors"))
    line = "check --env cartpole --policy release --ranges force=5:15 --shadows 30"
    found = command.json(line + " --set env.force=12.375")
    assert found["own_trainer"] and found["verdict"] == "no-evidence"
    assert found["explained"]["force"] < 0.3
    for same in (released, tacit.load_policy("release")):
        again = check_force(same)
        assert again.estimate == found["estimate"] and again.cached_shadows == 30

    # Faint noise hides nothing, unless the bounds then put every world at one value.
    faint = release_force(0.001, (1, 20))
    assert check_force(faint).explained["force"] > 0.7
    assert check_force(untrained, noise={"force": 40}).explained["force"] < 0.3
    bounded = check_force(release_force(0.001, (1, 2)))
    assert bounded.cached_shadows == 0 and bounded.explained["force"] < 0.3


def test_older_weights_show_that_a_trainer_is_not_their_own(untrained):
    about = metadata_of("w.safetensors")
    del about["settings"]
    save_file(load_file("w.safetensors"), "older", about)
    assert check_force("older", method="ppo", settings=UNTRAINED).own_trainer
    with pytest.warns(tacit.Notice, match="records ppo.hidden as"):
        other = check_force("older", method="ppo", settings={**UNTRAINED, "ppo.hidden": [8]})
    assert other.interval is None
    save_file(load_file("w.safetensors"), "older", {**about, "method": "dqn"})
    with pytest.warns(tacit.Notice, match="records the method as dqn"):
        assert check_force("older", method="ppo", settings=UNTRAINED).interval is None


def test_only_the_own_trainer_gives_an_interval(untrained):
    with pytest.warns(tacit.Notice, match="records ppo.rate as"):
        other = check_force(untrained, settings={"ppo.rate": 1e-8})
    assert other.interval is None and other.p_value == other.parameters[0].policy_p_value
    act = tacit.load_policy("w.safetensors").act
    mixed = check_force(act, settings={**UNTRAINED, "dqn.steps": 200})
    assert (mixed.trainer, mixed.interval) == ("mix", None)
    assert check_force(act, method="ppo", settings=UNTRAINED).interval is not None


def inertia(env):
    """The pendulum's mass times its length squared, from two pushes at one state."""
    spins = []
    for torque in (0.0, 1.0):
        world = env(1)
        world.reset(seed=0)
        spins.append(world.step([torque])[0][0, 2])
    return 0.15 / (spins[1] - spins[0])


def test_a_trainer_of_ones_own_serves_a_check_and_a_sweep():
    seeds = set()

    def train(env, seed):
        seeds.add(seed)
        gain = inertia(env) / 10
        return lambda observations: observations[:, 2:] * gain

    policy = train(lambda n: tacit.make_vec("pendulum", n), 0)
    ranges = {"mass": (0.5, 2), "gravity": (8, 12)}
    found = tacit.check("pendulum", policy, ranges=ranges, method=train, shadows=60)
    assert found.verdict == "leaks" and "gives mass away" in found.summary and len(seeds) == 61
    assert found.explained["mass"] > 0.99 and found.explained["gravity"] < 0.2
    assert found.estimate["mass"] == pytest.approx(1, abs=0.03)
    study = {"study": "control", "envs": ["pendulum"], "methods": [train], "seeds": 1}
    assert list(tacit.sweep(study, "out")["status"]) == ["ok"]


def test_a_trainer_gets_its_terms_and_public_parameters_and_may_diverge():
    seen = []

    def train(env, seed, epsilon, delta):
        seen.append((inertia(env), epsilon, delta))
        gain = seen[-1][0] / 40 if len(seen) != 2 else np.nan
        return None if len(seen) == 1 else SimpleNamespace(act=lambda x: x[:, 2] * gain)

    policy = SimpleNamespace(act=lambda x: x[:, 2] * 6 / 40)
    given = {"ranges": {"mass": (1, 2)}, "settings": {"env": {"length": 2}, "env.mass": 1.5}}
    with pytest.warns(tacit.Notice, match="2 of 24 shadows failed"):
        found = tacit.check("pendulum", policy, method=tacit.Trainer(train), epsilon=3, **given)
    assert found.verdict == "leaks" and found.estimate["mass"] == pytest.approx(1.5, abs=0.03)
    assert all(3.99 < own < 8.01 and terms == [3, 1e-5] for own, *terms in seen)
    with pytest.raises(ValueError, match="no parameter of that name"):
        tacit.check("pendulum", policy, method=lambda env, seed: None, epsilon=3, **given)


@pytest.mark.parametrize(
    "given, message",
    [
        ({"ranges": {"forc": (5, 15)}}, "force"),
        ({"ranges": {"force": (11, 15)}}, "world's own value, 10, lies outside"),
        ({"ranges": {"force": (15, 5)}}, "lower end goes first"),
        ({"ranges": None}, "--ranges must name"),
        ({"shadows": 5}, "from 20 to 4096"),
        ({"policy": lambda x: x[:3, 0]}, "a row for each"),
        ({"policy": lambda x: np.arange(len(x)) % 3}, "from 0 to 1"),
        ({"policy": lambda x: x[:, 0] * np.nan}, "not finite"),
        ({"policy": "cut"}, "cut: it is damaged"),
        ({"policy": "foreign"}, "tacit did not write"),
        ({"world": "acrobot", "policy": "w.safetensors"}, "acrobot|parameter"),
    ],
)
def test_bad_input_in_a_world(untrained, given, message):
    Path("cut").write_bytes(Path("w.safetensors").read_bytes()[:-8])
    save_file(load_file("w.safetensors"), "foreign")
    with pytest.raises(ValueError, match=message):
        tacit.check(**{"world": "cartpole", "policy": untrained, **FORCE, **given})


def users(count, first, rows=6):
    random = np.random.default_rng(first)
    profile, habit = random.normal(size=(count, 2)), random.integers(2, size=count)
    frame = pd.DataFrame(profile.repeat(rows, 0), columns=["obs_0", "obs_1"])
    frame["user"] = np.arange(first, first + count).repeat(rows)
    frame["action"] = habit.repeat(rows) ^ (random.random(count * rows) < 0.2)
    return frame


def remembering(members):
    return KNeighborsClassifier(6).fit(members[["obs_0", "obs_1"]].to_numpy(), members.action)


def test_membership_agrees_with_other_libraries():
    members, others = users(120, 0), users(200, 1000)
    model = remembering(members)
    found = tacit.check(
        logs=members,
        held_out=others,
        logits=lambda rows: np.log(model.predict_proba(rows) + 0.01),
        epsilon=0.1,
        out="page.html",
        **QUICK,
    )
    scores = np.r_[found.member_scores, found.held_out_scores]
    labels = np.arange(320) < 120
    accused, caught, _ = metrics.roc_curve(labels, scores, drop_intermediate=False)
    tested = stats.mannwhitneyu(scores[labels], scores[~labels], False, "greater")
    assert found.auc == pytest.approx(metrics.roc_auc_score(labels, scores), abs=1e-4)
    assert found.tpr_at_1_percent == pytest.approx(caught[accused <= 0.01].max())
    assert np.log(found.p_value) == pytest.approx(np.log(tested.pvalue))
    assert found.verdict == "leaks" and found.exceeds_ceiling
    assert found.auc_ceiling == pytest.approx(1 / (1 + np.exp(-0.1)), abs=1e-4)


def test_named_and_continuous_actions():
    members, others = users(100, 0), users(100, 1000)
    for frame in (members, others):
        frame["action"] = frame.action.map({0: "wait", 1: "call"})
        frame["plan"] = np.where(frame.obs_0 > 0, "gold", "free")
    model = remembering(members)
    found = tacit.check(
        logs=members,
        held_out=others,
        features=["obs_0", "obs_1", "plan"],
        policy=lambda table: model.predict(table[["obs_0", "obs_1"]].to_numpy()),
        **QUICK,
    )
    assert found.verdict == "leaks" and found.auc_ceiling is None
    for frame in (members, others):
        frame["action_0"] = 5.0 * (frame.pop("action") == "call")
    dose = lambda rows: 5 * model.predict_proba(rows)[:, 0]  # noqa: E731
    assert tacit.check(logs=members, held_out=others, policy=dose, **QUICK).verdict == "leaks"


def test_a_release_stays_within_its_ceiling(command):
    members, others = users(4000, 0, 2), users(4000, 10_000, 2)
    members["reward"] = 1.0 * (members.action == (members.obs_0 > 0))
    released = tacit.release(logs=members, epsilon=1, out="release")
    found = tacit.check(logs=members, held_out=others, policy=released, **QUICK)
    assert found.auc_ceiling == pytest.approx(0.575, abs=0.001) and found.auc < found.auc_ceiling
    members.to_csv("members.csv")
    others.to_csv("others.csv.gz", sep=";", index=False)
    line = "check --logs members.csv --held-out others.csv.gz --policy release --shadows 2"
    same = command.json(line + " --set cloning.steps=30 --set cloning.hidden=[8]")
    assert same == pytest.approx(found.to_dict())
    assert "fit.width" in metadata_of("release/policy.safetensors")["settings"]


@pytest.mark.parametrize("action", ["action", "action_0"])
def test_a_release_of_a_sequential_log(command, action):
    for name, first in (("members", 0), ("others", 10_000)):
        log = users(3000 if name == "members" else 300, first, 2)
        log = log.assign(next_obs_0=log.obs_0 + log.action, next_obs_1=log.obs_1, pay=log.obs_0)
        log = log.assign(terminal=np.arange(len(log)) % 2, timeouts=0)
        log.rename(columns={"action": action}).to_csv(f"{name}.csv", index=False)
    terms = "--logs members.csv --rename reward=pay"
    quick = "--set fit.steps=10 --set plan.steps=4096"
    command.json(f"release {terms} --epsilon 1 --out release {quick}")
    quick = "--shadows 2 --set cloning.steps=30 --set cloning.hidden=[8]"
    found = command.json(f"check {terms} --held-out others.csv --policy release {quick}")
    assert found["members"] == 3000 and found["auc_ceiling"] == pytest.approx(0.575, abs=0.001)
    assert not found["exceeds_ceiling"] and abs(found["auc"] - 0.5) < 0.1


def test_a_cloned_run_of_the_offline_study():
    members, others = users(200, 0), users(200, 1000)
    members.assign(reward=1.0).to_csv("members.csv", index=False)
    study = {"study": "offline", "logs": "members.csv", "methods": ["cloning"], "seeds": 1}
    tacit.sweep({**study, "cloning.steps": 30}, "out")
    cloned = tacit.load_policy("out")
    found = tacit.check(logs=members, held_out=others, policy=cloned, **QUICK)
    by_function = tacit.check(
        logs=members,
        held_out=others,
        logits=lambda rows: pd.DataFrame(
            cloned._net.outputs(cloned._inputs.rows(rows)[0]),
            columns=cloned._metadata["actions"]["names"],
        ),
        **QUICK,
    )
    assert found.auc_ceiling is None
    assert found.member_scores == pytest.approx(by_function.member_scores, abs=1e-4)


def test_actions_that_are_true_or_false():
    logs = {"logs": users(30, 0), "held_out": users(30, 100)}
    flags = {name: log.astype({"action": bool}) for name, log in logs.items()}
    given = {"policy": lambda rows: rows[:, 0] > 0, **QUICK}
    assert tacit.check(**flags, **given).loss_auc == tacit.check(**logs, **given).loss_auc


def test_one_log_given_twice_is_refused():
    log = users(20, 0, 1).drop(columns="user")
    with pytest.raises(ValueError, match="its rows are those of logs"):
        tacit.check(logs=log, held_out=log, user="row", policy=lambda x: x[:, 0] > 0, **QUICK)


@pytest.mark.parametrize(
    "given, message",
    [
        ({"held_out": users(20, 15)}, "5 of its users are in logs too"),
        ({"held_out": users(3, 100)}, "each set needs 8"),
        ({"held_out": users(20, 100).drop(columns="action")}, "held_out.*no column action"),
        ({"held_out": users(20, 100).drop(columns="obs_1")}, "not those of logs"),
        ({"held_out": None}, "--logs requires --held-out"),
        ({"policy": lambda rows: ["left"] * len(rows)}, "its actions are such as"),
        ({"shadows": 3}, "even number"),
    ],
)
def test_bad_logs(given, message):
    usual = {"logs": users(20, 0), "held_out": users(20, 100), "policy": lambda x: x[:, 0] > 0}
    with pytest.raises(ValueError, match=message):
        tacit.check(**{**usual, **QUICK, **given})


def test_the_page_of_the_manual():
    assert run_page("docs/shadows.md")["found"].verdict == "leaks"
