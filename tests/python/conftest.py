import json
import os
import subprocess
from pathlib import Path

import pytest

import tacit


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def lake():
    return tacit.World.from_map("5x5-ring")


@pytest.fixture
def cases():
    return Path(__file__).parents[1] / "cases"


@pytest.fixture
def dealer(cases):
    """A world's file, with the numbers 0 to 7 in cards.csv for its table."""
    Path("cards.csv").write_text("card\n" + "".join(f"{card}\n" for card in range(8)))
    return cases / "dealer.h"


class Command:
    """The program itself, which is built apart from the module."""

    def run(self, line):
        return subprocess.run(
            [os.environ["TACIT_PROGRAM"], *line.split()], capture_output=True, text=True
        )

    def json(self, line):
        return json.loads(self.run(line + " --json").stdout)

    def error(self, line):
        ended = self.run(line)
        assert ended.returncode == 2
        return " ".join(ended.stderr.split("tacit: ", 1)[1].split())


@pytest.fixture
def command():
    return Command()
