"""Loads a reward sweep's weights in NumPy, and reproduces each run's policy from them.

Usage: python examples/load_weights.py RESULT_FOLDER
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

Tensors = dict[str, NDArray[np.float32]]


def action_scores(tensors: Tensors, tanh: bool) -> NDArray[np.float64]:
    """[state][action]: the Q-values of a DQN, or the logits of PPO's actor."""
    net = "q" if "q.0.weight" in tensors else "actor"
    layers = sum(name.startswith(net) and name.endswith(".weight") for name in tensors)
    values = np.eye(tensors[f"{net}.0.weight"].shape[1])  # Every state, one-hot.
    for layer in range(layers):
        values = values @ tensors[f"{net}.{layer}.weight"].T + tensors[f"{net}.{layer}.bias"]
        if layer + 1 < layers:
            values = np.tanh(values) if tanh else np.maximum(values, 0)
    # dqn-dp-fn acts under its last noise, and the mask bars actions that a state lacks.
    for name in ("q.noise", "mask"):
        if name in tensors:
            values = values + tensors[name]
    return values


def main(folder: Path) -> None:
    with (folder / "runs.jsonl").open() as file:
        records = {r["weights"]: r for r in map(json.loads, file) if "weights" in r}
    reproduced = 0
    for path in sorted(folder.glob("weights/*.safetensors")):
        runs: dict[str, Tensors] = defaultdict(dict)
        for key, tensor in load_file(path).items():
            label, _, name = key.rpartition("/")
            runs[label][name] = tensor
        for label, tensors in runs.items():
            record = records[label]
            scores = action_scores(tensors, tanh=record["run"]["method"].endswith("shoe"))
            stored = scores[np.arange(len(scores)), record["policy"]]
            # Two actions that tie to within float32's rounding may swap.
            largest = np.abs(scores[np.isfinite(scores)]).max()
            if np.any(scores.max(axis=1) - stored > 1e-5 * largest):
                sys.exit(f"{label}: the weights give another policy")
            reproduced += 1
    print(f"reproduced {reproduced} of {len(records)} policies")
    if reproduced != len(records) or not records:
        sys.exit(1)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
