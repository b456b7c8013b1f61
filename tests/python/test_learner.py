"""tests/host/outside_learner_test.cpp holds its arithmetic to the kernel's."""

import copy
import json
import multiprocessing
import pickle
import uuid
from decimal import Decimal

import gymnasium as gym
import numpy as np
import pytest
from safetensors import safe_open

import tacit


def flat(learner):
    return np.concatenate([weights.ravel() for weights in learner.weights.values()]).astype(float)


def make(users=4, epsilon=1, batch=1, width=32):
    settings = {"actor_critic": {"batch": batch, "hidden": [width]}}
    return tacit.PrivateLearner(8, 2, users, epsilon, scales=np.ones(8), settings=settings)


EPISODE = np.ones((3, 8)), [0, 1], [1, 1], True


def test_each_step_has_the_noise_that_the_certificate_states():
    # So many weights hold so much noise that a user's gradient, of length 1, is lost in it.
    users, beta = 5, 0.9
    learner = make(users, width=1024)
    noises = []
    for update in range(users):
        before = flat(learner)
        learner.add_episode(*EPISODE, user=update)
        noises.append((flat(learner) - before) / (0.3 * (users - update) / users))
    sigma = learner.certificate.sigma
    assert sigma == pytest.approx(3.7306, abs=1e-4)
    deviation = sigma * np.sqrt((1 - beta ** (2 * users)) / (1 - beta**2))
    # Undoing the differences must leave independent standard normal numbers.
    normals = [noises[0] / deviation]
    for noise in noises[1:]:
        normals.append(noise / deviation + beta * normals[-1])
    assert np.abs(np.cov(normals) - np.eye(users)).max() < 0.09


def test_the_noise_cannot_be_replayed():
    learners = [make(), make()]
    for learner in learners:
        np.random.seed(0)
        learner.add_episode(*EPISODE, user=0)
    first, second = (learner.weights["2.weight"] for learner in learners)
    assert not np.any(first == second)
    for duplicate in (pickle.dumps, copy.copy, copy.deepcopy):
        with pytest.raises(TypeError, match="secret noise"):
            duplicate(learners[0])


def test_nothing_shows_until_a_batch_has_its_noise():
    learner = make(users=5, batch=3)
    changed = []
    for user in range(5):
        before = flat(learner)
        learner.add_episode(*EPISODE, user=user)
        changed.append(not np.array_equal(flat(learner), before))
    assert changed == [False, False, True, False, True]
    with pytest.raises(ValueError, match="finite ε"):
        make(epsilon=np.inf)


@pytest.mark.parametrize(("size", "steps"), [(1, 3), (1e6, 1000), (1e30, 200)])
def test_no_user_moves_the_weights_far(size, steps):
    learner = make(epsilon=1e6)
    random = np.random.default_rng(0)
    for user in range(3):
        before = flat(learner)
        observations = size * random.uniform(-1, 1, (steps + 1, 8))
        learner.add_episode(
            observations, random.integers(2, size=steps), np.full(steps, size), False, user=user
        )
        assert np.linalg.norm(flat(learner) - before) < 0.3


def test_the_low_bits_of_the_weights_do_not_show_a_reward():
    # Float noise alone gives only some weights, and a sum with a user in it gives others.
    def impossible_weights(reward):
        learner = tacit.PrivateLearner(4, 2, 4096, 1, scales=np.ones(4))
        for user in range(32):
            rewards = [0, 0, reward * (user == 7)]
            learner.add_episode(random.normal(size=(4, 4)), [0, 1, 0], rewards, True, user=user)
        weights = learner.weights["2.weight"].reshape(-1, 1)
        beta, rate = float(np.float32(0.9)), np.float32(0.3) / np.float32(32)
        deviation = np.float32(learner.certificate.sigma * np.sqrt((1 - beta**256) / (1 - beta**2)))
        normals = (-weights.astype(float) / rate / deviation).astype(np.float32)
        near = (normals.view(np.int32) + np.arange(-8, 9, dtype=np.int32)).view(np.float32)
        return np.sum(~(-(rate * (deviation * near)) == weights).any(axis=1))

    random = np.random.default_rng(0)
    without, paid = (np.array([impossible_weights(r) for _ in range(200)]) for r in (0, 1))
    assert abs(np.mean(paid > 0) - np.mean(without > 0)) < 0.3
    assert abs(paid.mean() - without.mean()) <= 6 * np.sqrt((paid.var() + without.var()) / 200)


OBSERVATIONS, ACTIONS, REWARDS, _ = EPISODE


@pytest.mark.parametrize(
    ("episode", "message"),
    [
        ((OBSERVATIONS[:2], ACTIONS, REWARDS, True), "2 actions need 3 observations"),
        ((OBSERVATIONS.T, ACTIONS, REWARDS, True), r"its shape is \(8, 3\)"),
        ((OBSERVATIONS, [0, 2], REWARDS, True), "actions, step 1: actions run from 0 to 1"),
        ((OBSERVATIONS, ACTIONS, [1, np.nan], True), "step 1: each number must be finite"),
        ((OBSERVATIONS, ACTIONS, REWARDS, [False, True]), "terminated: it takes True or False"),
        (("words", ACTIONS, REWARDS, True), "an array of real numbers"),
        (None, None),
    ],
)
def test_a_bad_or_abandoned_episode_keeps_its_turn_as_zero(episode, message):
    learner = make(users=3, epsilon=1e6, batch=2)
    before = flat(learner)
    learner.skip("ann")
    if episode is None:
        learner.skip(user="bo")
    else:
        with pytest.raises(ValueError, match=message):
            learner.add_episode(*episode, user="bo")
    # The batch is over, and its step is noise alone. One user's step would be 0.15.
    assert learner.users_seen == 2 and 0 < np.linalg.norm(flat(learner) - before) < 0.01
    with pytest.raises(ValueError, match="has had a turn already"):
        learner.add_episode(*EPISODE, user="bo")
    learner.add_episode(*EPISODE, user="cy")
    with pytest.raises(ValueError, match="declared for 3 users"):
        learner.skip("di")


@pytest.mark.parametrize(
    "names",
    [
        [7, 7.0, "7", "7.0", np.int64(7), np.float32(7), np.array(7), Decimal("7.00"), b"7"],
        [10**20, 1e20, str(10**20)],
        ["ann", np.str_("ann"), "Ann", " ann"],
        ["josé", "josé".encode()],
        [uuid.UUID(int=10), str(uuid.UUID(int=10))],
        [("uk", 7), ("uk", 7.0)],
    ],
)
def test_one_person_has_one_turn(names):
    learner = make()
    learner.add_episode(*EPISODE, user=names[0])
    for name in names:
        with pytest.raises(ValueError, match="has had a turn already"):
            learner.add_episode(*EPISODE, user=name)
    assert learner.users_seen == 1


def test_an_episode_needs_its_user():
    learner = make()
    with pytest.raises(TypeError, match="user"):
        learner.add_episode(*EPISODE)
    for nobody in (None, np.nan, "", object(), [1, 2]):
        with pytest.raises(ValueError, match="^user: "):
            learner.add_episode(*EPISODE, user=nobody)
    assert learner.users_seen == 0


def test_a_forked_learner_acts_and_does_not_learn():
    def in_child():
        assert learner.act(np.ones(8)) in (0, 1)
        with pytest.raises(ValueError, match="forked copy"):
            learner.add_episode(*EPISODE, user=1)
        with pytest.raises(ValueError, match="forked copy"):
            learner.skip(1)

    learner = make()
    child = multiprocessing.get_context("fork").Process(target=in_child)
    child.start()
    child.join()
    assert child.exitcode == 0
    learner.add_episode(*EPISODE, user=1)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"settings": {"actor_critic.scaling": "measured"}}, "would void"),
        ({"delta": 0.001}, "would void the guarantee for 4096 users"),
        ({"settings": {"ppo.rate": 1}}, "no effect"),
        ({"discount": 1}, "give a reward scale"),
    ],
)
def test_settings_that_it_refuses(keywords, message):
    with pytest.raises(ValueError, match=message):
        tacit.PrivateLearner(1, 2, 4096, 1, scales=[1], **keywords)


def test_its_file_holds_its_weights_and_certificate():
    learner = make()
    learner.add_episode(*EPISODE, user=0)
    learner.save("policy.safetensors")
    with safe_open("policy.safetensors", "np") as file:
        assert json.loads(file.metadata()["certificate"]) == learner.certificate.to_dict()
        assert all(
            np.array_equal(file.get_tensor(name), own) for name, own in learner.weights.items()
        )
    assert (
        learner.certificate.privacy_unit == "user" and "the weights" in learner.certificate.covers
    )


def test_it_explores_unless_it_is_greedy():
    learner = make()
    assert 400 < sum(learner.act(np.ones(8)) for _ in range(1000)) < 600
    assert {learner.act(np.ones(8), greedy=True) for _ in range(50)} == {0}


def test_play_keeps_nothing_that_a_simulator_reuses():
    class InPlace(gym.Env):
        observation_space = gym.spaces.Dict(level=gym.spaces.Box(0, 9, (8,), np.float64))
        action_space = gym.spaces.Discrete(2)
        level, paid, over = np.zeros(8), np.zeros(1), np.zeros(1, dtype=bool)

        def reset(self, seed=None):
            self.level[:] = self.paid[:] = self.over[:] = 0
            return {"level": self.level}, {}

        def step(self, action):
            self.level += 1
            self.paid -= 2
            self.over[:] = self.level[0] == 3
            return {"level": self.level}, self.paid, self.over, False, {}

    env = InPlace()
    episode = make().play(env)
    env.reset()
    assert episode.rewards.tolist() == [-2, -4, -6] and episode.terminated is True
    assert episode.observations[:, 0].tolist() == [0, 1, 2, 3]


def test_it_learns_where_observations_are_no_vectors():
    env = gym.make("Blackjack-v1")
    with pytest.warns(tacit.Notice, match="without scales"):
        learner = tacit.PrivateLearner(
            gym.spaces.flatdim(env.observation_space), 2, 8000, 5, reward_scale=1
        )
    for user in range(8000):
        learner.add_episode(*learner.play(env), user=user)
    # Random play loses 0.39 a game.
    assert np.mean([learner.play(env, greedy=True).rewards.sum() for _ in range(4000)]) > -0.27
