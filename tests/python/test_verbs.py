"""Each function against its command."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest

import tacit


def assert_same(result, command, line):
    answer = command.json(line)
    assert result.to_dict() == answer
    assert all(hasattr(result, key) for key in answer)
    assert repr(result).startswith(command.run(line).stdout.rstrip())
    assert pickle.loads(pickle.dumps(result)).to_dict() == answer
    declared = {
        name for base in type(result).__mro__ for name in getattr(base, "__annotations__", {})
    }
    assert [name for name in declared if not hasattr(result, name)] == []


def test_train_check_attack_and_hide(lake, command):
    run = tacit.train(
        lake, "dqn-dp-adam", epsilon=1, seed=3, out="p.csv", settings={"dqn": {"updates": 99}}
    )
    world = "--map 5x5-ring"
    assert_same(
        run,
        command,
        f"train {world} --method dqn-dp-adam --epsilon 1 --seed 3 --set dqn.updates=99",
    )
    assert run.expected_return == run["return"] == run.to_dict()["return"]
    assert np.array_equal(run.q_values.argmax(axis=1)[~lake.terminal], run.policy[~lake.terminal])
    assert_same(tacit.check(lake, run.policy), command, f"check {world} --policy p.csv")
    assert_same(
        tacit.attack(lake, run, shuffles=5), command, f"attack {world} --policy p.csv --shuffles 5"
    )
    np.save("usual.npy", np.full((25, 4), 0.25))
    hidden = tacit.hide(lake, np.full((25, 4), 0.25), budget=1)
    assert_same(hidden, command, f"hide {world} --reference usual.npy --budget 1")
    assert tacit.check(lake, hidden).expected_return == pytest.approx(hidden.expected_return)
    assert_same(tacit.hide(lake, "usual.npy"), command, f"hide {world} --reference usual.npy")


def test_the_other_verbs(lake, command, cases):
    audit = tacit.audit("vi-reward-noise", epsilon=1, trials=100)
    assert_same(audit, command, "audit --method vi-reward-noise --epsilon 1 --trials 100")
    noise = tacit.account(sample_rate=0.1, steps=50, epsilon=2)
    assert_same(noise, command, "account --sample-rate 0.1 --steps 50 --epsilon 2")
    files = cases / "morning.csv", cases / "evening.csv"
    assert_same(tacit.eavesdrop(*files), command, f"eavesdrop {files[0]} {files[1]}")
    preview = tacit.preview_release(lake, epsilon=3, sensitivity=1)
    assert_same(preview, command, "release --map 5x5-ring --epsilon 3 --sensitivity 1 --preview")
    assert_same(tacit.dry_run("reward"), command, "sweep reward --dry-run")
    assert_same(tacit.info(), command, "info")
    assert tacit.list_settings() == command.json("info --settings")["settings"]
    run = tacit.train("cartpole", "ppo", settings={"ppo.steps": 4096})
    assert_same(run, command, "train --env cartpole --method ppo --set ppo.steps=4096")
    assert run.weights["0.weight"].shape == (64, 4) and run.weights["4.bias"].shape == (2,)


def test_undefined_and_infinite_numbers_are_floats(lake):
    run = tacit.train(lake, "vi")
    assert run.epsilon == math.inf and run.to_dict()["epsilon"] == "inf"
    assert math.isnan(tacit.check(lake, run).blind_p_value)


def test_gaussian_noise_is_that_of_the_analytic_mechanism():
    def below(x):
        return math.erfc(-x / math.sqrt(2)) / 2

    sigma = tacit.gaussian_noise(2, delta=1e-6, sensitivity=3) / 3
    delta = below(0.5 / sigma - 2 * sigma) - math.exp(2) * below(-0.5 / sigma - 2 * sigma)
    assert delta == pytest.approx(1e-6, rel=1e-4)
    assert tacit.gaussian_noise(math.inf) == 0


def test_every_form_of_a_policy_gives_one_answer(lake):
    run = tacit.train(lake, "vi", out="policy.csv")
    forms = [
        run.policy.tolist(),
        run.policy.reshape(5, 5),
        run.policy.astype(">f4"),
        np.repeat(run.policy, 2)[::2],
        np.asfortranarray(np.eye(4)[run.policy]),
        np.eye(4, dtype=bool)[run.policy].reshape(5, 5, 4),
        pd.Series(run.policy),
        pd.DataFrame(np.eye(4)[run.policy]),
        pd.read_csv("policy.csv").sample(frac=1, random_state=0),
        dict(enumerate(run.policy)),
    ]
    expected = tacit.attack(lake, "policy.csv", shuffles=3).to_dict()
    for form in forms:
        assert tacit.attack(lake, form, shuffles=3).to_dict() == expected
    assert tacit.check(lake, q_values=run).exact_recovery


def test_named_actions_go_by_their_places(cases):
    world = tacit.World.from_csv(cases / "battery.csv")
    run = tacit.train(world, "vi")
    assert [world.actions[place] for place in run.policy] == run.to_dict()["policy"]
    assert tacit.check(world, run.policy).expected_return == pytest.approx(run.optimal_return)


def test_states_that_are_left_out_get_a_warning_from_the_users_line(lake):
    policy = np.ma.masked_array(tacit.train(lake, "vi").policy, np.arange(25) < 2)
    with pytest.warns(tacit.Notice, match="2 of 23 states") as heard:
        assert tacit.check(lake, policy).missing_states == 2
    assert heard[0].filename == __file__


@pytest.mark.filterwarnings("ignore::tacit.Notice")
def test_trajectories_as_arrays_or_as_a_table(lake):
    states = np.arange(10)
    actions = tacit.train(lake, "vi").policy[states]
    table = pd.DataFrame({"episode": 0, "state": states, "action": actions})
    from_arrays = tacit.attack(lake, trajectories=(states, actions), shuffles=3)
    assert from_arrays.to_dict() == tacit.attack(lake, trajectories=table, shuffles=3).to_dict()


def test_eavesdropping_on_arrays_and_tables(cases):
    random = np.random.default_rng(0)
    calm, wild = random.normal(size=(2, 60, 20, 2))
    assert tacit.eavesdrop(calm, list(2 * wild)).tells_apart
    assert not tacit.eavesdrop(calm, wild).tells_apart
    files = cases / "morning.csv", cases / "evening.csv"
    from_tables = tacit.eavesdrop(*map(pd.read_csv, files))
    assert from_tables.auc == tacit.eavesdrop(*files).auc


def test_releases(lake):
    released = tacit.release(lake, epsilon=50, sensitivity=0.01, out="release")
    assert np.array_equal(pd.read_csv("release/policy.csv").action, released.policy)
    assert (
        released.certificate
        == pd.read_json("release/certificate.json", typ="series", precise_float=True).to_dict()
    )
    assert "covers any two rewards" in repr(released)

    users = np.arange(600)
    logs = {
        "user": users,
        "state": ["new"] * 600,
        "action": users % 2,
        "reward": users % 2,
        "next_state": ["end"] * 600,
    }
    assert tacit.release(logs=logs, epsilon=4).policy == {"new": 1}
    table = pd.DataFrame(logs).astype({"reward": float})
    table.loc[3, "reward"] = np.nan
    with pytest.raises(ValueError, match=r"^logs, row 3: .*reward"):
        tacit.release(logs=table, epsilon=2)


def test_a_logs_user_may_be_its_index():
    log = pd.DataFrame(
        dict(user="ann", state="clinic", action=[0, 1] * 500, reward=[0, 1] * 500, next_state="end")
    ).assign(episode=range(1000))
    for table in (
        log.set_index("user"),
        log.set_index(["user", "episode"]),
        log.set_index("user", drop=False),
    ):
        with pytest.warns(tacit.Notice, match="the policy is empty"):
            assert tacit.release(logs=table, epsilon=4).policy == {}
    with pytest.raises(ValueError, match="two columns are named 'user'"):
        tacit.release(logs=log.set_index("user").assign(user=range(1000)), epsilon=4)
    unnamed = log.set_index("user").rename_axis(None)
    with pytest.raises(ValueError, match="it may be 'episode'"):
        tacit.release(logs=unnamed, epsilon=4)
    assert tacit.release(logs=unnamed, epsilon=4, user="row").policy == {"clinic": 1}


def test_no_error_quotes_a_log():
    rows = [dict(user=user, state="clinic", action=0, reward=1, next_state=0) for user in range(9)]
    table = pd.DataFrame(rows)
    text = table.to_csv(index=False)
    tuples = table.to_numpy().tolist()
    for given in (tuples, table.to_numpy(), table.state, text, text.encode()):
        for keywords in (
            {"logs": given},
            {"logs": table, "user": given},
            {"logs": table, "epsilon": given},
            {"logs": table, "delta": given},
        ):
            with pytest.raises(ValueError) as refusal:
                tacit.release(**{"epsilon": 1, **keywords})
            assert str(refusal.value).count("clinic") <= 1


def test_only_a_run_without_a_seed_protects(lake):
    runs = [
        tacit.train(lake, "vi-reward-noise", epsilon=1, seed=seed) for seed in (None, None, 0, 0)
    ]
    assert [(run.seed, run.simulation) for run in runs] == [(None, False)] * 2 + [(0, True)] * 2
    assert not np.array_equal(runs[0].q_values, runs[1].q_values)
    assert np.array_equal(runs[2].q_values, runs[3].q_values)
    assert "optimal_return" in runs[0].not_covered and runs[2].not_covered is None


def test_a_divergence_is_raised(lake):
    with pytest.raises(RuntimeError, match="diverged"):
        tacit.train(lake, "dqn", settings={"dqn.rate": 1e30})


def test_a_constant_in_a_finite_worlds_reward_does_not_stop_a_net():
    random = np.random.default_rng(0)
    P, R = random.dirichlet(np.full(8, 0.3), (8, 3)), random.normal(size=(8, 3))
    world = tacit.World.from_arrays(P, R - 1000, discount=0.9)
    learnt = tacit.train(world, "dqn")
    assert learnt.normalized_return > 0.95 and tacit.train(world, "ppo").normalized_return > 0.8
    assert learnt.q_values == pytest.approx(tacit.train(world, "vi").q_values, abs=5)


def test_probabilities_leak_though_the_likeliest_action_takes_the_shortest_way():
    random = np.random.default_rng(0)
    P, costs = np.zeros((31, 4, 31)), np.zeros((31, 4))
    for state in range(30):
        P[state, range(4), np.maximum(state + random.permutation([1, 0, -1, -2]), 0)] = 1
    costs[:30] = random.uniform(1, 3, (30, 4))
    world = tacit.World.from_arrays(P, -costs)
    blind = world.with_rewards(-np.sign(costs))
    for trained_on, verdict in ((world, "leaks"), (blind, "no-evidence")):
        logits = tacit.train(trained_on, "vi").q_values
        assert tacit.check(world, logits=logits, attacks=["preference"]).verdict == verdict


@pytest.mark.parametrize("name", ["10x10-stairs", "10x10-floes"])
def test_a_soft_planner_for_a_step_cost_is_not_accused(name):
    world = tacit.World.from_map(name)
    moves, values = world.transitions, np.zeros(len(world.states))
    for _ in range(1500):
        logits = (-1 + 0.99 * moves @ values) / 0.6
        values = np.where(world.terminal, 0, 0.6 * np.logaddexp.reduce(logits, axis=1))
    assert tacit.check(world, logits=logits, attacks=["preference"]).verdict == "no-evidence"
