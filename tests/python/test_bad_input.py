import contextlib
import warnings

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as nps

import tacit

LAKE = tacit.World.from_map(["SF", "HG"])
P = np.full((3, 2, 3), 1 / 3)
R = np.arange(6.0).reshape(3, 2)


@pytest.mark.parametrize(
    ("call", "line"),
    [
        (lambda w: tacit.train(w, "dqm"), "train --method dqm"),
        (lambda w: tacit.train(w, "dqn-dp-adam"), "train --method dqn-dp-adam"),
        (
            lambda w: tacit.train(w, "dqn-dp-adam", epsilon=-1),
            "train --method dqn-dp-adam --epsilon -1",
        ),
        (lambda w: tacit.train(w, "vi", seed=1.5), "train --method vi --seed 1.5"),
        (lambda w: tacit.train(w, "vi", delta=2), "train --method vi --delta 2"),
        (
            lambda w: tacit.train(w, "vi", settings={"dqn": {"rat": 1}}),
            "train --method vi --set dqn.rat=1",
        ),
        (lambda w: tacit.World.from_map("5x5-ring", discount=2), "train --method vi --discount 2"),
        (lambda w: tacit.check(w), "check"),
        (lambda w: tacit.check(w, "none.csv"), "check --policy none.csv"),
        (lambda w: tacit.release(w, epsilon=1), "release --epsilon 1 --out r"),
        (
            lambda w: tacit.release(w, epsilon=np.inf, sensitivity=1),
            "release --epsilon inf --sensitivity 1 --out r",
        ),
        (lambda w: tacit.audit(lambda w, seed: 0, w, trials=1), "audit --method vi --trials 1"),
    ],
)
def test_the_message_is_the_commands(lake, command, call, line):
    with pytest.raises(ValueError) as raised:
        call(lake)
    assert str(raised.value) == command.error(line + " --map 5x5-ring")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tacit.World.from_arrays(P.transpose(1, 0, 2), R), r"P.transpose\(1, 0, 2\)"),
        (lambda: tacit.World.from_arrays(P, R.T), r"R: its shape is \(2, 3\)"),
        (lambda: tacit.World.from_arrays(P, np.where(R == 3, np.nan, R)), r"R\[1, 1\]: .* not nan"),
        (lambda: tacit.World.from_arrays(P * 2, R), "sum to 2, not 1"),
        (
            lambda: tacit.World.from_arrays(P, R, states=["1", "b", "1.0"]),
            "could not tell '1' from '1.0'",
        ),
        (lambda: tacit.World.from_arrays(P + 0j, R), "P: it must be an array of real numbers"),
        (lambda: LAKE.with_rewards([1, 2, np.nan, 4]), "rewards, state 2: .* not nan"),
        (lambda: tacit.check(LAKE, [0, 1.5, 0, 0]), r"policy\[1\]: an action is a whole number"),
        (lambda: tacit.check(LAKE, [0, 2**32, 0, 0]), r"policy\[1\]: an action is a whole number"),
        (lambda: tacit.check(LAKE, q_values=np.zeros(16)), r"needs \(4, 4\)"),
        (
            lambda: tacit.check(LAKE, [0] * 4, decoys="many"),
            '--decoys: it takes a whole number.* not "many"',
        ),
        (lambda: tacit.check("5x5-ring", [0] * 25), "it must be a tacit.World"),
        (lambda: tacit.train(LAKE, "vi", out="a\0b"), "null character"),
        (lambda: tacit.train(LAKE, "vi", backend="gpu"), "--backend: unknown backend"),
    ],
)
def test_a_message_names_the_place_and_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


shapes = st.sampled_from([(4,), (4, 4), (3, 2), (3, 2, 3), (3,), (2,), (2, 2)]) | nps.array_shapes(
    min_dims=0, min_side=0, max_side=4
)
types = st.sampled_from(
    ["f8", "f4", "f2", ">f8", "i8", "u8", "i1", "?", "c16", "U2", "S2", "M8[s]"]
)
layouts = st.sampled_from([np.asarray, np.asfortranarray, np.transpose, np.flip, np.ndarray.tolist])
arrays = st.builds(lambda array, layout: layout(array), nps.arrays(types, shapes), layouts)
plain = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "inf", "x", "é", b"x", object()])
)
anything = arrays | st.recursive(
    plain,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(st.sampled_from(["a", 1]), inner)
    ),
    max_leaves=5,
)


def learner():
    return tacit.PrivateLearner(2, 2, users=1, epsilon=1, scales=[1, 1])


def small_audit(function):
    return tacit.audit(function, LAKE, epsilon=1, trials=5)


CALLS = {
    "P": lambda x: tacit.World.from_arrays(x, R),
    "R": lambda x: tacit.train(tacit.World.from_arrays(P, x), "vi"),
    "start": lambda x: tacit.train(tacit.World.from_arrays(P, R, start=x), "vi"),
    "terminal": lambda x: tacit.train(tacit.World.from_arrays(P, R, terminal=x), "vi"),
    "states": lambda x: tacit.World.from_arrays(P, R, states=x),
    "parts": lambda x: tacit.World.from_arrays(P, R, parts={"a": x}, weights={"a": 1}).rewards,
    "weights": lambda x: tacit.World.from_arrays(P, R, parts={"a": R}, weights=x).rewards,
    "map": lambda x: tacit.World.from_map(x),
    "file": lambda x: tacit.World.from_csv(x),
    "env": lambda x: tacit.World.from_gymnasium(x),
    "rewards": lambda x: tacit.train(LAKE.with_rewards(x), "vi"),
    "epsilon": lambda x: tacit.train(LAKE, "vi-reward-noise", epsilon=x),
    "seed": lambda x: tacit.train(LAKE, "vi", seed=x),
    "settings": lambda x: tacit.train(LAKE, "vi", settings=x),
    "policy": lambda x: tacit.check(LAKE, x, decoys=9),
    "logits": lambda x: tacit.check(LAKE, logits=x, decoys=9),
    "q_values": lambda x: tacit.attack(LAKE, q_values=x, shuffles=2),
    "trajectories": lambda x: tacit.attack(LAKE, trajectories=(x, x), shuffles=2),
    "ranges": lambda x: tacit.check(LAKE, [0] * 4, ranges=x),
    "reference": lambda x: tacit.hide(LAKE, x, lambda_=1, steps=[1]),
    "episodes": lambda x: tacit.eavesdrop(x, x),
    "logs": lambda x: tacit.release(
        logs=dict.fromkeys(["user", "state", "action", "reward", "next_state"], x),
        epsilon=1,
    ),
    "trained": lambda x: small_audit(lambda world, seed: [0] * 4 if x is None else x),
    "policies": lambda x: tacit.audit_policies(LAKE, x, x),
    "study": lambda x: tacit.dry_run({"study": "reward", "maps": "5x5-ring", "epsilons": x}),
    "scales": lambda x: tacit.PrivateLearner(2, 2, 8, 1, scales=x),
    "observation": lambda x: learner().act(x),
    "observations": lambda x: learner().add_episode(x, [0, 1], [0, 0], True, user=1),
    "actions": lambda x: learner().add_episode(R, x, [0, 0], True, user=1),
    "episode rewards": lambda x: learner().add_episode(R, [0, 1], x, True, user=1),
    "terminated": lambda x: learner().add_episode(R, [0, 1], [0, 0], x, user=1),
    "user": lambda x: learner().skip(x),
}


@pytest.mark.parametrize("name", CALLS)
@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=120,
    suppress_health_check=list(HealthCheck),
)
@given(anything)
def test_anything_gives_a_result_or_a_value_error(name, value):
    with contextlib.suppress(ValueError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        CALLS[name](value)
    assert tacit.train(LAKE, "vi").optimal_actions == 1
