"""The sides of the comparison. Each gives the rate of a piece of work, and shows that it learns."""

import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Protocol

from work import (
    BANDIT,
    BANDIT_ACTIONS,
    BANDIT_FEATURES,
    CONTROL,
    CONTROL_LEARNING,
    EPSILON,
    LAMBDA,
    LEARNING_SEEDS,
    MAP,
    PENDULUM,
    PENDULUM_LEARNING,
    PENDULUM_SEEDS,
    Settings,
    ask,
    bandit_log,
)

CONTROL_LEARNERS = ("cartpole-ppo", "cartpole-dqn")
CONTROL_WORKS = (*CONTROL_LEARNERS, "cartpole-steps", "acrobot-steps")
LEARNERS = ("dqn", "ppdqn", "dp-dqn", *CONTROL_LEARNERS, *PENDULUM, "bandit-log")
CPU_WORKS = (*PENDULUM, "bandit-log")
WORKS = ("dqn", "ppdqn", "dp-dqn", "car-steps", "lake-steps", *CONTROL_WORKS, *CPU_WORKS)
# A whole run would take PyTorch minutes. These are enough to learn.
LEARNING_UPDATES = {"dqn": 10_000, "ppdqn": 10_000, "dp-dqn": 4000}
LEARNING_EPSILON = 10.0


class SkippedError(Exception):
    """With the reason."""


class Side(Protocol):
    name: str
    version: str

    def sizes(self, work: str) -> list[int]:
        """The numbers of runs or instances to try. Empty for work that this side does not do."""

    def rate(self, work: str, size: int, updates: int) -> float: ...

    def score(self, work: str) -> float:
        """After training: a car's speed, the lake's share of optimal actions, or a return."""


def as_flags(settings: Settings) -> list[str]:
    return [f"--set={key}={value}" for key, value in settings.items()]


class Tacit:
    name = "tacit"
    env = "cartpole"
    precision = "fp32"

    def __init__(self, programs: Path, device: str) -> None:
        self.programs, self.device = programs, device
        self.version = "tacit " + ask(programs / "tacit", "info")["build"]
        self.shares: list[float] = []  # Of the FP32 peak, in each timing of agent A.

    def sizes(self, work: str) -> list[int]:
        if work in CPU_WORKS:
            return [1] if self.device == "cpu" else []
        if work in LEARNERS:
            return [4] if self.device == "cpu" else [0]
        return [1 << 20] if self.device == "cpu" else [1 << 24]

    def bench(self, work: str, *flags: object) -> Any:
        learner = {"dqn": "car-dqn", "dp-dqn": "dqn-dp-adam"}.get(work, work)
        if work in CONTROL_LEARNERS:
            learner = work.replace("cartpole", "env")
            flags += ("--env", self.env, *as_flags(CONTROL))
        flags += ("--learner", learner, "--backend", self.device, "--repeats", 1, "--map", MAP)
        flags += ("--precision", self.precision)
        return ask(self.programs / "tacit-bench", *flags)["backends"][0]["results"][0]

    def pendulum_rate(self, settings: Settings, threads: int = 1) -> float:
        flags = ["--env", "pendulum", "--runs", 1, "--threads", threads, *as_flags(settings)]
        return float(self.bench("env-ppo", *flags)["env_steps_per_s"])

    def median_return(self, env: str, method: str, settings: Settings, seeds: int) -> float:
        run = ["train", "--env", env, "--method", method, *as_flags(settings)]
        run += ["--backend", self.device, "--precision", self.precision]
        returns = [ask(self.programs / "tacit", *run, "--seed", s)["return"] for s in range(seeds)]
        return float(statistics.median(returns))

    def release_bandit(self) -> tuple[float, Any]:
        """The whole command's seconds, and its certificate."""
        features = [f"x{i}" for i in range(BANDIT_FEATURES)]
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder) / "log.csv"
            with log.open("w", newline="") as file:
                rows = [[user, *row, 1 / BANDIT_ACTIONS] for user, row in enumerate(bandit_log())]
                names = ["user", *features, "action", "reward", "propensity"]
                csv.writer(file).writerows([names, *rows])
            flags: list[object] = [
                "--logs",
                log,
                "--user",
                "user",
                "--features",
                ",".join(features),
            ]
            flags += ["--epsilon", EPSILON, "--out", Path(folder) / "out", *as_flags(BANDIT)]
            started = time.perf_counter()
            released = ask(self.programs / "tacit", "release", *flags)
            return time.perf_counter() - started, released

    def rate(self, work: str, size: int, updates: int) -> float:
        if work in PENDULUM:
            return self.pendulum_rate(PENDULUM[work])
        if work == "bandit-log":
            return float(BANDIT["fit.steps"] / self.release_bandit()[0])
        if work not in LEARNERS:
            return float(self.bench(work, "--instances", size)["env_steps_per_s"])
        runs = ["--runs", size] if size else []
        if work in CONTROL_LEARNERS:
            return float(self.bench(work, *runs)["env_steps_per_s"])
        row = self.bench(work, "--set", f"dqn.updates={updates}", *runs)
        if work == "dqn":
            self.shares.append(row["share_of_peak"])
        return float(row["updates_per_s"])

    def score(self, work: str) -> float:
        tacit, backend = self.programs / "tacit", ["--backend", self.device]
        if work in PENDULUM:
            return self.median_return("pendulum", "ppo", PENDULUM_LEARNING[work], PENDULUM_SEEDS)
        if work == "bandit-log":
            return float(self.release_bandit()[1]["value"])
        if work in CONTROL_LEARNERS:
            method = work.removeprefix("cartpole-")
            return self.median_return(self.env, method, CONTROL_LEARNING, LEARNING_SEEDS)
        if work == "dp-dqn":
            run = ["--map", MAP, "--method", "dqn-dp-adam", "--epsilon", LEARNING_EPSILON]
            return float(ask(tacit, "train", *run, *backend)["optimal_actions"])
        settings = ["seeds=1", "agents=b-prime", "penalties=next-state", f"lambdas={LAMBDA}"]
        settings.append(f"dqn.updates={LEARNING_UPDATES[work]}")
        with tempfile.TemporaryDirectory() as out:
            flags = [f"--set={setting}" for setting in settings]
            rows = ask(tacit, "sweep", "identity-demo", "--out", out, *flags, *backend)["summary"]
        return float(rows[0 if work == "dqn" else 1]["speed"])


class TacitFromFile(Tacit):
    """The same CartPole, as a user's file that is compiled on first use."""

    name = "tacit-file"
    env = str(Path(__file__).with_name("cartpole.h"))

    def sizes(self, work: str) -> list[int]:
        return super().sizes(work) if work in CONTROL_LEARNERS else []


class TacitInBf16(Tacit):
    name = "tacit-bf16"
    precision = "bf16"

    def __init__(self, programs: Path, device: str) -> None:
        super().__init__(programs, device)
        flags = ["--learner", "cartpole-steps", "--instances", 1, "--precision", "bf16"]
        found = ask(programs / "tacit-bench", *flags, "--backend", device)
        if "emulated" in found["backends"][0]["device"]:
            raise SkippedError("this processor has no BF16 instructions")

    def sizes(self, work: str) -> list[int]:
        return super().sizes(work) if work in PENDULUM else []


class PythonPeer:
    def __init__(self, name: str, programs: Path, device: str) -> None:
        self.name, self.tacit, self.device = name, programs / "tacit", device
        worker = Path(__file__).with_name("worker.py")
        command = [sys.executable, "-B", str(worker), str(self.tacit), name, device]
        self.worker = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.version: str = self.request({})["version"]

    def request(self, request: dict[str, object]) -> Any:
        assert self.worker.stdin and self.worker.stdout
        try:
            print(json.dumps(request), file=self.worker.stdin, flush=True)
            answer = json.loads(self.worker.stdout.readline())
        except (OSError, ValueError) as error:
            raise SkippedError("its process died") from error
        if "error" in answer:
            raise SkippedError(answer["error"])
        return answer

    def sizes(self, work: str) -> list[int]:
        if work in CPU_WORKS or self.name == "opacus":
            return [1] if (work, self.name) == ("bandit-log", "opacus") else []
        if (work in CONTROL_WORKS) != (self.name == "rejax"):
            return []
        if work not in LEARNERS:
            counts = [1 << 12, 1 << 15, 1 << 18] if self.device == "cpu" else [1 << 20, 1 << 24]
            return counts if self.name in ("jax", "rejax") else []
        if self.name == "torch":
            return [1]
        return [1, 4, 16, 64] if self.device == "cpu" else [1024, 4096]

    def rate(self, work: str, size: int, updates: int) -> float:
        return float(self.request({"job": [work, size, updates, EPSILON], "scored": False})["rate"])

    def score(self, work: str) -> float:
        runs = LEARNING_SEEDS if work in CONTROL_LEARNERS else 1
        job = [work, runs, LEARNING_UPDATES.get(work, 0), LEARNING_EPSILON]
        score = self.request({"job": job, "scored": True})["score"]
        if work != "dp-dqn":
            return float(score)
        with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
            rows = [f"{state},{action}" for state, action in enumerate(score)]
            print("state,action", *rows, sep="\n", file=file, flush=True)
            found = ask(self.tacit, "attack", "--map", MAP, "--policy", file.name, "--shuffles", 1)
        return float(found["optimal_actions"])


class Cublas:
    name = "cublas"
    version = "cuBLAS strided-batched GEMM, with separate element-wise kernels"

    def __init__(self, programs: Path, device: str) -> None:
        self.program = programs / "tacit-cublas-peer"
        if device != "cuda":
            raise SkippedError("it needs a GPU")
        if not os.access(self.program, os.X_OK):
            raise SkippedError(f"{self.program} is not built")

    def train(self, work: str, runs: int, updates: int) -> Any:
        done = subprocess.run(
            [self.program, work, str(runs), str(updates)], capture_output=True, text=True
        )
        if done.returncode != 0:
            raise SkippedError(done.stderr.strip())
        return json.loads(done.stdout)

    def sizes(self, work: str) -> list[int]:
        return [1024, 4096] if work in ("dqn", "ppdqn") else []

    def rate(self, work: str, size: int, updates: int) -> float:
        return float(self.train(work, size, updates)["updates_per_s"])

    def score(self, work: str) -> float:
        return float(self.train(work, 1, LEARNING_UPDATES[work])["speed"])
