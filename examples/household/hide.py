"""Can a battery make one home's meter pass for another's? docs/tutorials/hide-a-household.md."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from meters import Columns, read_weeks

import tacit


def as_episodes(weeks: pd.DataFrame) -> pd.DataFrame:
    hours = np.arange(weeks.size)
    return pd.DataFrame(
        {"episode": hours // 168, "step": hours % 168, "meter": weeks.to_numpy().ravel()}
    )


def is_held_out(weeks: pd.DataFrame) -> Any:
    return np.arange(len(weeks)) // 7 % 2 == 1


def run_study(out: Path, name: str, settings: dict[str, Any]) -> pd.DataFrame:
    study = {
        "study": "identity",
        "env": Path(__file__).with_name("household.h"),
        "env.load": out / "days.csv",
        "env.guide": out / "guide.csv",
        "reference": out / "views.csv",
        "hold_out": {"load": 7, "reference": 1},
        "eavesdropper.steps": 24,
        "ppo.hidden": [64, 64],
    }
    tacit.sweep(study | settings, out / name)
    return pd.read_csv(out / name / "results.csv")


def auc_of_totals(homes: list[pd.DataFrame]) -> list[float]:
    """For a day and for a week. No battery can change the totals of many days."""
    aucs = []
    for length in (1, 7):
        sides = []
        for home in homes:
            totals = home[is_held_out(home)].sum(axis=1).to_numpy()
            day = np.arange(len(totals)).repeat(2)  # An episode needs two rows.
            sides.append(
                pd.DataFrame({"week": day // 7, "episode": day // length, "total": totals[day]})
            )
        aucs.append(tacit.eavesdrop(*sides, columns=["total"], group="week").auc)
    return aucs


def summary(name: str, runs: pd.DataFrame) -> list[Any]:
    if failed := (runs["status"] != "ok").sum():
        name += f" ({failed} of {len(runs)} runs failed)"
    return [name, *runs.reindex(columns=["stretch_auc", "auc", "measure.cost_per_day"]).mean()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="the meter file of the home with the battery")
    parser.add_argument("cover", type=Path, help="that of the home to pass for")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--time", help="the column of times")
    parser.add_argument("--energy", help="the column of kWh")
    parser.add_argument("--date-format", default="ISO8601")
    parser.add_argument("--lambdas", type=float, nargs="+", default=[10])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=4_000_000, help="of training")
    given = parser.parse_args()

    columns = Columns(given.time, given.energy, given.date_format)
    home, cover = read_weeks(given.home, columns), read_weeks(given.cover, columns)
    out = given.out
    out.mkdir(parents=True, exist_ok=True)
    home.to_csv(out / "days.csv", index=False)
    cover[~is_held_out(cover)].to_csv(out / "guide.csv", index=False)
    as_episodes(cover).to_csv(out / "views.csv", index=False)

    # Two baselines ignore the action, so one round of training is enough.
    fixed = {"lambdas": [0], "seeds": given.seeds, "ppo.steps": 2048}
    plain = run_study(out, "no-battery", fixed | {"env.capacity": 0})
    copied = run_study(out, "follow", fixed | {"env.follows_guide": True})
    thrifty = run_study(out, "thrifty", fixed | {"ppo.steps": given.steps // 4})
    # Hiding is paid for within hours, so a short look ahead learns it sooner. Saving needs a day's.
    hiding = {"lambdas": given.lambdas, "ppo.steps": given.steps, "ppo.discount": 0.9}
    learnt = run_study(out, "learnt", fixed | hiding)
    rows = [
        summary("No battery", plain[plain["agent"] == "b"]),
        ["Daily totals alone", *auc_of_totals([cover, home]), np.nan],
        summary("Follow a random day of the cover", copied[copied["agent"] == "b"]),
        summary("PPO, only saving money", thrifty[thrifty["agent"] == "b"]),
        *(summary(f"PPO, λ = {weight:g}", runs) for weight, runs in learnt.groupby("lambda")),
        summary("Chance: the cover's other weeks", learnt[learnt["agent"] == "a"]),
    ]
    table = pd.DataFrame(rows, columns=["", "AUC of a day", "of a week", "cost a day"])
    print(table.to_string(index=False, float_format="{:.2f}".format, na_rep=""))
    print(f"Guessing gives an AUC of 0.5. The verdict is in {out / 'learnt' / 'report.html'}")


if __name__ == "__main__":
    main()
