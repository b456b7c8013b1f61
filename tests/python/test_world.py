import pickle

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tacit

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)


def optimum(P, R, discount, start, available):
    values = np.zeros(len(P))
    for _ in range(250):
        best = np.where(available, R + discount * (P @ values), -np.inf).max(axis=1)
        values = np.where(available.any(axis=1), best, 0)
    return start @ values


@st.composite
def arrays(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    states, actions = draw(st.integers(2, 7)), draw(st.integers(1, 4))
    P = random.dirichlet(np.full(states, 0.3), (states, actions))
    P[1:] *= random.random((states - 1, actions, 1)) < 0.7
    return P, random.normal(size=P.shape[: draw(st.integers(2, 3))])


@pytest.mark.filterwarnings("ignore::tacit.Notice")
@seeded
@given(arrays())
def test_arrays_go_in_and_come_out(drawn):
    P, R = drawn
    world = tacit.World.from_arrays(np.asfortranarray(P), R, discount=0.9)
    expected = (P * np.atleast_3d(R)).sum(axis=2)
    available = P.any(axis=2)
    assert np.allclose(world.transitions, P) and np.allclose(world.rewards, expected)
    assert np.array_equal(world.available, available)
    assert np.array_equal(world.terminal, ~available.any(axis=1))
    best = optimum(P, expected, 0.9, world.start, available)
    assert tacit.train(world, "vi").expected_return == pytest.approx(best)
    worst = optimum(P, -expected, 0.9, world.start, available)
    assert tacit.train(world.with_rewards(-world.rewards), "vi").optimal_return == pytest.approx(
        worst
    )
    assert np.allclose(world.rewards, expected)


@pytest.mark.parametrize("name", ["FrozenLake", "CliffWalking", "Taxi"])
def test_gymnasium_against_its_own_table(name):
    env = gym.make(max(key for key in gym.registry if key.startswith(name + "-")))
    inner = env.unwrapped
    P = np.zeros((len(inner.P), len(inner.P[0]), len(inner.P)))
    R = np.zeros(P.shape[:2])
    for state, action in np.ndindex(R.shape):
        for chance, after, reward, ends in inner.P[state][action]:
            P[state, action, after] += chance * (not ends)
            R[state, action] += chance * reward
    best = optimum(P, R, 0.9, inner.initial_state_distrib, np.ones(R.shape, dtype=bool))
    world = tacit.World.from_gymnasium(env, discount=0.9)
    assert tacit.train(world, "vi").optimal_return == pytest.approx(best)
    ours = optimum(world.transitions, world.action_rewards, 0.9, world.start, world.available)
    assert ours == pytest.approx(best)


def test_a_maps_rewards_are_per_state(lake):
    assert lake.rewards[12] == 10 and lake.rewards.shape == (25,)
    other = lake.with_rewards(np.arange(25))
    assert np.allclose(other.action_rewards, lake.transitions @ np.arange(25))
    lake.rewards[12] = 0
    assert lake.rewards[12] == 10


def test_terminal_states_starts_parts_and_names():
    P = np.full((3, 2, 3), 1 / 3)
    world = tacit.World.from_arrays(
        P,
        np.ones((3, 2)),
        terminal=[2],
        start=1,
        parts={"fee": np.eye(3, 2)},
        weights={"fee": -5},
        states=["new", "warm", "won"],
        actions=["mail", "call"],
    )
    assert world.terminal.tolist() == [False, False, True] and world.start.tolist() == [0, 1, 0]
    assert np.allclose(world.rewards, [[-4, 1], [1, -4], [0, 0]])
    assert tacit.train(world, "vi").to_dict()["policy"][:2] == ["call", "mail"]


def test_a_world_is_the_same_after_pickling_and_as_a_file(lake, cases):
    parts = cases / "battery-by-tariff.csv"
    header = parts.read_text().splitlines()[0].split(",")
    weights = {
        column[7:]: 0.1 * i for i, column in enumerate(header) if column.startswith("reward:")
    }
    battery = tacit.World.from_csv(parts, weights=weights, discount=0.9)
    taxi = tacit.World.from_gymnasium(max(key for key in gym.registry if key.startswith("Taxi-")))
    windy = tacit.World.from_map(["SFA", "FHG"], wind=0.2, rewards={"A": 0.5})
    for world in (
        windy,
        lake.with_rewards(-lake.rewards),
        battery,
        battery.with_rewards(-battery.rewards),
        taxi,
    ):
        expected = tacit.train(world, "vi-reward-noise", epsilon=5, seed=0).to_dict()
        assert (
            tacit.train(
                pickle.loads(pickle.dumps(world)), "vi-reward-noise", epsilon=5, seed=0
            ).to_dict()
            == expected
        )
        world.to_csv("world.csv")
        again = tacit.World.from_csv(
            "world.csv", discount=world.discount, weights=weights if world is battery else None
        )
        assert np.allclose(again.action_rewards, world.action_rewards)
