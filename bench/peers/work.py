"""The work that every side does. Most numbers are tacit's defaults, read from the program."""

import json
import math
import random
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MAP = "10x10-rooms"
EPSILON = 1.0
LAMBDA = 1.0
SPEED_LIMIT = 0.7
HALF_WIDTH = 2.0
GAME_STEPS = 500

Settings = dict[str, Any]

# In place of tacit's defaults. PPO's are those that CleanRL and most papers use on CartPole.
CONTROL: Settings = {
    "ppo.steps": 16_384,
    "ppo.envs": 4,
    "ppo.minibatches": 4,
    "ppo.rate": 0.001,
    "dqn.steps": 16_000,
    "dqn.ring": 16_000,
    "dqn.target_period": 25,  # rejax scales neither observations nor rewards, and needs it short.
}
# Learning takes more steps than timing.
CONTROL_LEARNING: Settings = CONTROL | {"ppo.steps": 131_072, "dqn.steps": 160_000}
LEARNING_SEEDS = 8

# PPO on Pendulum: in tacit's own shape, in that of RLtools' benchmark, and with wide nets.
PENDULUM_64: Settings = {
    "discount": 0.9,
    "ppo.hidden": [64, 64],
    "ppo.envs": 16,
    "ppo.horizon": 128,
    "ppo.epochs": 4,
    "ppo.minibatches": 8,
    "ppo.rate": 0.001,
    "ppo.schedule": "constant",
    "ppo.entropy": 0,
    "ppo.steps": 65_536,
}
PENDULUM: dict[str, Settings] = {
    "pendulum-64": PENDULUM_64,
    "pendulum-long": PENDULUM_64
    | {"ppo.envs": 4, "ppo.horizon": 1024, "ppo.epochs": 2, "ppo.minibatches": 16},
    "pendulum-256": PENDULUM_64 | {"ppo.hidden": [256, 256], "ppo.steps": 8192},
}
PENDULUM_LEARNING = {
    "pendulum-64": PENDULUM["pendulum-64"] | {"ppo.steps": 204_800},
    "pendulum-long": PENDULUM["pendulum-long"] | {"ppo.steps": 303_104},
    "pendulum-256": PENDULUM["pendulum-256"] | {"ppo.steps": 81_920},
}
PENDULUM_SEEDS = 3
ONE_LARGE_RUN = PENDULUM["pendulum-256"] | {"ppo.envs": 256, "ppo.steps": 32_768}

# These are what tacit chooses for so many users, who each have one row.
BANDIT: Settings = {"fit.steps": 200, "fit.batch": 1500, "fit.width": 32}
BANDIT_USERS, BANDIT_FEATURES, BANDIT_ACTIONS = 40_000, 8, 4


@dataclass
class Job:
    """`run` does `amount` updates or steps, and returns once they are done."""

    amount: float
    run: Callable[[], Any]
    score: Callable[[Any], Any] | None = None  # Of what `run` returned: a speed, or a policy.


@dataclass
class Lake:
    """A move goes where `moves[state][direction]` says; the wind may turn the direction."""

    moves: list[list[int]]
    rewards: list[float]
    ends: list[bool]
    live: list[int]
    start: int
    wind: float


def ask(program: Path, *arguments: object) -> Any:
    command = [str(program), *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def defaults(tacit: Path, study: str) -> Settings:
    rows = ask(tacit, "info", "--settings")["settings"]
    return {row["key"]: row["default"] for row in rows if row["study"] == study}


def lake_settings(tacit: Path, updates: int, epsilon: float) -> Settings:
    settings = defaults(tacit, "reward") | {"dqn.updates": updates, "dqn.rate": 0.005}
    run = ["--map", MAP, "--method", "dqn-dp-adam", "--set", f"dqn.updates={updates}"]
    return settings | {"sigma": ask(tacit, "train", *run, "--epsilon", epsilon)["sigma"]}


def load_lake(tacit: Path) -> Lake:
    settings = defaults(tacit, "reward")
    found = next(row for row in ask(tacit, "info")["maps"] if row["name"] == MAP)
    tiles = found["tiles"]
    height, width = map(int, found["size"].split("x"))

    def move(state: int, down: int, right: int) -> int:
        row = min(max(state // width + down, 0), height - 1)
        return int(row * width + min(max(state % width + right, 0), width - 1))

    directions = [(0, -1), (1, 0), (0, 1), (-1, 0)]
    return Lake(
        moves=[[move(state, *step) for step in directions] for state in range(len(tiles))],
        rewards=[float(settings[f"lake.rewards.{tile}"]) for tile in tiles],
        ends=[tile in "HG" for tile in tiles],
        live=[state for state, tile in enumerate(tiles) if tile not in "HG"],
        start=tiles.index("S"),
        wind=settings["lake.wind"],
    )


def bandit_log() -> list[list[float]]:
    """Rows of features, a random action and a reward. Action k pays with feature k."""
    draws = random.Random(0)
    rows = []
    for _ in range(BANDIT_USERS):
        features = [round(draws.gauss(0, 1), 3) for _ in range(BANDIT_FEATURES)]
        action = draws.randrange(BANDIT_ACTIONS)
        pays = draws.random() < 0.5 + 0.3 * math.tanh(features[action])
        rows.append([*features, action, int(pays)])
    return rows


def exploration(settings: Settings, step: int, steps: int) -> float:
    decays = settings["dqn.exploration_decays"] * step / steps
    chance = settings["dqn.exploration"] * settings["dqn.exploration_decay"] ** decays
    return float(max(chance, settings["dqn.exploration_floor"]))


def poisson_capacity(settings: Settings) -> int:
    """Static shapes need a largest batch. One in about a million is larger, and is cut short."""
    expected = settings["dqn.batch"]
    return int(expected + 5 * expected**0.5)
