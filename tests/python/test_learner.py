"""tests/host/outside_learner_test.cpp holds its arithmetic to the kernel's."""

import copy
import json
import pickle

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
        learner.add_episode(*EPISODE)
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
        learner.add_episode(*EPISODE)
    first, second = (learner.weights["2.weight"] for learner in learners)
    assert not np.any(first == second)
    for duplicate in (pickle.dumps, copy.copy, copy.deepcopy):
        with pytest.raises(TypeError, match="secret noise"):
            duplicate(learners[0])


def test_nothing_shows_until_a_batch_has_its_noise():
    learner = make(users=5, batch=3)
    changed = []
    for _ in range(5):
        before = flat(learner)
        learner.add_episode(*EPISODE)
        changed.append(not np.array_equal(flat(learner), before))
    assert changed == [False, False, True, False, True]
    with pytest.raises(ValueError, match="finite ε"):
        make(epsilon=np.inf)


@pytest.mark.parametrize(("size", "steps"), [(1, 3), (1e6, 1000), (1e30, 200)])
def test_no_user_moves_the_weights_far(size, steps):
    learner = make(epsilon=1e6)
    random = np.random.default_rng(0)
    for _ in range(3):
        before = flat(learner)
        observations = size * random.uniform(-1, 1, (steps + 1, 8))
        learner.add_episode(
            observations, random.integers(2, size=steps), np.full(steps, size), False
        )
        assert np.linalg.norm(flat(learner) - before) < 0.3


def test_what_is_refused_changes_nothing():
    learner = make(users=2)
    learner.add_episode(*EPISODE, user="ann")
    before = flat(learner)
    observations, actions, rewards, _ = EPISODE
    for episode, user, message in [
        (EPISODE, "ann", "has given an episode already"),
        ((observations[:2], actions, rewards, True), "bo", "2 actions need 3 observations"),
        ((observations.T, actions, rewards, True), "bo", r"its shape is \(8, 3\)"),
        ((observations, [0, 2], rewards, True), "bo", "actions, step 1: actions run from 0 to 1"),
        (
            (observations, actions, [1, np.nan], True),
            "bo",
            "rewards, step 1: each number must be finite",
        ),
        (
            (observations, actions, rewards, [False, True]),
            "bo",
            "terminated: it takes True or False",
        ),
    ]:
        with pytest.raises(ValueError, match=message):
            learner.add_episode(*episode, user=user)
    assert learner.users_seen == 1 and np.array_equal(flat(learner), before)
    learner.add_episode(*EPISODE, user="bo")
    with pytest.raises(ValueError, match="declared for 2 users"):
        learner.add_episode(*EPISODE)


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
    learner.add_episode(*EPISODE)
    learner.save("policy.safetensors")
    with safe_open("policy.safetensors", "np") as file:
        assert json.loads(file.metadata()["certificate"]) == learner.certificate.to_dict()
        assert all(
            np.array_equal(file.get_tensor(name), own) for name, own in learner.weights.items()
        )
    assert learner.certificate.privacy_unit == "user" and "each user" in learner.certificate.covers


def test_it_explores_unless_it_is_greedy():
    learner = make()
    assert 400 < sum(learner.act(np.ones(8)) for _ in range(1000)) < 600
    assert {learner.act(np.ones(8), greedy=True) for _ in range(50)} == {0}


def test_it_learns_where_observations_are_no_vectors():
    env = gym.make("Blackjack-v1")
    with pytest.warns(tacit.Notice, match="without scales"):
        learner = tacit.PrivateLearner(
            gym.spaces.flatdim(env.observation_space), 2, 8000, 5, reward_scale=1
        )
    for _ in range(8000):
        learner.add_episode(*learner.play(env))
    # Random play loses 0.39 a game.
    assert np.mean([learner.play(env, greedy=True).rewards.sum() for _ in range(4000)]) > -0.27
