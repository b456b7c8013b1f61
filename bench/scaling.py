"""Times each verb at its usual size, at ten times that, and at its limit."""

import argparse
import random
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ACTIONS, SUCCESSORS = 4, 3
MEBIBYTE = 1 << 20


def write_worlds(folder: Path, states: int) -> None:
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


def write_episodes(path: Path, header: str, rows: list[str], mebibytes: int) -> None:
    """Each episode is a stretch of `rows`, and the file ends just short of its size."""
    draw = random.Random(path.name)
    with path.open("w") as file:
        room, episode = mebibytes * MEBIBYTE - file.write(header + "\n"), 0
        while True:
            first = draw.randrange(len(rows) - 100)
            text = f"{episode}," + f"\n{episode},".join(rows[first : first + 100]) + "\n"
            if len(text) > room:
                return
            room, episode = room - file.write(text), episode + 1


def write_tables(folder: Path, mebibytes: int) -> None:
    draw = random.Random(mebibytes)
    for name, pull in (("a.csv", 0.1), ("b.csv", 0.12)):
        state, rows = [0.0] * 4, []
        for _ in range(200_000):
            state = [(1 - pull) * value + draw.gauss(0, 1) for value in state]
            rows.append(",".join(f"{value:.9f}" for value in state))
        write_episodes(folder / name, "episode,w,x,y,z", rows, mebibytes)
    place, rows = 0, []
    for _ in range(200_000):
        action = draw.randrange(ACTIONS)
        entered = (place + action + draw.randrange(SUCCESSORS)) % 100
        rows.append(f"room-{place},move-{action},{entered % 3},room-{entered}")
        place = entered
    write_episodes(folder / "log.csv", "user,state,action,reward,next_state", rows, mebibytes)


@dataclass
class Scale:
    """Later commands may read what earlier ones write. `{}` stands for the size."""

    unit: str
    sizes: list[int]
    commands: list[str]
    write_inputs: Callable[[Path, int], None] | None = None


SCALES = [
    Scale(
        "states",
        [600, 6_000, 65_536],
        [
            "train --mdp world.csv --method vi --out policy.csv --q-values q.csv",
            "train --map lake.txt --method vi",
            "attack --mdp world.csv --q-values q.csv",
            "attack --mdp world.csv --policy policy.csv",
            "check --mdp world.csv --policy policy.csv",
            "release --mdp world.csv --epsilon 1 --sensitivity 1 --out release",
            "hide --mdp world.csv --reference usual.csv --budget 1",
            "audit --mdp world.csv --method vi-reward-noise --epsilon 1 --trials 20",
        ],
        write_worlds,
    ),
    Scale(
        "MiB",
        [1, 10, 1024],
        [
            "eavesdrop a.csv b.csv",
            "release --logs log.csv --epsilon 1 --out release",
        ],
        write_tables,
    ),
    # The limit of ten million runs would take hours.
    Scale(
        "runs",
        [1_000, 10_000, 100_000],
        [
            "sweep reward --set maps=5x5-ring --set methods=vi-reward-noise --set epsilons=1 "
            "--set attacks=preference --set seeds={} --shard 0/1 --out shard",
            "merge shard --out merged",
            "report merged",
        ],
    ),
    Scale(
        "steps",
        [10_000, 100_000, 1_000_000_000],
        ["account --accountant pld --sample-rate 0.001 --sigma 1 --steps {}"],
    ),
]


def measure(tacit: Path, command: str, folder: Path, limit: float) -> str:
    started = time.perf_counter()
    # GNU time, since a child of this process would inherit its peak memory.
    timed = ["time", "-f", "%M", "-o", "peak", "timeout", str(limit), str(tacit)]
    done = subprocess.run(
        timed + shlex.split(command), cwd=folder, capture_output=True, text=True, check=False
    )
    seconds = time.perf_counter() - started
    if done.returncode == 0:
        return f"{seconds:.1f} s, {int((folder / 'peak').read_text()) / 1000:.0f} MB"
    if seconds >= limit:
        return f"Over {limit:g} s"
    last_words = done.stderr.strip().rpartition("\n")[2]
    return f"Failed with status {done.returncode}: {last_words}"


def print_table(scale: Scale, sizes: list[int], tacit: Path, limit: float) -> None:
    columns = []
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            if scale.write_inputs:
                scale.write_inputs(Path(scratch), size)
            commands = [command.format(size) for command in scale.commands]
            columns.append([measure(tacit, line, Path(scratch), limit) for line in commands])
    print("| Command |", *(f"{size:,} {scale.unit} |" for size in sizes))
    print("|---" * (1 + len(columns)) + "|")
    for command, *cells in zip(scale.commands, *columns, strict=True):
        print(f"| `{command.format('N')}` |", *(f"{cell} |" for cell in cells))
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tacit", type=Path, help="the program")
    parser.add_argument("--limit", type=float, default=600, help="seconds for one command")
    for scale in SCALES:
        flag = "--" + scale.unit.lower()
        parser.add_argument(flag, type=int, nargs="+", help=f"only this table; {scale.sizes}")
    options = parser.parse_args()
    asked = [(scale, getattr(options, scale.unit.lower())) for scale in SCALES]
    chosen = [(scale, sizes) for scale, sizes in asked if sizes]
    for scale, sizes in chosen or [(scale, scale.sizes) for scale in SCALES]:
        print_table(scale, sizes, options.tacit.resolve(), options.limit)


if __name__ == "__main__":
    main()
