"""Opens a policy from anything that tacit writes one to."""

from __future__ import annotations

import csv
import io
import json
import pathlib
import re
import warnings
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from ._arrays import Weights
from ._calls import Notice
from ._columns import FORMULA_GUARD, value_named
from ._policy import Net, Policy
from ._policy_heads import Choice, head_of
from ._policy_inputs import Numbers, Singles, States, inputs_of
from ._stored_runs import StoredRun
from ._tables import Path
from ._world import World

_RELEASED = ("policy.safetensors", "policy.csv")
# The paper's car has x around the valley's floor, within 2 of it, and speeds of up to 0.7.
_SCALED_CAR = Numbers(2, centre=(-10 * np.pi / 3, 0), scale=(2, 0.7))


def _net(tensors: Weights, prefix: str, activation: str) -> Net:
    found = (re.fullmatch(rf"{re.escape(prefix)}(\d+)\.weight", name) for name in tensors)
    names = [f"{prefix}{index}" for index in sorted(int(name[1]) for name in found if name)]
    layers = [(tensors[f"{name}.weight"], tensors[f"{name}.bias"]) for name in names]
    if not all(np.isfinite(values).all() for layer in layers for values in layer):
        raise ValueError("some of its weights are not finite")
    return Net(layers, {"tanh": True, "relu": False}[activation])


def _of_simulator(source: str, net: Net, about: Mapping[str, Any]) -> Policy:
    metadata = about
    if "features" in about and "names" in about["actions"]:
        # Only a name itself says what type it has, since one user's row can change a column's.
        names = [value_named(name, None) for name in about["actions"]["names"]]
        about = {**about, "actions": {"names": names}}
    return Policy(
        source,
        inputs_of(about, net.layers[0][0].shape[1]),
        net,
        head_of(about.get("actions"), len(net.layers[-1][1])),
        samples=about.get("samples", False),
        history=about.get("history"),
        gives_q_values=about.get("method") == "dqn",
        certificate=about.get("certificate"),
        metadata=metadata,
    )


def released_policy(
    layers: Sequence[tuple[Singles, Singles]], metadata: Mapping[str, Any]
) -> Policy:
    """Of a release with features, which may have no folder."""
    shaped = [(weights.reshape(len(biases), -1), biases) for weights, biases in layers]
    return _of_simulator("a release", Net(shaped, metadata["activation"] == "tanh"), metadata)


def _from_weights(path: pathlib.Path, certificate: Mapping[str, Any] | None) -> Policy:
    with safe_open(path, "np") as file:
        about: dict[str, Any] = file.metadata() or {}
        if about.get("producer") != "tacit":
            raise ValueError("tacit did not write these weights, so what they mean is unknown")
        tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
    for key in about.keys() & {"actions", "features", "samples", "certificate"}:
        about[key] = json.loads(about[key])
    about["certificate"] = certificate or about.get("certificate")
    return _of_simulator(str(path), _net(tensors, "", about["activation"]), about)


def _name(cell: str) -> Any:
    text = re.sub(FORMULA_GUARD, "", cell)
    return value_named(int(text) if re.fullmatch(r"0|-?[1-9]\d{0,17}", text) else text, None)


def _from_table(path: pathlib.Path, certificate: Mapping[str, Any] | None) -> Policy:
    header, *rows = filter(None, csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), "")))
    samples = header == ["state", "action", "probability"]
    if header != ["state", "action"] and not samples:
        raise ValueError(
            "a policy of tacit's has the columns state, action and perhaps probability"
        )
    states, actions = (
        {cell: place for place, cell in enumerate(dict.fromkeys(row[column] for row in rows))}
        for column in (0, 1)
    )
    if not samples and len(states) < len(rows):
        raise ValueError("a state has more than one row")
    logits = np.full((len(states), len(actions)), -np.inf, np.float32)
    for state, action, *chance in rows:
        logits[states[state], actions[action]] = np.log(float(chance[0])) if samples else 0
    is_partial = certificate is not None and certificate["privacy_unit"] == "user"
    return Policy(
        str(path),
        States(list(map(_name, states)), logits, is_partial),
        Net(),
        Choice(list(map(_name, actions)), is_partial),
        samples=samples,
        certificate=certificate,
    )


def _certificate_of(path: pathlib.Path) -> dict[str, Any] | None:
    beside = path.with_name("certificate.json")
    if path.name not in _RELEASED or not beside.exists():
        return None
    certificate: dict[str, Any] = json.loads(beside.read_bytes())
    data = path.read_bytes()
    # As a checkout or an editor on Windows may have saved the same text.
    plain = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    checksums = [f"{zlib.crc32(one):08x}" for one in (data, plain)]
    # Certificates of the first release of tacit have none.
    if certificate.get("policy_crc32", checksums[0]) not in checksums:
        raise ValueError(
            f"{path.name} is not the policy that {beside.name} covers: its checksum differs"
        )
    return certificate


def _names_in(run: StoredRun) -> tuple[list[Any], list[Any]]:
    """The states and the actions of a reward study's world."""
    name = run.settings["map"]
    for lake in run.study["axes"]["maps"]:
        if lake["name"] == name:
            return list(range(sum(map(len, lake["rows"])))), list(range(4))
    file = run.folder / "mdps" / f"{name}.csv"
    with file.open(encoding="utf-8", newline="") as text:
        parts = [cell for cell in next(csv.reader(text)) if cell.startswith("reward:")]
    weights = {part.removeprefix("reward:"): 0 for part in parts}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Notice)  # The sweep has told them.
        world = World.from_csv(file, weights=weights)
    return world.states, world.actions


def _of_finite_run(source: str, run: StoredRun) -> Policy:
    states, actions = _names_in(run)
    method = run.settings["method"]
    if "weights" in run.record:
        tensors = run.tensors()
        prefix = "q." if "q.0.weight" in tensors else "actor."
        net = _net(tensors, prefix, "tanh" if method.endswith("-shoe") else "relu")
        # A one-hot state picks a column of the first layer.
        (first, biases), *rest = net.layers
        through = (np.eye(len(biases), dtype=np.float32), biases)
        table = Net([through, *rest], net.is_tanh).outputs(first.T)
        # dqn-dp-fn acts under its last noise, and the mask bars actions that a state lacks.
        table = table + tensors.get("q.noise", 0) + tensors.get("mask", 0)
        gives_q_values = prefix == "q."
    elif method in [trainer["name"] for trainer in run.study["axes"].get("trainers", [])]:
        raise ValueError("a folder does not keep the whole policy of a trainer of your own")
    else:
        chosen = np.arange(len(actions)) == np.array(run.record["policy"])[:, None]
        table = np.where(chosen, 0, -np.inf).astype(np.float32)
        gives_q_values = method.startswith("dqn")
    inputs = States(states, table)
    return Policy(source, inputs, Net(), Choice(actions), gives_q_values=gives_q_values)


def _from_run(run: StoredRun) -> Policy:
    record, settings = run.record, run.settings
    source = f"{run.folder}, run {record['run']}"
    if run.study["kind"] == "reward" and record.get("policy"):
        return _of_finite_run(source, run)
    if "weights" not in record:
        status = record["rows"][0]["status"]
        if status != "ok":
            raise ValueError(f"the run has no policy, since its status is {status}")
        if "trained_crc32" in record:
            raise ValueError("a folder does not keep the policy of a trainer of your own")
        raise ValueError("the run has no weights: it has no net, or results.weights was false")
    if settings.get("penalty") == "exact" and settings["lambda"] != 0:
        raise ValueError(
            "under the penalty exact, the weights are not the whole policy: at each step the agent "
            "also needs the reference's action and the world's kl"
        )
    tensors = run.tensors()
    if "q.0.weight" in tensors:
        inputs = {"scaled": _SCALED_CAR, "raw": Numbers(2)}[settings["dqn.inputs"]]
        net = _net(tensors, "q.", settings["dqn.activation"])
        return Policy(source, inputs, net, Choice(range(3)), gives_q_values=True)
    # An identity study names no method, and its agents sample only under PPO.
    about = {"method": settings.get("method", "ppo" if record.get("samples") else "dqn"), **record}
    return _of_simulator(source, _net(tensors, "policy.", record["activation"]), about)


def _load(path: pathlib.Path, run: Any) -> Policy:
    if (path / "manifest.json").exists():
        return _from_run(StoredRun(path, run))
    if path.is_dir():
        files = [path / name for name in _RELEASED if (path / name).exists()]
        if not files or not (path / "certificate.json").exists():
            raise ValueError("this is neither a result folder nor a release's folder")
        path = files[0]
    if path.parent.name == "weights" and (path.parents[1] / "manifest.json").exists():
        raise ValueError("this file holds many runs; give its result folder, and run=")
    with path.open("rb") as file:
        is_weights = file.read(9)[7:] == b"\0{"
    if run is not None:
        raise ValueError("run is for a result folder, and here there is only one policy")
    return (_from_weights if is_weights else _from_table)(path, _certificate_of(path))


def load_policy(path: Path, run: Any = None) -> Policy:
    """Opens a policy that tacit wrote: a file, a release's folder, or a run of a result folder.

    `run` picks the run: a dictionary such as {"method": "ppo", "seed": 0} that only one run fits,
    a row of the sweep's table, or the run's label `weights` in runs.jsonl. Any checksum that was
    stored is verified.
    """
    damage = (
        LookupError,
        TypeError,
        SafetensorError,
        csv.Error,
        UnicodeError,
        json.JSONDecodeError,
    )
    try:
        return _load(pathlib.Path(path), run)
    except OSError as error:
        raise ValueError(f"{error.filename or path}: {error.strerror or error}") from None
    except damage as error:
        cause = f"{type(error).__name__}: {error}"
        raise ValueError(
            f"{path}: this is damaged, or is no policy of tacit's ({cause})"
        ) from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
