"""An environment is taken only where its table is what an agent meets."""

import random
import threading

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv

import tacit


def make(name, **options):
    return gym.make(max(key for key in gym.registry if key.startswith(name + "-")), **options)


class Corridor(gym.Env):
    """It has a step of its own, which draws from NumPy's global generator. Action 0 gives up."""

    def __init__(self, length=40, slip=0.25):
        self.length, self.slip, self.path = length, slip, []
        self.observation_space = gym.spaces.Discrete(length + 1)
        self.action_space = gym.spaces.Discrete(2)
        self.initial_state_distrib = np.eye(length + 1)[0]
        self.P = [
            [[(1, length, 0, True)], [(0.75, at + 1, -0.1, False), (0.25, at, -0.1, False)]]
            for at in range(length)
        ]
        self.window = threading.Lock()  # It cannot be copied.

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.path[:] = [0]
        return 0, {}

    def step(self, action):
        moved = self.path[-1] + (np.random.random() > self.slip)
        self.path.append(moved if action == 1 else self.length)
        return self.path[-1], np.float32(-0.1 * action), self.path[-1] == self.length, False, {}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("FrozenLake", {"is_slippery": False, "render_mode": "human"}),
        ("FrozenLake", {"success_rate": 1, "reward_schedule": (5, -1, -0.1)}),
        ("FrozenLake", {"desc": ["SFS", "FHF", "SFG"], "success_rate": 0.9}),
        ("FrozenLake", {"desc": ["SH", "HG"], "max_episode_steps": 1}),
        ("FrozenLake8x8", {"render_mode": "ansi_list"}),
        ("CliffWalking", {"is_slippery": True}),
        ("Taxi", {"is_rainy": True, "rainy_probability": 0.5}),
        ("Taxi", {"fickle_passenger": True, "fickle_probability": 0}),
    ],
)
def test_gymnasiums_own_worlds_are_taken(name, options):
    env = make(name, **options)
    assert len(tacit.World.from_gymnasium(env).states) == env.observation_space.n


def test_harmless_wrappers_and_subclasses_are_taken():
    class Labelled(gym.Wrapper):
        label = "mine"

    class Costly(FrozenLakeEnv):
        def __init__(self):
            super().__init__()
            self.P[0][0] = [(1, 0, -5, False)]

    env = Costly()
    for wrapper in (Labelled, wrappers.RecordEpisodeStatistics, wrappers.FlattenObservation):
        env = wrapper(env)
    assert tacit.World.from_gymnasium(wrappers.Autoreset(env)).action_rewards[0, 0] == -5


def test_what_may_change_the_world_is_refused():
    class Shaped(wrappers.TimeLimit):
        def step(self, action):
            return super().step(action)

    class Elsewhere(FrozenLakeEnv):
        def reset(self, **options):
            return super().reset(**options)

    taxi, patched, patched_inside = make("Taxi"), make("FrozenLake"), make("FrozenLake")
    patched.step = patched_inside.unwrapped.step = print
    renumbered = wrappers.TransformObservation(taxi, lambda at: 499 - at, taxi.observation_space)
    for env, message in [
        ("CartPole-v1", "CartPole-v1: it lacks the table P"),
        (wrappers.TimeLimit(renumbered, 9), "the wrapper TransformObservation may change"),
        (wrappers.TransformReward(taxi, abs), "the wrapper TransformReward may change"),
        (wrappers.StickyAction(taxi, 0.1), "the wrapper StickyAction may change"),
        (Shaped(taxi, 9), "the wrapper Shaped may change .* give env.unwrapped"),
        (patched, "the wrapper TimeLimit may change"),
        (patched_inside, "FrozenLakeEnv replaces the step"),
        (Elsewhere(), "Elsewhere replaces the reset"),
        (make("Taxi", fickle_passenger=True), "a fickle passenger"),
    ]:
        with pytest.raises(ValueError, match=message):
            tacit.World.from_gymnasium(env)


def test_a_table_is_compared_with_its_steps():
    assert tacit.World.from_gymnasium(Corridor()).action_rewards[39, 1] == pytest.approx(-0.1)
    far_reward, far_ending, short, start, starts, action = (Corridor() for _ in range(6))
    short.P.pop()
    far_reward.P[39][0] = [(1, 40, 3, True)]
    far_ending.P[38][1][0] = (0.75, 39, -0.1, True)
    start.initial_state_distrib = np.eye(41)[1]
    starts.initial_state_distrib[1] = 1
    action.action_space = gym.spaces.Discrete(3)
    for env, message in [
        (far_reward, "in state 39, the action 0 led to state 40 with the reward 0 and an ending"),
        (far_ending, "in state 38, the action 1 led to state 39"),
        (short, "an episode went on in state 39"),
        (start, "reset gave state 0, which initial_state_distrib rules out"),
        (starts, "reset gave state 0 in .* its table's chance is 0.5"),
        (action, "it has 3 actions, and its table P 2"),
        (Corridor(slip=0), "in state 0, the action 1 led to state 1 .* chance is 0.75"),
        (Corridor(slip=0.3), "a step had outcome 1 of those that P lists"),
    ]:
        with pytest.raises(ValueError, match=message):
            tacit.World.from_gymnasium(env)


@pytest.mark.parametrize("new", [Corridor, lambda: make("FrozenLake8x8")])
def test_the_environment_and_the_generators_are_left_as_they_were(new):
    def played(interruption):
        env = new()
        random.seed(1)
        np.random.seed(1)
        env.reset(seed=1)
        env.step(1)
        interruption(env)
        steps = [env.step(1)[0] for _ in range(6)]
        return steps, env.np_random.random(), np.random.random(), random.random()

    assert played(tacit.World.from_gymnasium) == played(lambda env: None)
