import warnings
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import tacit

BATTERY = Path(__file__).parents[2] / "examples/worlds/battery.h"
IN_GYMNASIUM = {
    "cartpole": "CartPole-v1",
    "acrobot": "Acrobot-v1",
    "mountain-car": "MountainCar-v0",
    "pendulum": "Pendulum-v1",
    "mountain-car-continuous": "MountainCarContinuous-v0",
}


class Single(gym.Env):
    """Gymnasium's checker takes one environment, so this shows it the only instance of a batch."""

    def __init__(self, envs):
        self.envs = envs
        self.observation_space = envs.single_observation_space
        self.action_space = envs.single_action_space

    def reset(self, *, seed=None, options=None):
        observations, info = self.envs.reset(seed=seed, options=options)
        self._np_random, self._np_random_seed = self.envs.np_random, self.envs.np_random_seed
        return observations[0], info

    def step(self, action):
        observations, *scalars, info = self.envs.step(np.array([action]))
        return observations[0], *(array.item() for array in scalars), info


@pytest.mark.parametrize("world", [*IN_GYMNASIUM, BATTERY, tacit.World.from_map("5x5-ring")])
def test_gymnasiums_own_checks(world):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        # A world declares no bounds on its observations, and Pendulum-v1's torque is as wide.
        warnings.filterwarnings("ignore", ".*(infinity|symmetric and normalized)")
        check_env(Single(tacit.make_vec(world)), skip_render_check=True)
    envs = tacit.make_vec(world, 5)
    assert isinstance(envs, gym.vector.VectorEnv)
    assert envs.reset(seed=0)[0] in envs.observation_space
    assert envs.step(envs.action_space.sample())[0] in envs.observation_space


def state_behind(world, seen):
    if world == "acrobot":
        return [np.arctan2(seen[1], seen[0]), np.arctan2(seen[3], seen[2]), *seen[4:]]
    return [np.arctan2(seen[1], seen[0]), seen[2]] if world == "pendulum" else seen


@pytest.mark.parametrize("world", IN_GYMNASIUM)
def test_each_step_is_gymnasiums(world):
    envs, theirs = tacit.make_vec(world, 3), gym.make(IN_GYMNASIUM[world])
    assert envs.single_action_space == theirs.action_space
    assert envs.max_steps == theirs.spec.max_episode_steps
    envs.action_space.seed(0)
    before, ended = envs.reset(seed=0)[0], np.zeros(3, bool)
    for _ in range(60):
        actions = envs.action_space.sample()
        after, rewards, terminated, truncated, _ = envs.step(actions)
        assert not (rewards[ended].any() or terminated[ended].any())
        for i in np.flatnonzero(~ended):
            theirs.reset()
            theirs.unwrapped.state = np.array(state_behind(world, before[i]), float)
            seen, reward, ends, _, _ = theirs.step(actions[i])
            assert [*after[i], rewards[i]] == pytest.approx([*seen, reward], abs=2e-4)
            assert terminated[i] == ends
        before, ended = after, terminated | truncated


@pytest.mark.parametrize("mode", gym.vector.AutoresetMode)
def test_episodes_end_and_start_as_in_gymnasiums_own_vectors(mode):
    def ends(envs):
        envs, seen = gym.wrappers.vector.RecordEpisodeStatistics(envs), []
        envs.reset(seed=0)
        for step in range(410):
            after, rewards, _, truncated, info = envs.step(np.array([1, 1]))
            if truncated.any():
                seen.append((step, *truncated, *rewards, *sorted(info)))
                assert info["episode"]["r"].min() == -200 or envs.env is theirs
                last = info["final_obs"][0] if "final_obs" in info else after[0]
                assert last[1] != 0 and (after[0, 1] == 0) == ("final_obs" in info)
            if mode.name == "DISABLED" and (truncated.any() or step == 50):
                envs.reset(options={"reset_mask": truncated | [step == 50, False]})
        return seen

    theirs = gym.make_vec("MountainCar-v0", 2, "sync", {"autoreset_mode": mode})
    if mode.name == "DISABLED":
        ours = tacit.make_vec("mountain-car", 2, autoreset_mode=mode)
        ours.reset()
        with pytest.raises(gym.error.ResetNeeded):
            for _ in range(201):
                ours.step([1, 1])
    assert ends(tacit.make_vec("mountain-car", 2, autoreset_mode=mode)) == ends(theirs) != []


def test_seeds_and_instances_have_their_own_draws():
    envs = tacit.make_vec("cartpole", 2000)
    first, second = envs.reset(seed=1)[0], envs.reset()[0]
    assert np.array_equal(first, envs.reset(seed=np.int64(1))[0])
    assert len(np.unique(np.vstack([first, second, envs.reset(seed=2)[0]]), axis=0)) == 6000
    assert first.std(axis=0) == pytest.approx([0.1 / 12**0.5] * 4, rel=0.05)


def test_a_file_with_parameters_noise_and_measures():
    envs = tacit.make_vec(BATTERY, 4000, capacity=50, noise=0.1, settings={"env.night_price": 2})
    charges = [envs.reset(seed=0)[0][:, 1]]
    for _ in range(3):
        observations, rewards, *_ = envs.step(np.full(4000, 2))
        charges.append(observations[:, 1])
    gains = np.diff(charges, axis=0)
    assert rewards == pytest.approx(-2.01)
    assert np.cov(gains) == pytest.approx(0.01 * np.eye(3), abs=0.001)
    info = envs.step(np.zeros(4000, int))[-1]
    assert (info["measure.kwh_sold"] == 1).all() and not info["measure.kwh_used"].any()


def test_a_file_with_continuous_actions_and_a_table(dealer):
    def seen(**keywords):
        envs = tacit.make_vec(dealer, 200, cards="cards.csv", **keywords)
        return set(envs.reset(seed=0)[0][:, 0])

    assert seen() == set(range(8))
    assert seen(settings={"hold_out.cards": 2}) == {0, 1, 4, 5}
    assert seen(settings={"hold_out.cards": 2}, held_out=True) == {2, 3, 6, 7}
    with pytest.raises(ValueError, match="no rows are held out"):
        seen(held_out=True)
    envs = tacit.make_vec(dealer, 2, cards="cards.csv")
    cards = envs.reset()[0][:, 0]
    assert envs.step([[0.5, 11], [-9, 1e300]])[1] == pytest.approx(cards * [0.5, -1] + [11, 30])
    envs = tacit.make_vec(dealer, cards="cards.csv", divisor=0)
    envs.reset()
    with pytest.raises(ValueError, match=r"dealer.h: step\(\) returned a reward that is not fin"):
        envs.step([[0, 10]])


@pytest.mark.parametrize("source", ["5x5-ring", "stock.csv", "battery-by-tariff.csv"])
def test_a_finite_world_pays_what_planning_expects(source, cases):
    if source.endswith(".csv"):
        parts = [n[7:] for n in (cases / source).read_text().split()[0].split(",") if ":" in n]
        weights = dict.fromkeys(parts, -2)
        world = tacit.World.from_csv(cases / source, discount=0.9, weights=weights)
    else:
        world = tacit.World.from_map(source, discount=0.9, wind=0.4)
    best = tacit.train(world, "vi")
    envs = tacit.make_vec(world, 4000)
    states, info = envs.reset(seed=0)
    assert np.array_equal(info["action_mask"], world.available[states])
    returns, weights = np.zeros(4000), np.ones(4000)
    for _ in range(120):
        states, rewards, terminated, _, _ = envs.step(best.policy[states].clip(0))
        returns += weights * rewards
        weights *= 0.9 * ~terminated
    margin = 4 * returns.std() / 4000**0.5 + 1e-3
    assert returns.mean() == pytest.approx(best.expected_return, abs=margin)


def test_bad_input(cases):
    for given, keywords, message in [
        (("cartpol",), {}, "did you mean 'cartpole'"),
        (("cartpole", 0), {}, "num_envs: a whole number from 1"),
        (("cartpole",), {"gravty": 1}, "did you mean 'gravity'"),
        (("cartpole",), {"settings": {"ppo.rate": 1}}, "only env.NAME and hold_out.NAME"),
        ((tacit.World.from_map("5x5-ring"),), {"wind": 1}, "takes only max_steps"),
    ]:
        with pytest.raises(ValueError, match=message):
            tacit.make_vec(*given, **keywords)
    envs = tacit.make_vec("cartpole", 2)
    with pytest.raises(gym.error.ResetNeeded):
        envs.step([0, 0])
    envs.reset()
    for actions, message in [
        ([0], r"their shape is \(1,\), and it must be \(2,\)"),
        (np.array([0, 2]), r"actions\[1\]: 0 to 1 is needed, not 2"),
        (np.array([-1, 0], np.int8), r"actions\[0\]: 0 to 1 is needed, not -1"),
        ([0, 0.5], "a whole number is needed"),
        ([0, np.nan], "a finite number is needed"),
    ]:
        with pytest.raises(ValueError, match=message):
            envs.step(actions)
    envs = tacit.make_vec(cases / "fragile.h", fault=2)
    envs.reset()
    with pytest.raises(ValueError, match="fragile.h: the world crashed"):
        for _ in range(5):
            envs.step([0])
