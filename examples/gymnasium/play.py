"""Loads a policy that tacit trained into PyTorch, and plays it in Gymnasium's own world.

    tacit train --env acrobot --method ppo --out acrobot.safetensors
    python examples/gymnasium/play.py acrobot.safetensors

Given a control study's result folder, it plays every run of a classic world, and fails if a return
is not the one that tacit found.
"""

import json
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import nn

GYMNASIUM_NAMES = {
    "cartpole": "CartPole-v1",
    "acrobot": "Acrobot-v1",
    "mountain-car": "MountainCar-v0",
}
EPISODES = 100


def as_sequential(weights: dict[str, torch.Tensor], activation: str) -> nn.Sequential:
    layers: list[nn.Module] = []
    for index in range(0, len(weights), 2):
        outputs, inputs = weights[f"{index}.weight"].shape
        layers += [nn.Linear(inputs, outputs), nn.Tanh() if activation == "tanh" else nn.ReLU()]
    policy = nn.Sequential(*layers[:-1])
    policy.load_state_dict(weights)
    return policy


def play(policy: nn.Sequential, world: str) -> tuple[float, float]:
    """The mean return of greedy episodes, and its standard error."""
    envs = gym.make_vec(GYMNASIUM_NAMES[world], EPISODES, vectorization_mode="sync")
    observations, _ = envs.reset(seed=0)
    returns = np.zeros(EPISODES)
    playing = np.ones(EPISODES, dtype=bool)
    while playing.any():
        with torch.no_grad():
            actions = policy(torch.from_numpy(observations)).argmax(dim=1).numpy()
        observations, rewards, terminated, truncated, _ = envs.step(actions)
        returns += rewards * playing
        playing &= ~(terminated | truncated)
    return float(returns.mean()), float(returns.std(ddof=1) / np.sqrt(EPISODES))


def play_file(path: Path) -> None:
    with safe_open(path, "pt") as file:
        about = file.metadata()
    if about.get("env") not in GYMNASIUM_NAMES:
        sys.exit(f"{path} does not name one of the worlds {', '.join(GYMNASIUM_NAMES)}")
    mean, error = play(as_sequential(load_file(path), about["activation"]), about["env"])
    print(f"{GYMNASIUM_NAMES[about['env']]}: a return of {mean:.1f} ± {error:.1f}")


def play_folder(folder: Path) -> None:
    tensors: dict[str, torch.Tensor] = {}
    for path in folder.glob("weights/*.safetensors"):
        tensors |= load_file(path)
    for record in map(json.loads, (folder / "runs.jsonl").read_text().splitlines()):
        if "weights" not in record or record["run"]["env"] not in GYMNASIUM_NAMES:
            continue
        prefix = record["weights"] + "/policy."
        own = {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}
        mean, error = play(as_sequential(own, record["activation"]), record["run"]["env"])
        found = record["rows"][0]["return"]
        print(f"{record['weights']}: {found:.1f} in tacit, {mean:.1f} ± {error:.1f} in Gymnasium")
        # The two play different episodes, and either may hold a rare bad one that the other lacks.
        if abs(mean - found) > 4 * error + 0.05 * abs(found):
            sys.exit("the returns differ")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    given = Path(sys.argv[1])
    (play_folder if given.is_dir() else play_file)(given)
