"""Trains a policy outside tacit, shows that it leaks, and releases a private one in its place.

Usage: python examples/gymnasium/check_and_release.py NEW_FOLDER
"""

import sys
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from worlds import DISCOUNT, make, play, tacit, write_mdp


def q_learning(env: gym.Env[Any, Any], states: int, actions: int, steps: int) -> list[int]:
    """Plain tabular Q-learning from random play. The world is deterministic, so the rate is 1."""
    q = np.zeros((states, actions))
    state, _ = env.reset(seed=0)
    for action in np.random.default_rng(0).integers(actions, size=steps):
        after, reward, ended, cut_short, _ = env.step(int(action))
        q[state, action] = float(reward) + (0 if ended else DISCOUNT * q[after].max())
        state = env.reset()[0] if ended or cut_short else after
    return [int(action) for action in q.argmax(axis=1)]


def main(folder: Path) -> None:
    folder.mkdir(parents=True)
    env = make("Taxi")
    mdp = folder / "taxi.csv"
    write_mdp(env, mdp)
    policies = {"Q-learning, no privacy": folder / "policy.csv"}
    rows = [f"{state},{action}\n" for state, action in enumerate(q_learning(env, 500, 6, 400_000))]
    (folder / "policy.csv").write_text("state,action\n" + "".join(rows))

    # An illegal pick-up costs 9 more than a move, and a sensitivity of 9 covers that.
    for epsilon, sensitivity in [(10, 1), (10, 9), (1, 9)]:
        out = folder / f"release-{epsilon}-{sensitivity}"
        tacit(
            "release",
            "--mdp",
            mdp,
            "--epsilon",
            epsilon,
            "--sensitivity",
            sensitivity,
            "--out",
            out,
        )
        policies[f"ε = {epsilon} for rewards within {sensitivity}"] = out / "policy.csv"

    print(f"{'policy':30} {'leak':>6} {'chance':>7} {'p':>5} {'return':>8} {'in Gymnasium':>13}")
    for label, policy in policies.items():
        leak = tacit("attack", "--mdp", mdp, "--policy", policy, "--attack", "maxent")
        print(
            f"{label:30} {leak['correlation']:6.2f} {leak['chance_correlation']:7.2f} "
            f"{leak['p_value']:5.2f} {leak['return']:8.2f} {play(env, policy, 100):13.2f}"
        )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
