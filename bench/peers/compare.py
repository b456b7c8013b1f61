"""Times tacit beside its peers on the same work, in turns, and holds it to its targets."""

import argparse
import json
import os
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from output import print_tables, write_plot
from rltools_side import TANHS, RlTools
from sides import (
    LEARNERS,
    WORKS,
    Cublas,
    PythonPeer,
    Side,
    SkippedError,
    Tacit,
    TacitFromFile,
    TacitInBf16,
)
from work import ONE_LARGE_RUN, PENDULUM, ask

Row = dict[str, Any]
# The sides that are not written in Python.
PROGRAMS: dict[str, Callable[[Path, str], Side]] = {
    Cublas.name: Cublas,
    TacitFromFile.name: TacitFromFile,
    TacitInBf16.name: TacitInBf16,
    **{name: partial(RlTools, name) for name in TANHS},
}

# How many times each peer's rate tacit should reach.
RATIO_TARGETS: dict[str, dict[tuple[str, str], float]] = {
    "cpu": {("dqn", "jax"): 2.4, ("ppdqn", "jax"): 2.4, ("dqn", "torch"): 25,
            ("ppdqn", "torch"): 25, ("dp-dqn", "jax"): 6, ("car-steps", "jax"): 2,
            ("lake-steps", "jax"): 2, ("cartpole-ppo", "rejax"): 2.2,
            ("cartpole-steps", "rejax"): 4, ("acrobot-steps", "rejax"): 4,
            **{(work, "rltools"): 1.5 for work in PENDULUM},
            **{(work, "rltools-fast"): 1.2 for work in PENDULUM}},
    "cuda": {("dqn", "jax"): 10, ("ppdqn", "jax"): 10, ("dqn", "cublas"): 3, ("ppdqn", "cublas"): 3,
             ("dp-dqn", "jax"): 10, ("car-steps", "jax"): 2, ("lake-steps", "jax"): 2,
             ("cartpole-ppo", "rejax"): 10, ("cartpole-steps", "rejax"): 3,
             ("acrobot-steps", "rejax"): 3},
}  # fmt: skip
AVX512_TARGETS = {("dqn", "jax"): 3.3, ("ppdqn", "jax"): 3.3}
PRESET_SECONDS = {
    "cpu": {"reward-paper": 300, "reward": 730},
    "cuda": {"reward-paper": 60, "reward": 20},
}
# A's best speed is 0.6, and B' without privacy has 0.06. On the lake, one seed's return hangs on a
# few states, so the share of optimal actions is taken; noise alone gets about 0.37.
LEARNT = {"dqn": 0.55, "ppdqn": 0.5, "dp-dqn": 0.6, "cartpole-ppo": 450, "cartpole-dqn": 450}
# Random play gets about -1,200 on Pendulum, and 0.5 in the bandit, where the best policy gets 0.7.
LEARNT |= dict.fromkeys(PENDULUM, -400) | {"bandit-log": 0.65}


@contextmanager
def on_cores(count: int | None) -> Iterator[None]:
    """Programs that start within inherit the limit."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def start_peers(options: argparse.Namespace, device: str, skipped: list[str]) -> list[Side]:
    names = options.peers or [
        TacitFromFile.name,
        "jax",
        "rejax",
        *(["torch", "opacus", TacitInBf16.name, *TANHS] if device == "cpu" else ["torch.func"]),
        "cublas",
    ]
    peers: list[Side] = []
    for name in names:
        make = PROGRAMS.get(name, partial(PythonPeer, name))
        try:
            peers.append(make(options.programs, device))
        except SkippedError as reason:
            skipped.append(f"{name}: {reason}")
    return peers


def best_size(side: Side, work: str, sizes: list[int], updates: int) -> int:
    """Tries ever larger sizes, for as long as they help."""
    best, best_rate = sizes[0], 0.0
    for size in sizes if len(sizes) > 1 else []:
        rate = max(side.rate(work, size, updates) for _ in range(3))
        if rate < best_rate:
            break
        best, best_rate = size, rate
    return best


def time_work(
    work: str, sides: list[Side], options: argparse.Namespace, skipped: list[str]
) -> list[Row]:
    rows: dict[Side, Row] = {}
    for side in sides:
        print(f"{work}: preparing {side.name}", file=sys.stderr)
        try:
            sizes = side.sizes(work)[-1 if options.quick else 0 :]
            if sizes:
                score = side.score(work) if work in LEARNERS and not options.quick else None
                learns = None if score is None else score >= LEARNT[work]
                rows[side] = {
                    "work": work,
                    "side": side.name,
                    "size": best_size(side, work, sizes, options.updates),
                    "score": score,
                    "learns": learns,
                    "rates": [],
                }
        except SkippedError as reason:
            skipped.append(f"{side.name} on {work}: {reason}")
    for _ in range(options.repeats):
        for side, row in list(rows.items()):
            try:
                row["rates"].append(side.rate(work, row["size"], options.updates))
            except SkippedError as reason:
                skipped.append(f"{side.name} on {work}: {reason}")
                del rows[side]
    for row in rows.values():
        row["median"] = statistics.median(row["rates"])
        row["spread"] = (max(row["rates"]) - min(row["rates"])) / row["median"]
        row["ratio"] = rows[sides[0]]["median"] / row["median"]
    return list(rows.values())


def target(name: str, value: float, least: float | None = None, most: float | None = None) -> Row:
    met = (least is None or value >= least) and (most is None or value <= most)
    return {"target": name, "value": value, "least": least, "most": most, "met": met}


def scaling(tacit: Tacit, options: argparse.Namespace) -> Row:
    def rate(*flags: object) -> float:
        return float(
            tacit.bench("dqn", "--set", f"dqn.updates={options.updates}", *flags)["updates_per_s"]
        )

    if tacit.device == "cuda":
        rates = {runs: rate("--runs", runs) for runs in (1584, 4000, 8000, 16000)}
        worst = min(value for runs, value in rates.items() if runs >= 4000)
        return target(
            "dqn from 4,000 runs up, over its best rate", worst / max(rates.values()), 0.8
        )
    gains = [
        rate("--threads", 2, "--runs", 32) / rate("--runs", 16) for _ in range(options.repeats)
    ]
    return target("dqn on two cores, over one", statistics.median(gains), 1.8)


def one_run_scaling(tacit: Tacit, options: argparse.Namespace) -> Row:
    gains = [
        tacit.pendulum_rate(ONE_LARGE_RUN, 2) / tacit.pendulum_rate(ONE_LARGE_RUN)
        for _ in range(options.repeats)
    ]
    return target("one large PPO run on two cores, over one", statistics.median(gains), 1.7)


def time_presets(options: argparse.Namespace, device: str) -> Iterator[Row]:
    for preset, limit in PRESET_SECONDS[device].items():
        print(f"running the preset {preset}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            # A folder that holds finished runs would be resumed, and so not timed.
            out = Path(options.keep or scratch) / f"{preset}-{device}"
            found = ask(
                options.programs / "tacit", "sweep", preset, "--out", out, "--backend", device
            )
        if found["resumed_runs"] > 0:
            sys.exit(f"{out} held finished runs; give --keep an empty folder")
        yield target(f"{preset}, in seconds", found["seconds"], most=limit)


def compare_on(device: str, hardware: str, options: argparse.Namespace) -> Row:
    skipped: list[str] = []
    tacit = Tacit(options.programs, device)
    with on_cores(1 if device == "cpu" else None):
        sides = [tacit, *start_peers(options, device, skipped)]
        rows = [row for work in options.works for row in time_work(work, sides, options, skipped)]
    ratios = {(row["work"], row["side"]): row["ratio"] for row in rows}
    wanted = RATIO_TARGETS[device] | (AVX512_TARGETS if "AVX-512" in hardware else {})
    targets = [
        target(f"{work}, over {side}", ratios[work, side], least)
        for (work, side), least in wanted.items()
        if (work, side) in ratios
    ]
    targets += [
        target(f"{work}, built in over a file", ratio, most=1.1)
        for (work, side), ratio in ratios.items()
        if side == TacitFromFile.name
    ]
    targets += [
        target(f"{work} in BF16, over rltools-fast", ratios[work, "rltools-fast"] / ratio, 1.5)
        for (work, side), ratio in ratios.items()
        if side == TacitInBf16.name and (work, "rltools-fast") in ratios
    ]
    if tacit.shares:
        least = 0.65 if device == "cpu" else 0.3
        targets.append(
            target("dqn, as a share of the FP32 peak", statistics.median(tacit.shares), least)
        )
    with on_cores(2 if device == "cpu" else None):
        if options.quick:
            skipped.append("scaling: --quick leaves it out")
        elif device == "cuda" or len(os.sched_getaffinity(0)) == 2:
            targets.append(scaling(tacit, options))
            if device == "cpu":
                targets.append(one_run_scaling(tacit, options))
        else:
            skipped.append("scaling: it needs two cores")
        if options.presets:
            targets += time_presets(options, device)
        else:
            skipped.append("the presets reward-paper and reward: they take long; add --presets")
    versions = list(dict.fromkeys(side.version for side in sides))
    return {
        "device": device,
        "hardware": hardware,
        "versions": versions,
        "results": rows,
        "targets": targets,
        "skipped": skipped,
    }


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("programs", type=Path, help="the folder that holds tacit and tacit-bench")
    parser.add_argument(
        "--device", choices=["all", "cpu", "cuda"], default="all", help="where to compare"
    )
    parser.add_argument("--works", nargs="+", choices=WORKS, default=WORKS, help="what to time")
    parser.add_argument(
        "--peers",
        nargs="+",
        choices=["jax", "rejax", "torch", "torch.func", "opacus", *PROGRAMS],
        help="in place of the device's own",
    )
    parser.add_argument("--updates", type=int, default=2000, help="of each timed run")
    parser.add_argument("--repeats", type=int, default=5, help="turns behind each median")
    parser.add_argument(
        "--quick",
        action="store_true",
        help="search no sizes, and check neither learning nor scaling",
    )
    parser.add_argument("--presets", action="store_true", help="also time both reward presets")
    parser.add_argument("--keep", type=Path, help="keep the presets' results in this folder")
    parser.add_argument("--json", type=Path, help="write every figure here")
    parser.add_argument("--plot", type=Path, help="draw the rates into this SVG file")
    options = parser.parse_args()
    if options.updates < 4 or options.repeats < 1:
        parser.error("--updates is at least 4, and --repeats at least 1")
    return options


def main() -> None:
    options = parse_options()
    reports = []
    for backend in ask(options.programs / "tacit", "info")["backends"]:
        name = backend["name"]
        if options.device not in ("all", name):
            continue
        if backend["available"]:
            reports.append(compare_on(name, backend["device"], options))
        else:
            reports.append({"device": name, "skipped": [f"every side: {backend['device']}"]})
        print_tables(reports[-1])
    if options.json:
        options.json.write_text(
            json.dumps({"updates": options.updates, "devices": reports}, indent=2) + "\n"
        )
    if options.plot:
        write_plot(options.plot, [report for report in reports if "results" in report])
    if any(row["learns"] is False for report in reports for row in report.get("results", [])):
        sys.exit("a side did not learn, so its rate is not of the same work")


if __name__ == "__main__":
    main()
