import functools
import os
import re
import traceback

import numpy as np
import pandas as pd
import pytest

import tacit

STUDY = {
    "study": "reward",
    "maps": ["5x5-ring"],
    "epsilons": [1, np.inf],
    "seeds": 3,
    "attack.shuffles": 2,
}


def noisy(world, seed, epsilon, share=1.0):
    """Noise on the reward."""
    sigma = share * tacit.gaussian_noise(epsilon)
    noise = np.random.default_rng(seed).normal(0, sigma, world.rewards.shape)
    return tacit.train(world.with_rewards(world.rewards + noise), "vi").policy


def test_an_audit_is_the_same_on_any_number_of_processes(lake):
    weak = functools.partial(noisy, share=0.1)
    alone = tacit.audit(weak, lake, epsilon=1, trials=200)
    assert alone.exceeds_claim and alone.method == "noisy"
    assert np.linalg.norm(alone.rewards[0] - alone.rewards[1]) == pytest.approx(1)
    assert tacit.audit(weak, lake, epsilon=1, trials=200, processes=2).to_dict() == alone.to_dict()


def test_each_training_has_its_own_seed_and_a_neighbouring_reward(cases):
    world = tacit.World.from_csv(cases / "stock.csv", discount=0.9)
    seen = []

    def trainer(world, seed, sensitivity, delta):
        assert (world.discount, sensitivity, delta) == (0.9, 2, 1e-6)
        seen.append((seed, world.rewards))
        return tacit.train(world, "vi")

    result = tacit.audit(
        trainer, world, epsilon=1, trials=100, sensitivity=2, delta=1e-6, magnify=False
    )
    seeds, rewards = zip(*seen, strict=True)
    assert len(set(seeds)) == len(seeds) == 200 + result.pilot_runs and max(seeds) < 2**31
    assert np.array_equal(rewards[-200:], [*result.rewards] * 100)
    assert np.linalg.norm(rewards[-1] - rewards[-2]) == pytest.approx(2)
    assert not result.magnified


def test_false_alarms_and_power_of_auditing_a_function():
    """docs/calibration.md quotes these counts."""
    world = tacit.World.from_arrays(np.ones((1, 2, 1)), [[0, 1]], discount=0.5)

    def flagged(share, trials, audits):
        sigma = share * tacit.gaussian_noise(1)

        def trainer(world, seed):
            return (world.rewards + np.random.default_rng(seed).normal(0, sigma, (1, 2))).argmax(
                axis=1
            )

        results = [
            tacit.audit(trainer, world, epsilon=1, trials=trials, gaussian=True, seed=seed)
            for seed in range(audits)
        ]
        return sum(result.exceeds_claim for result in results)

    counts = flagged(1, 300, 100), flagged(0.5, 2000, 20)
    print(counts)
    assert counts[0] <= 10 and counts[1] >= 17


@pytest.mark.parametrize("processes", [1, 2])
def test_an_exception_comes_back_with_its_traceback(lake, processes):
    def faulty(world, seed):
        return {}["the missing key"]

    with pytest.raises(KeyError) as raised:
        tacit.audit(faulty, lake, epsilon=1, processes=processes)
    assert 'return {}["the missing key"]' in "".join(traceback.format_exception(raised.value))
    assert tacit.audit(noisy, lake, epsilon=1, trials=10, processes=processes).trials == 10


def test_a_process_that_dies_is_an_error(lake):
    with pytest.raises(RuntimeError, match="terminated"):
        tacit.audit(lambda world, seed: os._exit(1), lake, processes=2)


def test_a_bad_policy_names_its_trainer(lake):
    with pytest.raises(
        ValueError, match=r"what trainer '<lambda>' gave for seed \d+: its shape is \(3,\)"
    ):
        tacit.audit(lambda world, seed: [0, 1, 2], lake)


def test_policies_from_elsewhere(lake):
    pair = tacit.neighbouring_rewards(lake)
    sides = [
        [tacit.train(lake.with_rewards(rewards), "vi").policy] * 100 for rewards in pair.rewards
    ]
    assert tacit.audit_policies(lake, *sides, epsilon=1).exceeds_claim
    assert not tacit.audit_policies(lake, sides[0], sides[0], epsilon=1).exceeds_claim


def test_a_function_that_calls_a_method_gets_that_methods_rows(command):
    def same(world, seed, epsilon):
        """<b>Calls</b> a method."""
        return {
            "q_values": tacit.train(world, "vi-reward-noise", epsilon=epsilon, seed=seed).q_values
        }

    study = {
        **STUDY,
        "methods": ["vi-reward-noise", same],
        "attacks": ["maxent", "q-values"],
        "grid": {"lake.wind": [0, 0.2]},
    }
    table = tacit.sweep(study, "out", processes=2)
    ours, theirs = (
        table[table.method == name].reset_index(drop=True) for name in ("vi-reward-noise", "same")
    )
    others = ["method", "sigma", "test_return"]
    assert len(theirs) == 24 and theirs.sigma.isna().all() and theirs.test_return.notna().all()
    pd.testing.assert_frame_equal(ours.drop(columns=others), theirs.drop(columns=others))

    assert command.run("report out --out page.html").returncode == 0
    with open("page.html") as page:
        assert re.search(
            "&#60;b&#62;Calls&#60;/b&#62; a method. .your own; its ε is a claim", page.read()
        )


def test_trainers_without_noise_stochastic_ones_and_those_that_diverge(lake):
    trainers = {
        "uniform": lambda world, seed: np.full((25, 4), 0.25),
        "=fails": lambda world, seed: None,
    }
    table = tacit.sweep({**STUDY, "methods": []}, "out", trainers=trainers)
    uniform, failed = table[table.method == "uniform"], table[table.method == "=fails"]
    assert (
        len(uniform) == 3
        and set(uniform.epsilon) == {np.inf}
        and set(uniform.privacy_unit) == {"none"}
    )
    assert np.allclose(uniform["return"], uniform.random_return)
    assert set(failed.status) == {"diverged"} and failed["return"].isna().all()
    assert table.attrs["failed_runs"] == 3


def test_a_sweep_resumes_only_with_the_same_trainer():
    calls = []

    def with_share(share):
        def mine(world, seed, epsilon):
            calls.append(seed)
            return noisy(world, seed, epsilon, 1 / share)

        return {**STUDY, "methods": [mine]}

    # One that failed before it gave a row may be mended.
    with pytest.raises(ZeroDivisionError):
        tacit.sweep(with_share(0), "out")
    first = tacit.sweep(with_share(1), "out")
    calls.clear()
    more = tacit.sweep({**with_share(1), "seeds": 4}, "out")
    assert calls == [3, 3] and more[more.seed < 3].reset_index(drop=True).equals(first)
    for other in (with_share(2), {**STUDY, "methods": ["vi"]}):
        with pytest.raises(ValueError, match="its trainer mine is missing or different"):
            tacit.sweep({**other, "seeds": 4}, "out")


def test_what_a_trainers_version_follows():
    class Mechanism:
        def __init__(self, share):
            self.share = share

        def __call__(self, world, seed, epsilon):
            return noisy(world, seed, epsilon, self.share)

    for folder, make in [
        ("object", Mechanism),
        ("partial", lambda share: functools.partial(noisy, share=share)),
    ]:
        for _ in range(2):
            tacit.sweep({**STUDY, "methods": [make(1)]}, folder)
        with pytest.raises(ValueError, match="different"):
            tacit.sweep({**STUDY, "methods": [make(2)]}, folder)
    for share in (1, 2):
        tacit.sweep(
            {**STUDY, "methods": [tacit.Trainer(Mechanism(share), version="1")]}, "declared"
        )


def test_trainers_that_a_sweep_refuses():
    with pytest.raises(ValueError, match="has this name"):
        tacit.sweep(STUDY, "out", trainers={"vi": noisy})
    with pytest.raises(ValueError, match="for the reward study"):
        tacit.sweep("control", "out", trainers=[noisy])
    with pytest.raises(ValueError, match="methods is empty"):
        tacit.sweep({**STUDY, "methods": []}, "out")
    assert not os.path.exists("out")


def test_shards_with_a_trainer_merge():
    study = {**STUDY, "methods": ["vi", noisy]}
    for part in range(2):
        tacit.sweep(study, f"shard{part}", shard=(part, 2))
    assert tacit.merge(["shard0", "shard1"], "merged").equals(tacit.sweep(study, "whole"))
