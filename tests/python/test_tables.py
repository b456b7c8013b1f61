"""A table means the same as a file, and in every library."""

import datetime
import decimal
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

import tacit

pytestmark = pytest.mark.filterwarnings("ignore::tacit.Notice")

NAMINGS = [
    lambda i: i,
    lambda i: 10 - 3 * i,
    lambda i: i / 4,
    lambda i: f"łódź {i}, nord",
    lambda i: pd.Timestamp("2024-03-01") + pd.Timedelta(hours=7 * i),
]


def forms(frame, random):
    """Each has its columns in another order."""

    def mixed():
        return frame[random.permutation(frame.columns)]

    mixed().to_csv("table.csv", index=False)
    mixed().set_index(frame.columns[0]).to_parquet("table.parquet")
    yield "table.csv"
    yield "table.parquet"
    yield mixed()
    yield mixed().set_axis(random.permutation(len(frame)))
    yield mixed().set_axis([f"row {i % 3}" for i in range(len(frame))])
    yield mixed().set_index(random.choice(frame.columns))
    yield mixed().set_index(list(random.permutation(frame.columns)[:2]))
    yield mixed().convert_dtypes()
    yield mixed().astype("category")
    yield mixed().astype(object)
    yield pl.from_pandas(mixed())
    yield pl.from_pandas(mixed()).lazy()
    yield pa.Table.from_pandas(mixed())
    yield mixed().to_dict("list")
    yield mixed().to_dict("records")
    yield mixed().to_records(index=False)


def random_world(random, state_name, action_name):
    rows = [
        (state_name(state), action_name(action), state_name(int(after)), chance)
        for state in range(4)
        for action in range(2)
        for after, chance in zip(random.permutation(4), [0.25, 0.75], strict=False)
    ]
    frame = pd.DataFrame(rows, columns=["state", "action", "next_state", "probability"])
    return frame.assign(reward=random.normal(size=16).round(3), terminal=np.arange(16) == 15)


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=12,
    suppress_health_check=list(HealthCheck),
)
@given(st.integers(0, 2**32), st.sampled_from(NAMINGS), st.sampled_from([*NAMINGS[:4], bool]))
def test_any_table_gives_the_answer_of_its_file(seed, state_name, action_name):
    random = np.random.default_rng(seed)
    frame = random_world(random, state_name, action_name)
    worlds = [tacit.World.from_csv(form) for form in forms(frame, random)]
    for world in worlds:
        assert np.array_equal(world.transitions, worlds[0].transitions)
        assert np.array_equal(world.rewards, worlds[0].rewards)
    for world in worlds[1:]:
        assert set(world.states) == set(frame.state) and set(world.actions) == set(frame.action)

    policy = frame[["state", "action"]].drop_duplicates().sample(frac=1, random_state=random)
    policy["q"] = random.normal(size=len(policy)).round(3)
    answers = [
        tacit.attack(worlds[0], q_values=form, shuffles=2).to_dict()
        for form in forms(policy, random)
    ]
    assert all(answer == answers[0] for answer in answers)


def fleet(random, first, pull=0.1):
    walks = np.zeros((12, 16, 2))
    for step in range(1, 16):
        walks[:, step] = (1 - pull) * walks[:, step - 1] + random.normal(size=(12, 2))
    return pd.DataFrame(
        {
            "vehicle_id": np.repeat(np.arange(first, first + 12), 16),
            "seen": np.tile(pd.date_range("2024-03-01", periods=16, freq="min"), 12),
            "x": walks[..., 0].ravel().round(3),
            "y": walks[..., 1].ravel().round(3) + 5,
        }
    )


def test_trajectories_give_one_answer_in_any_form_and_order_of_rows():
    random = np.random.default_rng(0)
    ours, theirs = fleet(random, 0), fleet(random, 100)
    expected = tacit.eavesdrop(ours, theirs, threads=1)
    assert not expected.tells_apart and expected.variables == ["x", "y"]
    for form in forms(theirs.sort_values(["seen", "vehicle_id"]), random):
        heard = tacit.eavesdrop(ours, form, threads=1)
        assert (heard.auc, heard.episodes) == (expected.auc, [12, 12])
    one_each = [trip[["y", "x"]] for _, trip in theirs.groupby("vehicle_id")]
    for parts in (one_each, [pl.from_pandas(trip) for trip in one_each]):
        heard = tacit.eavesdrop(ours, parts, threads=1)
        assert not heard.tells_apart and heard.episodes == [12, 12]


def test_days_are_cut_by_the_local_clock_of_an_index():
    def meter(start, seed):
        times = pd.date_range(start, periods=24 * 60, freq="h", tz="Europe/Warsaw")
        noise = np.random.default_rng(seed).normal(0, 0.1, len(times))
        return pd.Series(noise + (times.hour == 18), times)

    winter, summer = meter("2024-01-01", 0), meter("2024-03-20 13:00", 1)
    assert not tacit.eavesdrop(winter, summer[::-1], period=24).tells_apart
    with pytest.raises(ValueError, match="observed: its times are in UTC"):
        tacit.eavesdrop(winter, summer.tz_convert("UTC"), period=24)


def smooth(random, steps):
    return lfilter([1], [1, -0.9], random.normal(size=steps))


def test_lost_readings_and_precision_do_not_tell_one_agent_from_itself():
    random = np.random.default_rng(0)

    def meter():
        return pd.Series(smooth(random, 2000), pd.date_range("2024", periods=2000, freq="min"))

    def days():
        return random.integers(0, 30, (60, 24, 1)) / 10

    lossy = [meter().sample(frac=0.8, random_state=seed) for seed in range(8)]
    assert sum(tacit.eavesdrop(meter(), one).tells_apart for one in lossy) <= 1
    assert tacit.eavesdrop(days(), days().astype(np.float32)).auc < 0.7


@pytest.mark.parametrize("clock", ["ts", "t", "frame", "step_idx", "sim_time"])
def test_shuffled_rows_are_ordered_by_whatever_shows_their_order(clock):
    random = np.random.default_rng(1)

    def trace():
        gaps = np.ones(900) if "_" in clock else random.exponential(60, 900)
        return pd.DataFrame({clock: gaps.cumsum(), "x": smooth(random, 900)})

    ours, theirs = trace(), trace()
    shuffled = tacit.eavesdrop(ours, theirs.sample(frac=1, random_state=0))
    assert shuffled.auc == tacit.eavesdrop(ours, theirs).auc and shuffled.variables == ["x"]


def test_rows_that_take_turns_under_no_known_name_are_refused():
    random = np.random.default_rng(2)
    cars = pd.concat({car: pd.DataFrame({"x": smooth(random, 40)}) for car in range(20)})
    by_step = cars.sort_index(level=1)
    with pytest.raises(ValueError, match="its unnamed index may have a trace"):
        tacit.eavesdrop(cars, by_step)
    by_step = by_step.droplevel(1).rename_axis("car").reset_index()
    with pytest.raises(ValueError, match="each value of 'car' may have a trace"):
        tacit.eavesdrop(by_step, by_step)


def test_people_who_are_numbered_alike_in_both_files_are_grouped():
    random = np.random.default_rng(3)

    def homes():
        home, episode = np.arange(96).repeat(16) % 8, np.arange(96).repeat(16)
        load = random.normal(0, 2, 8)[home] + random.normal(size=len(home))
        return {"home": home, "episode": episode, "load": load}

    heard = [tacit.eavesdrop(homes(), homes(), columns=["load"]) for _ in range(40)]
    # Without the groups, nearly every pair is accused.
    assert sum(one.tells_apart for one in heard) <= 4 and "grouped by 'home'" in repr(heard[0])
    with pytest.raises(ValueError, match="'home' may say whose an episode is"):
        tacit.eavesdrop(homes(), homes())


def test_the_labels_of_a_q_table_are_its_states_and_actions(lake):
    run = tacit.train(lake, "vi")
    shuffled = pd.DataFrame(run.q_values).sample(frac=1, random_state=0)[[2, 0, 3, 1]]
    named = shuffled.rename(columns=dict(enumerate(["left", "down", "right", "up"])))
    expected = tacit.attack(lake, q_values=run, shuffles=2).to_dict()
    for table in (
        shuffled,
        shuffled.rename_axis("state"),
        shuffled.stack(),
        named,
        pl.from_pandas(named.sort_index()),
        pl.read_csv(shuffled.to_csv().encode()),
        pa.Table.from_pandas(named),
        pa.Table.from_pandas(named.reindex(range(24, -1, -1))),
    ):
        assert tacit.attack(lake, q_values=table, shuffles=2).to_dict() == expected
    best = shuffled.sort_index(axis=1).idxmax(axis=1)
    for policy in (best, best.to_frame("action"), best.rename_axis("state"), best.to_dict()):
        assert tacit.check(lake, policy).expected_return == pytest.approx(run.optimal_return)
    with pytest.raises(ValueError, match="no column state.*'cell'"):
        tacit.check(lake, best.rename_axis("cell").to_frame("action").reset_index())
    rewards = pd.Series(np.arange(25.0)).sample(frac=1, random_state=0)
    assert lake.with_rewards(rewards).rewards.tolist() == list(range(25))


def test_numbers_that_may_be_names_or_places_are_refused():
    P = np.full((2, 2, 2), 0.5)
    R = pd.DataFrame([[1, 2], [3, 4]], index=["b", "a"], columns=[0, 1])
    world = tacit.World.from_arrays(P, R, states=["a", "b"], actions=[1, 0])
    assert world.rewards.tolist() == [[3, 4], [1, 2]]
    with pytest.raises(ValueError, match="names of actions, or their places"):
        tacit.check(world, pd.Series({"a": 0, "b": 1}))
    assert tacit.check(world, pd.Series({"a": "0", "b": "0"})).expected_return == pytest.approx(
        world.start @ np.linalg.solve(np.eye(2) - 0.99 * P[:, 1], [4, 2])
    )


@pytest.mark.parametrize(
    ("state", "worse", "better"),
    [
        ("7", True, False),
        (True, "0", "1"),
        (datetime.datetime(2024, 3, 1, 12), 0.25, 0.5),
        (datetime.date(2024, 3, 1), datetime.timedelta(hours=1), datetime.timedelta(hours=2)),
    ],
)
def test_a_released_policy_has_the_types_of_its_log(state, worse, better):
    log = {"user": range(600), "s": [state] * 600, "next_state": [state] * 600}
    log.update(action=[worse, better] * 300, reward=[False, True] * 300, done=[True] * 600)
    for table in (log, pl.DataFrame(log), pd.DataFrame(log).astype({"action": "category"})):
        [(seen, chosen)] = tacit.release(logs=table, epsilon=8).policy.items()
        assert (seen, chosen) == (state, better)
        assert (type(seen), type(chosen)) == (type(state), type(better))


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        ("7", 3),
        ("7,0", 3),
        ("'-5", 3),
        (7, "3"),
        ("true", 3),
        (datetime.datetime(2024, 3, 1), datetime.date(2024, 3, 2)),
    ],
)
def test_one_users_value_cannot_change_the_types_of_a_released_policy(usual, odd, tmp_path):
    def rows(state, users):
        ending = {"state": state, "next_state": "end", "done": True}
        return [{"user": user, "action": user % 2, "reward": user % 2, **ending} for user in users]

    many, one = rows(usual, range(600)), rows(odd, [600])
    for log in (many + one, [pd.DataFrame(many), pd.DataFrame(one)]):
        with pytest.raises(ValueError, match="the column 'state' mixes types"):
            tacit.release(logs=log, epsilon=8, out=tmp_path / "release")
    assert not (tmp_path / "release").exists()
    assert tacit.release(logs=rows(7, range(600)) + rows("new", [600]), epsilon=8).policy == {7: 1}


@pytest.mark.parametrize("state", [-0.0, 1.7e15, 1e16, 1e-5, 2.0])
def test_one_users_row_changes_neither_the_spelling_nor_the_endings_of_others(state):
    def row(user, state, **ending):
        step = {"state": state, "action": user % 2, "reward": user % 2, "next_state": state}
        return {"user": user, **step, **ending}

    many = [row(user, state, done=True) for user in range(600)]
    alone = tacit.release(logs=many, epsilon=8).policy
    joined = tacit.release(logs=[*many, row(600, 3, done=True, note="new")], epsilon=8).policy
    assert len(alone) == 1 and repr(joined) == repr(alone)
    with pytest.raises(ValueError, match="only some rows have 'terminal'"):
        tacit.release(logs=[*many, row(600, state, terminal=True)], epsilon=8)


def test_a_world_keeps_its_types_through_pickling():
    frame = random_world(np.random.default_rng(0), str, bool)
    world = pickle.loads(pickle.dumps(tacit.World.from_csv(frame)))
    assert (world.states, world.actions) == (["0", "1", "2", "3"], [False, True])


def test_a_column_that_is_not_used_never_blocks_a_call():
    frame = random_world(np.random.default_rng(0), int, int)
    clutter = {
        "frame": [np.zeros((2, 2))] * 16,
        "info": [{"a": 1}] * 16,
        "raw": [b"\xff\0"] * 16,
        "start_time": pd.date_range("2024", periods=16, tz="UTC"),
        "price": [decimal.Decimal("1.5")] * 16,
        "wave": np.ones(16) * 1j,
    }
    wide = pd.concat([frame, pd.DataFrame(clutter), pd.DataFrame(clutter)], axis=1)
    nested = pl.from_pandas(frame).with_columns(obs_list=[1, 2], both=pl.struct("state", "action"))
    for table in (wide, nested, nested.to_arrow()):
        assert np.array_equal(
            tacit.World.from_csv(table).rewards, tacit.World.from_csv(frame).rewards
        )
    with pytest.raises(ValueError, match="^table: column 'frame' cannot be read: .*one number"):
        tacit.World.from_csv(wide.iloc[:, :7], rename={"state": "frame"})
    with pytest.raises(ValueError, match="^table: it has no column probability$"):
        tacit.World.from_csv(frame.drop(columns="probability"))
    with pytest.raises(ValueError, match="^table, row 1 of table 1: column 'reward' .* is empty"):
        tacit.World.from_csv([frame[:8], frame[8:].assign(reward=[1, None] * 4)])


def test_files_that_are_not_utf_8(command):
    frame = random_world(np.random.default_rng(0), NAMINGS[3], int)
    frame.to_csv("old.csv", encoding="cp1250", index=False)
    with pytest.raises(ValueError, match="old.csv:2: .*--encoding"):
        tacit.World.from_csv("old.csv")
    assert tacit.World.from_csv("old.csv", encoding="cp1250").states[0] == "łódź 0, nord"
    frame.to_parquet("world.data")
    assert tacit.World.from_csv("world.data").name == "world"
    assert "a Parquet file" in command.error("train --method vi --mdp world.data")
    frame.to_csv("world.zip")
    assert "a zip archive" in command.error("train --method vi --mdp world.zip")


@pytest.mark.parametrize("name", ["state_index", "liters", "total_steps", "wait_time"])
def test_a_variable_that_rises_is_no_clock_whatever_its_name(name):
    random = np.random.default_rng(4)

    def meter(use):
        totals = random.uniform(use - 0.1, use + 0.1, (30, 12)).cumsum(axis=1)
        return {"episode": np.arange(30).repeat(12), name: totals.ravel()}

    assert tacit.eavesdrop(meter(1), meter(1.2)).tells_apart


def test_a_setpoint_an_hour_and_a_winter_in_london_are_what_they_seem():
    random = np.random.default_rng(5)

    def rooms(noise):
        setpoint = (16 + np.arange(64) % 8).repeat(12)
        temperature = setpoint + random.normal(0, noise, len(setpoint))
        return {"episode": np.arange(64).repeat(12), "setpoint": setpoint, "temp": temperature}

    def days(start):
        times = pd.date_range(start, periods=24 * 30, freq="h", tz="Europe/London")
        load = np.sin(times.hour / 4) + random.normal(0, 0.01, len(times))
        return pd.DataFrame({"timestamp": times, "hour": times.hour, "load": load})

    heard = tacit.eavesdrop(rooms(0.1), rooms(0.5))
    assert heard.tells_apart and "grouped" not in repr(heard)
    winter, summer = days("2024-01-01"), days("2024-05-01")
    assert not tacit.eavesdrop(winter, summer, period=24, columns=["load"]).tells_apart
