"""RLtools' PPO, built from the headers of its Python package with that package's own options."""

import ctypes
import json
import os
import statistics
import subprocess
import tempfile
from importlib.metadata import PackageNotFoundError, files, version
from pathlib import Path
from typing import Any

from sides import SkippedError
from work import PENDULUM, PENDULUM_LEARNING, PENDULUM_SEEDS, ask

OPTIONS = ["-std=c++17", "-O3", "-march=native", "-ffast-math"]
# Each backend of RLtools makes the same CBLAS calls, so one source serves both libraries.
DEFINES = ["-DRL_TOOLS_BACKEND_ENABLE_OPENBLAS", "-DRL_TOOLS_DISABLE_UNALIGNED_MEMORY_ALLOCATIONS"]
TANHS = {"rltools": "TANH", "rltools-fast": "FAST_TANH"}


def installed_file(package: str, name: str) -> Path:
    """Raises PackageNotFoundError."""
    return next(Path(str(f.locate())).resolve() for f in files(package) or [] if f.match(name))


def openblas_kernels(library: Path, hardware: str) -> str:
    """OpenBLAS takes kernels for SSE3 on a model of processor that it does not know."""
    if "AVX" in hardware:
        os.environ["OPENBLAS_CORETYPE"] = "SkylakeX" if "AVX-512" in hardware else "Haswell"
    core_name = ctypes.CDLL(str(library)).scipy_openblas_get_corename
    core_name.restype = ctypes.c_char_p
    chosen: str = core_name().decode()
    if chosen != os.environ.get("OPENBLAS_CORETYPE", chosen):
        raise SkippedError(f"OpenBLAS takes its kernels for {chosen} on a core with {hardware}")
    return chosen


class RlTools:
    """With an exact tanh or with its approximate one. Each work gets its fastest BLAS."""

    def __init__(self, name: str, programs: Path, device: str) -> None:
        if device != "cpu":
            raise SkippedError("it is compared on a CPU")
        self.name = name
        self.folder = tempfile.TemporaryDirectory()
        self.fastest: dict[str, Path] = {}
        os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_THREADING_LAYER="SEQUENTIAL")
        hardware = ask(programs / "tacit", "info")["backends"][0]["device"]
        try:
            self.headers = installed_file("rltools", "include/rl_tools/rl_tools.h").parents[1]
            openblas = installed_file("scipy-openblas32", "libscipy_openblas*.so")
        except PackageNotFoundError as missing:
            raise SkippedError(f"{missing.name} is not installed") from missing
        label = f"OpenBLAS for {openblas_kernels(openblas, hardware)}"
        self.libraries = {label: (openblas, ["-Dcblas_sgemm=scipy_cblas_sgemm"])}
        if os.uname().machine == "x86_64":
            try:
                self.libraries["MKL"] = (installed_file("mkl", "libmkl_rt.so*"), [])
            except PackageNotFoundError as missing:
                raise SkippedError("mkl is not installed, and may be its fastest") from missing
        self.version = f"RLtools {version('rltools')}, on the faster of " + " and ".join(
            self.libraries
        )

    def build(self, work: str, blas: str) -> Path:
        settings = PENDULUM[work]
        sizes = ("envs", "horizon", "minibatches", "epochs", "rate")
        macros = {size.upper(): settings[f"ppo.{size}"] for size in sizes} | {
            "WIDTH": settings["ppo.hidden"][0],
            "DISCOUNT": settings["discount"],
            "TANH": TANHS[self.name],
        }
        library, renames = self.libraries[blas]
        program = Path(self.folder.name) / f"{work} {blas}"
        command = ["c++", *OPTIONS, *DEFINES, *renames, f"-I{self.headers}"]
        command += [f"-DPEER_{name}={value}" for name, value in macros.items()]
        command += [str(Path(__file__).with_name("rltools_ppo.cpp")), "-o", str(program)]
        done = subprocess.run(
            [*command, library, f"-Wl,-rpath,{library.parent}"], capture_output=True, text=True
        )
        if done.returncode != 0:
            errors = [line for line in done.stderr.splitlines() if "error" in line]
            raise SkippedError("it does not compile: " + " ".join(errors[:1]))
        return program

    @staticmethod
    def train(program: Path, steps: int, seed: int = 0) -> Any:
        return json.loads(subprocess.check_output([program, str(steps), str(seed)]))

    def sizes(self, work: str) -> list[int]:
        if work not in PENDULUM:
            return []
        steps = PENDULUM[work]["ppo.steps"]
        self.fastest[work] = max(
            (self.build(work, blas) for blas in self.libraries),
            key=lambda program: max(self.train(program, steps)["rate"] for _ in range(2)),
        )
        return [1]

    def rate(self, work: str, size: int, updates: int) -> float:
        return float(self.train(self.fastest[work], PENDULUM[work]["ppo.steps"])["rate"])

    def score(self, work: str) -> float:
        program, steps = self.fastest[work], PENDULUM_LEARNING[work]["ppo.steps"]
        seeds = range(PENDULUM_SEEDS)
        return float(statistics.median(self.train(program, steps, s)["return"] for s in seeds))
