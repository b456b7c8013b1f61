"""Continuous actions from outside tacit, and a hider's history."""

from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

import tacit

BOX = gym.spaces.Box(np.float32([-1, 10]), np.float32([1, 30]))


def test_a_private_learner_finds_a_best_action_inside_its_box():
    # The noise is secret, and with a quarter of these users half of all runs stay near a bound.
    users = 16_384
    learner = tacit.PrivateLearner(1, BOX, users, 8, scales=[1], reward_scale=1)
    for user in range(users):
        side = (-0.5, 0.5)[user % 2]
        action = learner.act([side])
        assert BOX.contains(action)
        reward = -abs(action[0] - side) - abs(action[1] - 16) / 10
        learner.add_episode([[side], [side]], [action], [reward], True, user=user)
    learner.save("w.safetensors")
    best = tacit.load_policy("w.safetensors").act([[-0.5], [0.5]])
    assert best[0] == pytest.approx(learner.act([-0.5], greedy=True), abs=1e-4)
    assert np.abs((best - [[-0.5, 16], [0.5, 16]]) / [1, 10]).max() < 0.35


def test_a_private_learner_plays_only_a_world_with_its_own_bounds():
    env = gym.make("Pendulum-v1")
    learner = tacit.PrivateLearner(3, (-2, 2), 2, 1, scales=[1, 1, 4])
    episode = learner.play(env)
    assert episode.actions.shape == (200, 1) and np.abs(episode.actions).max() == 2
    learner.add_episode(*episode, user=0)
    with pytest.raises(ValueError, match="its actions are"):
        tacit.PrivateLearner(3, (-1, 1), 2, 1, scales=[1, 1, 4]).play(env)
    for bounds in [(1, 1), (0, np.inf)]:
        with pytest.raises(ValueError, match="bound"):
            tacit.PrivateLearner(3, bounds, 2, 1, scales=[1, 1, 4])


def test_a_hider_needs_the_history_that_it_had_in_the_kernel():
    study = {"study": "identity", "env": "pendulum", "lambdas": 1, "seeds": 1}
    short = {"ppo.steps": 20_000, "ppo.rate": 0.02, "ppo.hidden": [16], "evaluation.games": 4}
    tacit.sweep({**study, **short, "eavesdropper.games": 10, "results.trajectories": 10}, "out")
    policy = tacit.load_policy("out", {"agent": "b"})
    with pytest.raises(ValueError, match="new_history"):
        policy.act([1, 0, 0])

    # The torque shows in the change of spin. Its mean lies among the draws as their median does.
    played = pd.read_csv(next(Path("out/trajectories").glob("b*.csv")))
    above, effects = [], []
    for _, game in played.groupby("episode"):
        seen, history = game.filter(like="observation").to_numpy(), policy.new_history()
        for now, then in zip(seen, seen[1:], strict=False):
            mean = policy.act(now, sample=False, history=history)[0]
            if abs(then[2]) < 8 and abs(mean) < 1.99:
                above.append(((then[2] - now[2]) / 0.05 - 15 * now[1]) / 3 > mean)
                effects.append(
                    mean - policy.act(now, sample=False, history=policy.new_history())[0]
                )
            history.add(then)
    assert np.std(effects) > 0.3
    for half in (np.array(effects) > np.median(effects), np.array(effects) < np.median(effects)):
        assert abs(np.mean(above, where=half) - 0.5) < 4 * 0.5 / np.sqrt(half.sum())
