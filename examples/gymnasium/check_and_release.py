"""Trains a policy outside tacit, shows that it leaks, and releases a private one in its place."""

from statistics import fmean
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray
from worlds import DISCOUNT, make, play

import tacit

Policy = NDArray[np.integer[Any]]

# One release is a single draw, so the table averages several. With a real secret, make only one.
RELEASES = 20


def q_learning(env: gym.Env[Any, Any], states: int, actions: int, steps: int) -> Policy:
    """Plain tabular Q-learning from random play. The world is deterministic, so the rate is 1."""
    q = np.zeros((states, actions))
    state, _ = env.reset(seed=0)
    for action in np.random.default_rng(0).integers(actions, size=steps):
        after, reward, ended, cut_short, _ = env.step(int(action))
        q[state, action] = float(reward) + (0 if ended else DISCOUNT * q[after].max())
        state = env.reset()[0] if ended or cut_short else after
    return np.asarray(q.argmax(axis=1))


def show(label: str, env: gym.Env[Any, Any], world: tacit.World, policies: list[Policy]) -> None:
    checks = [tacit.check(world, policy, attacks=["preference"]) for policy in policies]
    leak = fmean(check.attacks[0].correlation for check in checks)
    chance = fmean(check.attacks[0].chance_correlation for check in checks)
    exact = fmean(check.expected_return for check in checks)
    leaking = f"{sum(check.verdict == 'leaks' for check in checks)}/{len(checks)}"
    played = fmean(play(env, policy, 1) for policy in policies)
    print(f"{label:30} {leak:6.2f} {chance:7.2f} {leaking:>9} {exact:8.2f} {played:13.2f}")


def main() -> None:
    env = make("CliffWalking")
    world = tacit.World.from_gymnasium(env, discount=DISCOUNT)
    print(f"{'policy':30} {'corr.':>6} {'chance':>7} {'leaks':>9} {'return':>8}  in Gymnasium")
    show("Q-learning, no privacy", env, world, [q_learning(env, 48, 4, 400_000)])

    # A fall costs 99 more than a move, and 40 moves fall. To hide them all takes 99 * sqrt(40).
    for epsilon, sensitivity in [(10, 0.5), (10, 1), (1, 99), (1, 627)]:
        policies = [
            tacit.release(world, epsilon=epsilon, sensitivity=sensitivity).policy
            for _ in range(RELEASES)
        ]
        show(f"ε = {epsilon} for rewards within {sensitivity}", env, world, policies)


if __name__ == "__main__":
    main()
