"""Times each verb on finite worlds of the usual size, ten times that, and near the limit."""

import argparse
import random
import subprocess
import tempfile
import time
from pathlib import Path

STATES = [600, 6_000, 60_000]
ACTIONS, SUCCESSORS = 4, 3
# Later commands read what the first one writes.
COMMANDS = [
    "train --mdp world.csv --method vi --out policy.csv --q-values q.csv",
    "train --map lake.txt --method vi",
    "attack --mdp world.csv --q-values q.csv",
    "attack --mdp world.csv --policy policy.csv",
    "check --mdp world.csv --policy policy.csv",
    "release --mdp world.csv --epsilon 1 --sensitivity 1 --out release",
    "hide --mdp world.csv --reference usual.csv --budget 1",
]


def write_inputs(folder: Path, states: int) -> None:
    """Successors are drawn from all states, which is the worst case for a sparse factorisation."""
    draw = random.Random(states)
    rewards = [round(draw.gauss(0, 1), 3) for _ in range(states)]
    world, usual = ["state,action,next_state,probability,reward"], ["state,action,probability"]
    for state in range(states):
        for action in range(ACTIONS):
            usual.append(f"{state},{action},{1 / ACTIONS}")
            successors = draw.sample(range(states), SUCCESSORS)
            for successor, chance in zip(successors, (0.6, 0.3, 0.1), strict=True):
                world.append(f"{state},{action},{successor},{chance},{rewards[successor]}")
    side = round(states**0.5)
    tiles = "S" + "".join(draw.choices("FOH", (94, 5, 1), k=side * side - 2)) + "G"
    lake = [tiles[row * side : (row + 1) * side] for row in range(side)]
    for name, lines in (("world.csv", world), ("usual.csv", usual), ("lake.txt", lake)):
        (folder / name).write_text("\n".join(lines) + "\n")


def measure(tacit: Path, command: str, folder: Path, limit: float) -> str:
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    # GNU time, since a child of this process would inherit its peak memory.
    timed = ["time", "-f", "%M", "-o", "peak", "timeout", str(limit), str(tacit), *command.split()]
    status = subprocess.run(timed, cwd=folder, stdout=quiet, stderr=quiet, check=False).returncode
    seconds = time.perf_counter() - started
    if status != 0:
        return f"Over {limit:g} s" if seconds >= limit else f"Failed with status {status}"
    return f"{seconds:.1f} s, {int((folder / 'peak').read_text()) / 1000:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tacit", type=Path, help="the program")
    parser.add_argument("--states", type=int, nargs="+", default=STATES)
    parser.add_argument("--limit", type=float, default=300, help="seconds for one command")
    options = parser.parse_args()
    columns = []
    for states in options.states:
        with tempfile.TemporaryDirectory() as scratch:
            folder, tacit = Path(scratch), options.tacit.resolve()
            write_inputs(folder, states)
            columns.append([measure(tacit, line, folder, options.limit) for line in COMMANDS])
    print("| Command |", *(f"{states:,} states |" for states in options.states))
    print("|---" * (1 + len(columns)) + "|")
    for command, *cells in zip(COMMANDS, *columns, strict=True):
        print(f"| `{command}` |", *(f"{cell} |" for cell in cells))


if __name__ == "__main__":
    main()
