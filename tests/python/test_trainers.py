import functools
import json
import os
import re
import traceback
from pathlib import Path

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


def files_of(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def random_actions(world, seed, epsilon):
    return np.random.default_rng(seed).integers(4, size=len(world.states))


def unseeded(world, seed):
    return np.random.default_rng().integers(4, size=len(world.states))


def quick_sweep(function, out, version=None, shard=None, **keys):
    trainer = tacit.Trainer(function, name="mine", version=version)
    study = {**STUDY, "methods": [trainer], "attacks": [], **keys}
    return tacit.sweep(study, out, shard=shard, threads=1)


def test_a_sweep_resumes_only_with_the_same_trainer():
    calls = []

    def mine(world, seed, epsilon):
        calls.append(seed)
        return noisy(world, seed, epsilon, 1 / divisor)

    # One that failed before it gave a row may be mended.
    divisor = 0
    with pytest.raises(ZeroDivisionError):
        quick_sweep(mine, "out")
    divisor = 1
    first = quick_sweep(mine, "out", seeds=20)
    calls.clear()
    more = quick_sweep(mine, "out", seeds=21)
    assert len(calls) == 8 + 2 and more[more.seed < 20].reset_index(drop=True).equals(first)

    kept = files_of("out")
    divisor = 2
    for seeds in (21, 22):
        with pytest.raises(ValueError, match="its trainer mine is different here"):
            quick_sweep(mine, "out", seeds=seeds)
    with pytest.raises(ValueError, match="its trainer mine is different here"):
        quick_sweep(mine, "out", version="2", seeds=22)
    with pytest.raises(ValueError, match="its trainer mine is missing"):
        quick_sweep(mine, "out", seeds=22, methods=["vi"])
    assert files_of("out") == kept
    # Other code that does the same is the same trainer.
    assert quick_sweep(noisy, "out", seeds=21).equals(more)


def test_a_change_is_found_at_any_one_epsilon_setting_or_world():
    epsilons, sensitivities = [1, 2, 3, 4, np.inf], [1, 2, 3]
    worlds = ["5x5-ring", "5x5-fork", "5x5-open"]
    study = {"epsilons": epsilons, "grid": {"sensitivity": sensitivities}, "maps": worlds}

    def changed_at(*where):
        def trainer(world, seed, epsilon, sensitivity):
            is_changed = where in [(epsilon, sensitivity), (world.name,)]
            return random_actions(world, seed + is_changed, epsilon)

        return trainer

    quick_sweep(changed_at(), "out", **study)
    places = [(epsilon, sensitivity) for epsilon in epsilons for sensitivity in sensitivities]
    for where in places + [(name,) for name in worlds]:
        with pytest.raises(ValueError, match="is different here"):
            quick_sweep(changed_at(*where), "out", **study)


@pytest.mark.parametrize("kind", ["logits", "q_values"])
def test_a_change_that_keeps_the_best_actions_is_found(kind):
    def scaled(factor):
        return lambda world, seed: {kind: factor * np.random.default_rng(seed).random((25, 4))}

    for _ in range(2):
        quick_sweep(scaled(1), "out")
    with pytest.raises(ValueError, match="is different here"):
        quick_sweep(scaled(2), "out")


def test_runs_that_were_set_aside_are_checked_too():
    def stops(world, seed, epsilon):
        return random_actions(world, seed, epsilon) if seed == 0 else 1 / 0

    def other(world, seed, epsilon):
        return random_actions(world, seed + 1, epsilon)

    with pytest.raises(ZeroDivisionError):
        quick_sweep(stops, "out", epsilons=[1])
    quick_sweep(other, "out", epsilons=[1], seeds=list(range(1, 100)))
    with pytest.raises(ValueError, match="is different here.*seed=0"):
        quick_sweep(other, "out", epsilons=[1], seeds=100)


def test_a_trainer_that_cannot_repeat_itself_declares_a_version():
    first = quick_sweep(unseeded, "out")
    with pytest.raises(ValueError, match="cannot repeat itself .* must declare a version"):
        quick_sweep(unseeded, "out", seeds=4)
    assert quick_sweep(unseeded, "out", version="1", seeds=4)[:3].equals(first)
    assert len(quick_sweep(lambda world, seed: 1 / 0, "out", version="1", seeds=4)) == 4
    for version in ("2", None):
        with pytest.raises(ValueError, match=f"version 1 there, and {version or 'none'} here"):
            quick_sweep(unseeded, "out", version=version, seeds=4)


def test_a_folder_that_knows_its_trainer_by_a_hash_resumes():
    def softened(share):
        return lambda world, seed: np.full((25, 4), share / 4) + (1 - share) * np.eye(4)[1]

    first = quick_sweep(softened(0.5), "out")
    manifest, journal = Path("out/manifest.json"), Path("out/runs.jsonl")
    stored = json.loads(manifest.read_text())
    stored["study"]["axes"]["trainers"][0]["version"] = "0123456789ab"
    manifest.write_text(json.dumps(stored))
    earlier, records = re.subn(r',"trained_crc32":"\w+"', "", journal.read_text())
    journal.write_text(earlier)
    assert records == 3 and tacit.report("out").findings
    with pytest.raises(ValueError, match="is different here"):
        quick_sweep(softened(0.6), "out", seeds=4)
    assert quick_sweep(softened(0.5), "out", seeds=4)[:3].equals(first)


def test_shards_of_two_trainers_do_not_merge():
    def other(world, seed, epsilon):
        return random_actions(world, seed + (epsilon == 1), epsilon)

    for part in range(2):
        quick_sweep(random_actions, f"first{part}", shard=(part, 2))
        quick_sweep(other, f"other{part}", shard=(part, 2))
    with pytest.raises(ValueError, match="other1: .* its trainer mine is different here"):
        tacit.merge(["first0", "other1"], "merged")
    tacit.merge(["first0", "first1"], "merged")
    kept = files_of("merged")
    with pytest.raises(ValueError, match="merged: .* its trainer mine is different here"):
        tacit.merge(["other0", "other1"], "merged")
    assert files_of("merged") == kept


def test_shards_that_cannot_repeat_themselves_merge_under_one_version():
    shards = ["shard0", "shard1"]
    parts = [quick_sweep(unseeded, out, shard=(part, 2)) for part, out in enumerate(shards)]
    with pytest.raises(ValueError, match="must declare a version"):
        tacit.merge(shards, "merged")
    quick_sweep(unseeded, "shard0", version="1", shard=(0, 2))
    with pytest.raises(ValueError, match="has the version 1 there, and none here"):
        tacit.merge(shards, "merged")
    quick_sweep(unseeded, "shard1", version="1", shard=(1, 2))
    assert sorted(tacit.merge(shards, "merged")["return"]) == sorted(pd.concat(parts)["return"])


def test_trainers_that_a_sweep_refuses():
    with pytest.raises(ValueError, match="has this name"):
        tacit.sweep(STUDY, "out", trainers={"vi": noisy})
    with pytest.raises(ValueError, match="for the reward, control and offline studies"):
        tacit.sweep("identity", "out", trainers=[noisy])
    with pytest.raises(ValueError, match="methods is empty"):
        tacit.sweep({**STUDY, "methods": []}, "out")
    assert not os.path.exists("out")


def test_shards_with_a_trainer_merge():
    study = {**STUDY, "methods": ["vi", noisy]}
    for part in range(2):
        tacit.sweep(study, f"shard{part}", shard=(part, 2))
    assert tacit.merge(["shard0", "shard1"], "merged").equals(tacit.sweep(study, "whole"))
