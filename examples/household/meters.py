"""Turns a smart meter's export into whole weeks of hourly readings."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

LEAST_WEEKS = 12
MOST_KWH_A_DAY = 500


@dataclass(frozen=True)
class Columns:
    """Each is needed only where the file leaves a doubt."""

    time: str | None = None
    energy: str | None = None
    date_format: str = "ISO8601"


def _only(candidates: list[str], given: str | None, flag: str) -> str:
    if given is None and len(candidates) == 1:
        return candidates[0]
    if not candidates:
        raise ValueError("it needs a column of dates with times, as text, and a column of kWh")
    if given is None or given not in candidates:
        raise ValueError(f"give {flag} one of the columns {candidates}")
    return given


def _readings(file: Path, columns: Columns) -> pd.Series[float]:
    """The energy of each interval, by the local time at which the interval begins."""
    table = pd.read_csv(file, sep=None, engine="python", dtype=str, encoding="utf-8-sig")
    table = table.rename(columns=str.strip)
    table = table.loc[:, ~table.columns.str.startswith("Unnamed")].dropna(how="all")
    varied = [name for name in table if table[name].nunique() > 1]
    numbers = table[varied].apply(
        lambda cells: pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
    )
    is_number = numbers.notna().mean() > 0.5
    energy = _only([str(name) for name in numbers.columns[is_number]], columns.energy, "--energy")
    time = _only([str(name) for name in numbers.columns[~is_number]], columns.time, "--time")
    if table[time].str.contains(r"(?:Z|UTC)\s*$").any():
        raise ValueError("its times are in UTC, and the prices follow local time; convert them")
    # The clock on the wall decides the price, so an offset from UTC is dropped and not applied.
    local = (
        table[time]
        .str.strip()
        .str.replace(r"(?<=:\d\d)(\.\d+)?\s*(Z|[+-]\d\d:?\d\d)$", "", regex=True)
    )
    times = pd.to_datetime(local, format=columns.date_format, errors="coerce")
    if times.isna().any():
        cell = table[time][times.isna()].iloc[0]
        raise ValueError(f"{cell!r} is no time; give --date-format, as in '%d/%m/%Y %H:%M'")
    readings = pd.Series(numbers[energy].to_numpy(), index=pd.DatetimeIndex(times))
    readings = readings.sort_index().dropna()
    if readings.index.duplicated().mean() > 0.01:
        raise ValueError("its times repeat; give one meter, with date and time in one column")
    if readings.is_monotonic_increasing or (readings < 0).any():
        raise ValueError(f"{energy} must be the kWh of each interval: no running total, no export")
    return readings[~readings.index.duplicated(keep=False)]


def read_weeks(file: Path, columns: Columns) -> pd.DataFrame:
    """A row for each day and a column for each hour. Each seven rows are days that follow on."""
    try:
        readings = _readings(file, columns)
        interval = readings.index.to_series().diff().median()
        per_hour = pd.Timedelta(hours=1) / interval
        if per_hour != round(per_hour):
            raise ValueError(f"its readings are {interval} apart, which does not divide an hour")
        hours = readings.resample("h").sum(min_count=round(per_hour))
        clock = pd.DatetimeIndex(hours.index)
        days = hours.groupby([clock.normalize(), clock.hour]).first().unstack()
        days = days.reindex(columns=range(24)).dropna()
        runs = days.groupby((days.index.to_series().diff() != pd.Timedelta(days=1)).cumsum())
        weeks = days[runs.cumcount() < runs[0].transform("size") // 7 * 7]
        if len(weeks) < 7 * LEAST_WEEKS:
            raise ValueError(
                f"it has {len(weeks) // 7} weeks without a gap, and needs {LEAST_WEEKS}"
            )
        if (daily := weeks.sum(axis=1).median()) > MOST_KWH_A_DAY:
            raise ValueError(f"a day sums to {daily:.0f}; give kWh, not Wh or a running total")
    except (ValueError, OSError) as error:
        raise SystemExit(f"{file}: {error}") from None
    return weeks.round(6)
