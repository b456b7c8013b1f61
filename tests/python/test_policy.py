import datetime
import itertools
import json
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from safetensors.numpy import save_file
from scipy import special, stats

import tacit

STORED = Path(__file__).parents[1] / "stored"


def exported(policy, **options):
    policy.to_onnx("policy.onnx", **options)
    onnx.checker.check_model("policy.onnx", full_check=True)
    threads = onnxruntime.SessionOptions()
    threads.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession("policy.onnx", threads)
    return lambda observation, **random: session.run(None, {"observation": observation, **random})[
        0
    ]


def returns_in(name, act, episodes):
    envs = gym.make_vec(name, episodes, vectorization_mode="sync")
    observations, _ = envs.reset(seed=0)
    returns, playing = np.zeros(episodes), np.ones(episodes, bool)
    while playing.any():
        observations, rewards, terminated, truncated, _ = envs.step(act(observations))
        returns += rewards * playing
        playing &= ~(terminated | truncated)
    return returns


def records_of(folder):
    return [json.loads(line) for line in (Path(folder) / "runs.jsonl").read_text().splitlines()]


def constant_policy(outputs, **metadata):
    tensors = {"0.weight": np.zeros((len(outputs), 1), "f"), "0.bias": np.array(outputs, "f")}
    about = {key: json.dumps(value) for key, value in metadata.items()}
    save_file(tensors, "w.safetensors", {"producer": "tacit", "activation": "tanh", **about})
    return tacit.load_policy("w.safetensors")


@pytest.mark.parametrize(
    ("env", "name", "settings"),
    [
        ("cartpole", "CartPole-v1", {"ppo.steps": 3000, "ppo.activation": "relu"}),
        ("pendulum", "Pendulum-v1", {"ppo.steps": 200_000, "ppo.hidden": [32, 32]}),
    ],
)
def test_an_export_gets_the_same_return_in_gymnasium(env, name, settings):
    run = tacit.train(env, "ppo", seed=1, settings=settings, out="w.safetensors")
    policy = tacit.load_policy("w.safetensors")
    returns = returns_in(name, exported(policy), 40)
    assert returns == pytest.approx(returns_in(name, policy.act, 40), rel=1e-3, abs=0.01)
    error = 4 * stats.sem(returns) + 0.01 * abs(run.expected_return)
    assert abs(returns.mean() - run.expected_return) < error < returns.mean() - run.random_return


def test_a_private_learner_acts_alike_once_saved():
    learner = tacit.PrivateLearner(3, 4, users=64, epsilon=1, scales=[1, 10, 0.1])
    learner.save("w.safetensors")
    policy = tacit.load_policy("w.safetensors")
    seen = np.random.default_rng(0).normal(size=(50, 3)) * [1, 10, 0.1]
    assert [policy.act(one) for one in seen] == [learner.act(one, greedy=True) for one in seen]
    assert policy.certificate["epsilon"] == 1
    policy.to_onnx("policy.onnx")
    assert json.loads(onnx.load("policy.onnx").metadata_props[0].value)["epsilon"] == 1


def test_a_stored_control_run_gets_its_return():
    folder = STORED / "format-1/control"
    for _, row in tacit.read_results(folder).query("env == 'cartpole' and seed == 0").iterrows():
        returns = returns_in("CartPole-v1", tacit.load_policy(folder, row).act, 60)
        assert abs(returns.mean() - row["return"]) < 4 * stats.sem(returns)


def test_every_reward_run_gives_the_policy_that_was_scored(cases):
    methods = ["vi", "dqn-dp-fn", "dqn-dp-shoe", "ppo", "ppo-dp-shoe"]
    study = {"study": "reward", "methods": methods, "epsilons": 1, "seeds": 1, "attacks": []}
    short = {"dqn.updates": 50, "ppo.rounds": 5}
    tacit.sweep({**study, **short, "maps": "5x5-ring", "mdps": [str(cases / "stock.csv")]}, "out")
    worlds = {
        "5x5-ring": tacit.World.from_map("5x5-ring"),
        "stock": tacit.World.from_csv(cases / "stock.csv"),
        "two": tacit.World.from_csv(STORED / "format-1/reward/mdps/two.csv"),
    }
    assert not worlds["stock"].available.all()
    for folder in ("out", STORED / "format-1/reward"):
        for record in records_of(folder):
            world = worlds[record["run"]["map"]]
            policy = tacit.load_policy(folder, record["run"])
            scored = [world.actions[action] for action in record["policy"][: len(world.states)]]
            assert policy.act(world.states).tolist() == scored
            assert exported(policy)(np.array(world.states)).tolist() == scored
    assert policy.act(1) == policy.act("b") == scored[1]
    with pytest.raises(ValueError, match="no state 'B'; the states are 'a', 'b', 'c'"):
        policy.act("B")


def test_the_car_takes_x_and_v_whatever_its_net_took():
    study = {"study": "identity", "agents": "b", "penalties": "next-state", "lambdas": 0}
    short = {"seeds": 1, "dqn.updates": 300, "dqn.hidden": [8], "evaluation.games": 4}
    exact = {"car.noise_variance": 1e-12, "results.trajectories": 2, "frontier": False}
    taken = set()
    for inputs, agent in itertools.product(["scaled", "raw"], "ab"):
        tacit.sweep({**study, **short, **exact, "dqn.inputs": inputs}, inputs)
        policy = tacit.load_policy(inputs, {"agent": agent})
        steps = pd.read_csv(next(Path(inputs, "trajectories").glob(f"{agent}*.csv")))
        game = steps.query("episode == 0")[["x", "v"]].to_numpy()
        (x, v), actions = game[:-1].T, policy.act(game[:-1])
        pushed = np.clip(v + 0.6 * (actions - 1) - 0.75 * np.cos(0.15 * x), -0.7, 0.7)
        assert np.abs(pushed) == pytest.approx(np.abs(game[1:, 1]), abs=1e-3)
        assert (exported(policy)(game[:-1].astype("f")) == actions).all()
        taken |= set(actions)
    assert len(taken) > 1


@pytest.mark.parametrize("folder", ["identity", "identity-in-env"])
def test_weights_that_are_not_the_whole_policy_are_refused(folder):
    for record in records_of(STORED / "format-1" / folder):
        run = record["run"]
        if run["penalty"] == "exact" and run["lambda"] > 0:
            with pytest.raises(ValueError, match="not the whole policy"):
                tacit.load_policy(STORED / "format-1" / folder, run)
            continue
        policy = tacit.load_policy(STORED / "format-1" / folder, run)
        assert policy.act([0.1, 0.2]) in (0, 1, 2)
        with pytest.raises(ValueError, match="gives Q-values"):
            policy.act([0.1, 0.2], sample=True)


def test_a_release_from_logs_leaves_other_states_as_they_were():
    policy = tacit.load_policy(STORED / "release-from-logs")
    assert (policy.act("home"), policy.act("shop")) == ("walk", None)
    assert policy.act(pd.DataFrame({"state": ["shop", "home"]})).tolist() == [None, "walk"]
    assert exported(policy)(np.array(["shop", "home"])).tolist() == ["", "walk"]
    assert policy.certificate["privacy_unit"] == "user"


@pytest.mark.parametrize(
    "states",
    [
        [30, 10],
        [0.1, 2.0],
        [True, False],
        ["=1+1", "a,\n'b'"],
        ["0", "00"],
        [datetime.datetime(2024, 1, 1), datetime.datetime(2024, 1, 1, 12, 30)],
    ],
)
def test_a_release_knows_its_states_as_the_log_held_them(states):
    rows = [(state, action) for state in (0, 1) for action in (0, 1)] * 500
    logs = pd.DataFrame(
        [(states[s], ["-x", "y"][a], float(s == a)) for s, a in rows],
        columns=["state", "action", "reward"],
    ).assign(next_state=lambda log: log.state, terminal=True)
    tacit.release(logs=logs, user="row", epsilon=50, out="out")
    policy = tacit.load_policy("out")
    assert [policy.act(state) for state in states] == ["-x", "y"]
    assert policy.act(logs[:4]).tolist() == ["-x", "-x", "y", "y"]


def test_a_release_that_changes_nothing():
    logs = {"state": [0], "action": [1], "reward": [1], "next_state": [0]}
    with pytest.warns(tacit.Notice):
        tacit.release(logs=logs, user="row", epsilon=1, out="out")
    policy = tacit.load_policy("out")
    assert policy.act(0) is None
    assert exported(policy)(np.array(["0"])).tolist() == [""]


def test_a_checksum_that_differs_is_refused(lake):
    released = tacit.release(lake, epsilon=1, sensitivity=1, out="released")
    table = Path("released/policy.csv")
    table.write_bytes(table.read_bytes().replace(b"\n", b"\r\n"))
    assert (tacit.load_policy("released").act(range(25)) == released.policy).all()
    table.write_text(table.read_text() + "25,0\n")
    for path in ("released", table):
        with pytest.raises(ValueError, match="its checksum differs"):
            tacit.load_policy(path)

    study = {
        "study": "control",
        "envs": "cartpole",
        "methods": "ppo",
        "seeds": 1,
        "ppo.steps": 2048,
    }
    tacit.sweep(study, "out")
    assert tacit.load_policy("out").act(np.zeros((3, 4))).shape == (3,)
    weights = Path("out/weights/00000.safetensors")
    weights.write_bytes(weights.read_bytes()[:-4] + b"1234")
    with pytest.raises(ValueError, match="00000.safetensors were altered"):
        tacit.load_policy("out")


def test_named_actions_are_drawn_by_their_softmax():
    logits, names = [0, 1, -1], ["a", "b", "c"]
    policy = constant_policy(logits, actions={"names": names}, samples=True)
    seen = np.zeros((4000, 1), "f")
    drawn = policy.act(seen, seed=0)
    counts = [np.sum(drawn == name) for name in names]
    assert stats.chisquare(counts, 4000 * special.softmax(logits)).pvalue > 0.001
    uniform = np.random.default_rng(0).random((4000, 3), "f")
    assert (exported(policy)(seen, uniform=uniform) == drawn).all()
    assert policy.act([0], sample=False) == exported(policy, sample=False)(seen)[0] == "b"


@pytest.mark.parametrize("squash", ["clip", "tanh"])
def test_continuous_actions_are_in_their_own_units(squash):
    terms = {"low": [-1, 10], "high": [1, 30], "squash": squash, "deviation": [1, 0.1]}
    policy = constant_policy([3, 0.5], actions=terms)
    mean = [1, 25] if squash == "clip" else [0.995055, 24.62117]
    assert policy.act([0]) == pytest.approx(mean)
    seen = np.zeros((2000, 1), "f")
    assert exported(policy)(seen)[0] == pytest.approx(mean)
    drawn = policy.act(seen, sample=True, seed=0)
    assert stats.kstest(drawn[:, 1], stats.norm(mean[1], 1).cdf).pvalue > 0.001
    assert drawn[:, 0].min() >= -1 and drawn[:, 0].max() == 1
    normal = np.random.default_rng(0).standard_normal((2000, 2), "f")
    assert exported(policy, sample=True)(seen, normal=normal) == pytest.approx(drawn, abs=1e-5)


def test_bad_input_is_named():
    folder = STORED / "format-1/control"
    shutil.copytree(folder, "bare", ignore=shutil.ignore_patterns("weights"))
    save_file({"0.weight": np.zeros((1, 1), "f")}, "foreign.safetensors")
    Path("cut.safetensors").write_bytes(Path("foreign.safetensors").read_bytes()[:-1])
    Path("q.csv").write_text("state,q_0\n0,1\n")
    one = {"env": "cartpole", "method": "ppo", "epsilon": np.inf, "seed": 0}
    for path, run, cause in [
        ("missing", None, "missing: No such file"),
        (".", None, "neither a result folder nor a release's"),
        ("foreign.safetensors", None, "tacit did not write these weights"),
        ("cut.safetensors", None, "cut.safetensors: this is damaged"),
        ("q.csv", None, "has the columns state, action"),
        (folder, None, "8 of its runs fit; name one, as in run={'env': 'cartpole'"),
        (folder, {"seed": 9}, "none of its runs fits"),
        (folder, {"map": 9}, "no 'map'; they have env, method, epsilon, seed"),
        (folder / "weights/00000.safetensors", None, "give its result folder"),
        ("bare", one, "are not in weights/"),
    ]:
        with pytest.raises(ValueError, match=cause):
            tacit.load_policy(path, run)
    policy = tacit.load_policy(folder, one)
    with pytest.raises(ValueError, match=r"its shape is \(3,\), and this policy takes \(4,\)"):
        policy.act([0, 0, 0])
    with pytest.raises(ValueError, match=r"observation\[2\]: a finite number is needed"):
        policy.act([0, 0, np.nan, 0])
