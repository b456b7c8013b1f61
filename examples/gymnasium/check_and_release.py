"""Trains a policy outside tacit, shows that it leaks, and releases a private one in its place.

Usage: python examples/gymnasium/check_and_release.py NEW_FOLDER
"""

import sys
from pathlib import Path
from statistics import fmean
from typing import Any

import gymnasium as gym
import numpy as np
from worlds import DISCOUNT, make, play, tacit, write_mdp

# One release is a single draw, so the table averages several. With a real secret, make only one.
RELEASES = 20


def q_learning(env: gym.Env[Any, Any], states: int, actions: int, steps: int) -> list[int]:
    """Plain tabular Q-learning from random play. The world is deterministic, so the rate is 1."""
    q = np.zeros((states, actions))
    state, _ = env.reset(seed=0)
    for action in np.random.default_rng(0).integers(actions, size=steps):
        after, reward, ended, cut_short, _ = env.step(int(action))
        q[state, action] = float(reward) + (0 if ended else DISCOUNT * q[after].max())
        state = env.reset()[0] if ended or cut_short else after
    return [int(action) for action in q.argmax(axis=1)]


def show(label: str, env: gym.Env[Any, Any], mdp: Path, policies: list[Path]) -> None:
    check = ["check", "--mdp", mdp, "--attacks", "preference", "--policy"]
    checks = [tacit(*check, policy, quiet=True) for policy in policies]
    leak, chance = (
        fmean(found["attacks"][0][key] for found in checks)
        for key in ("correlation", "chance_correlation")
    )
    exact = fmean(found["return"] for found in checks)
    leaking = f"{sum(found['verdict'] == 'leaks' for found in checks)}/{len(checks)}"
    played = fmean(play(env, policy, 1) for policy in policies)
    print(f"{label:30} {leak:6.2f} {chance:7.2f} {leaking:>9} {exact:8.2f} {played:13.2f}")


def main(folder: Path) -> None:
    folder.mkdir(parents=True)
    env = make("CliffWalking")
    mdp, own = folder / "cliff.csv", folder / "policy.csv"
    write_mdp(env, mdp)
    rows = [f"{state},{action}\n" for state, action in enumerate(q_learning(env, 48, 4, 400_000))]
    own.write_text("state,action\n" + "".join(rows))
    policies = {"Q-learning, no privacy": [own]}

    # A fall costs 99 more than a move, and 40 moves fall. To hide them all takes 99 * sqrt(40).
    for epsilon, sensitivity in [(10, 0.5), (10, 1), (1, 99), (1, 627)]:
        release = ["release", "--mdp", mdp, "--epsilon", epsilon, "--sensitivity", sensitivity]
        outs = [folder / f"release-{epsilon}-{sensitivity}" / str(i) for i in range(RELEASES)]
        for out in outs:
            tacit(*release, "--out", out, quiet=out != outs[0])
        label = f"ε = {epsilon} for rewards within {sensitivity}"
        policies[label] = [out / "policy.csv" for out in outs]

    print(f"{'policy':30} {'corr.':>6} {'chance':>7} {'leaks':>9} {'return':>8}  in Gymnasium")
    for label, files in policies.items():
        show(label, env, mdp, files)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
