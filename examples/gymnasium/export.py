"""Writes FrozenLake, CliffWalking and Taxi as MDP files, and checks them against Gymnasium.

Usage: python examples/gymnasium/export.py FOLDER
"""

import math
import sys
import tempfile
from pathlib import Path

from worlds import make, optimal_return, play, tacit, write_mdp


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    print(f"{'optimal return':14} {'Gymnasium':>12} {'tacit':>12}   a release, played in Gymnasium")
    # These sensitivities cover only slight changes, so that the releases still play well.
    for name, sensitivity in [("FrozenLake", 0.001), ("CliffWalking", 0.1), ("Taxi", 0.1)]:
        env = make(name)
        mdp = folder / f"{name}.csv"
        write_mdp(env, mdp)
        theirs = optimal_return(env)
        ours = tacit("train", "--mdp", mdp, "--method", "vi")["optimal_return"]
        if not math.isclose(ours, theirs, rel_tol=1e-9):
            sys.exit(f"{name}: tacit gives {ours}, and Gymnasium's table {theirs}")
        with tempfile.TemporaryDirectory() as release:
            budget = ["--epsilon", 10, "--sensitivity", sensitivity]
            tacit("release", "--mdp", mdp, *budget, "--out", release)
            played = play(env, Path(release) / "policy.csv", episodes=200)
        print(f"{name:14} {theirs:12.6f} {ours:12.6f}   {played:.3f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
