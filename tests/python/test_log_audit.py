"""The audit of a trainer that takes a log, other canaries, and a release in a simulator."""

import json

import numpy as np
import pandas as pd
import pytest
from pages import run_page
from safetensors import safe_open

import tacit

LOG = {
    "user": np.arange(6) // 2,
    "obs_0": np.linspace(-1, 1, 6),
    "obs_1": np.zeros(6),
    "action": np.arange(6) % 2,
    "reward": np.linspace(0, 1, 6),
}
SIGMA = tacit.gaussian_noise(4)


def summing(clip="user", share=1.0):
    def trainer(log, seed):
        rows = np.column_stack([log["obs_0"], log["obs_1"]]) * np.asarray(log["reward"])[:, None]
        if clip == "user":
            rows = np.column_stack([np.bincount(log["user"], column) for column in rows.T])
        if clip:
            rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1)
        return rows.sum(axis=0) + np.random.default_rng(seed).normal(0, share * SIGMA, 2)

    return trainer


def audited(trainer, logs=LOG, **keywords):
    return tacit.audit(trainer, logs=logs, **{"epsilon": 4, "gaussian": True, **keywords})


def flagged(result):
    return {row.canary for row in result.canaries if row.exceeds_claim}


def test_each_canary_finds_its_fault():
    sound = audited(summing(), trials=500)
    assert sound.privacy_unit == "user" and sound.trials == 500 and not sound.exceeds_claim
    assert min(row.epsilon_gaussian for row in sound.canaries) > 2
    assert flagged(audited(summing(share=0.5), trials=300)) == {"gradient", "episode"}
    assert flagged(audited(summing(clip=None), trials=100)) == {"gradient", "episode"}
    assert flagged(audited(summing(clip="row"), trials=100)) == {"episode"}


def test_false_alarms_of_auditing_a_trainer_of_logs():
    alarms = sum(audited(summing(), trials=40, seed=seed).exceeds_claim for seed in range(40))
    print(f"\na trainer of logs, 40 trials: {alarms} of 40")
    assert alarms <= 5


@pytest.mark.parametrize(
    "published",
    [
        lambda total: {"layer": [np.array([total])]},
        lambda total: lambda observations: observations[:, 0] > total,
        lambda total: {"state": "stay" if total > 10 else "go"},
        lambda total: {"new": 0} if total > 10 else {},
        lambda total: None if total > 10 else [0.0],
    ],
)
def test_any_form_of_result_can_leak(published):
    result = audited(lambda log, seed: published(log["reward"].sum()), trials=50, epsilon=1)
    assert result.exceeds_claim and not result.rests_on_gaussian


def test_a_frame_keeps_its_types_and_the_trainer_gets_the_claim():
    frame = pd.DataFrame(LOG).assign(
        user=list("aabbcc"), plan=pd.Categorical(list("xyxyxy")), obs_1=np.zeros(6, np.int8)
    )
    lengths = set()

    def trainer(log, seed, epsilon, delta):
        assert (log.dtypes == frame.dtypes).all() and (epsilon, delta) == (4, 1e-5)
        lengths.add((len(log), log.user.nunique()))
        log["reward"] = 0.0
        return [0.0]

    assert audited(trainer, frame, trials=5, features=["obs_1", "plan"]).epsilon_gaussian == 0
    audited(trainer, frame, trials=5, canary=frame[:2])
    assert lengths == {(6, 3), (7, 4), (70, 4), (8, 4)} and frame.reward.any()


def test_processes_change_nothing():
    alone = audited(summing(), trials=20, canary="episode")
    assert audited(summing(), trials=20, canary="episode", processes=2).to_dict() == alone.to_dict()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"logs": "log.csv"}, "a pandas DataFrame or a dictionary"),
        ({"user": "person"}, "no column 'person'"),
        ({"epsilon": -1}, "--epsilon"),
        ({"trials": 2}, "trials"),
        ({"canary": {"reward": [1]}}, "lacks the log's column"),
        ({"fault": "no-clip"}, "no effect"),
        ({}, "Return what you would publish"),
    ],
)
def test_bad_input(keywords, message):
    with pytest.raises(ValueError, match=message):
        audited(lambda log, seed: object(), **keywords)


def test_the_page():
    page = run_page("docs/audit.md")
    assert flagged(page["result"]) == {"episode"}


def test_a_method_needs_no_world():
    result = tacit.audit("actor-critic-dp", epsilon=1, trials=50, fault="no-clip")
    assert flagged(result) == {"episode"}


def test_a_release_in_a_simulator():
    settings = {"env.mass": 1.3125, "env.length": 0.8125, "ppo.steps": 4096, "ppo.hidden": [8]}
    given = dict(method="ppo", epsilon=1, protect={"mass": 0.1}, settings=settings)
    released = tacit.release("pendulum", out="out", **given)
    opened = tacit.load_policy("out")
    assert np.array_equal(opened.act([1, 0, 0.5]), released.policy.act([1, 0, 0.5]))
    assert opened.certificate == released.certificate
    with safe_open("out/policy.safetensors", "np") as file:
        metadata = file.metadata()
    assert json.loads(metadata["certificate"])["noise"] == released.noise
    assert not any(value in str(metadata) for value in ("1.3125", "0.8125"))
    preview = tacit.preview_release("pendulum", releases=2, public={"mass": 2}, **given)
    assert preview.public_values == {"mass": 2} and preview.public_return < 0
