"""Writes FrozenLake, CliffWalking and Taxi as MDP files, and checks them against Gymnasium.

Usage: python examples/gymnasium/export.py FOLDER
"""

import math
import sys
from pathlib import Path

from worlds import DISCOUNT, make, optimal_return, play

import tacit


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    print(f"{'optimal return':14} {'Gymnasium':>12} {'tacit':>12}   a release, played in Gymnasium")
    # These sensitivities cover only slight changes, so that the releases still play well.
    for name, sensitivity in [("FrozenLake", 0.001), ("CliffWalking", 0.1), ("Taxi", 0.1)]:
        env = make(name)
        file = folder / f"{name}.csv"
        tacit.World.from_gymnasium(env).to_csv(file)
        world = tacit.World.from_csv(file, discount=DISCOUNT)
        theirs = optimal_return(env)
        ours = tacit.train(world, "vi").optimal_return
        if not math.isclose(ours, theirs, rel_tol=1e-9):
            sys.exit(f"{name}: tacit gives {ours}, and Gymnasium's table {theirs}")
        released = tacit.release(world, epsilon=10, sensitivity=sensitivity)
        played = play(env, released.policy, episodes=200)
        print(f"{name:14} {theirs:12.6f} {ours:12.6f}   {played:.3f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
