import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse

import tacit

RANDOM = np.random.default_rng(0)
STATES, ACTIONS = 5, 3
P = RANDOM.random((STATES, ACTIONS, STATES)) * (RANDOM.random((STATES, ACTIONS, STATES)) < 0.4)
P[:, :, 0] += 0.1
P /= P.sum(axis=2, keepdims=True)
P[2, 1] = 0
R = RANDOM.integers(-2, 3, P.shape).astype(float)


def per_action(array, kind=sparse.csr_matrix):
    return [kind(array[:, action]) for action in range(array.shape[1])]


def stacked(array, kind=sparse.csr_array):
    return kind(array.reshape(-1, len(array)))


def with_repeats(array):
    """Each entry in two halves, in falling order, with zeros among them."""
    rows, columns = np.indices(array.shape).reshape(2, -1)[:, ::-1].repeat(2, axis=1)
    return sparse.coo_array((array[rows, columns] / 2, (rows, columns)), array.shape)


def file_of(P, R, **others):
    tacit.World.from_arrays(P, R, **others).to_csv("world.csv")
    with open("world.csv") as file:
        return file.read()


@pytest.mark.parametrize(
    "form",
    [
        per_action,
        lambda array: tuple(per_action(array, sparse.lil_array)),
        lambda array: np.array(per_action(array, sparse.csc_matrix), dtype=object),
        lambda array: [array[:, 0], *per_action(array, sparse.dok_matrix)[1:]],
        lambda array: [sparse.csr_array(of_state) for of_state in array],
        stacked,
        lambda array: stacked(array, with_repeats),
        sparse.coo_array,
    ],
)
def test_every_sparse_form_gives_the_dense_world(form):
    others = {"terminal": [3], "weights": {"fee": 2}}
    assert file_of(form(P), form(R), parts={"fee": R[..., 0]}, **others) == file_of(
        P, R, parts={"fee": R[..., 0]}, **others
    )
    assert file_of(form(P), sparse.csr_array(R[..., 0]), parts={"fee": form(R)}, **others) == (
        file_of(P, R[..., 0], parts={"fee": R}, **others)
    )


def test_dense_rewards_in_the_layout_of_a_sparse_p():
    assert file_of(stacked(P), R[..., 0].ravel()) == file_of(P, R[..., 0])
    assert file_of(stacked(P), R.reshape(-1, STATES)) == file_of(P, R)
    assert file_of(per_action(P), R.transpose(1, 0, 2)) == file_of(P, R)
    assert file_of(P, per_action(R)) == file_of(P, R)
    assert file_of(stacked(P), sparse.csr_array((STATES, ACTIONS))) == file_of(P, np.zeros_like(R))


def test_a_world_whose_dense_form_would_take_40_gigabytes():
    states = 50_000
    moves = [sparse.eye(states, format="csr"), sparse.eye(states, k=1, format="csr")]
    world = tacit.World.from_arrays(moves, [2 * moves[0], -moves[1]])
    assert world.action_rewards[[0, -1]].tolist() == [[2, -1], [2, 0]]


def test_a_list_is_refused_where_states_and_actions_are_as_many():
    square = RANDOM.dirichlet(np.ones(3), (3, 3))
    listed = per_action(square)
    for chances, rewards in [(listed, square), (square, listed)]:
        with pytest.raises(ValueError, match="one for each action or one for each state"):
            tacit.World.from_arrays(chances, rewards)
    assert file_of(sparse.hstack(listed).reshape(-1, 3), square) == file_of(square, square)


@pytest.mark.parametrize(
    ("chances", "rewards", "message"),
    [
        (stacked(P)[:-1], R, r"needs \(states \* actions, states\)"),
        ([sparse.eye(5), sparse.eye(4)], R, r"P\[1\]: its shape is \(4, 4\)"),
        (per_action(P), R[..., 0].ravel(), r"R: its shape is \(15,\)"),
        (per_action(P), np.ones(STATES), r"R: its shape is \(5,\)"),
        (per_action(-P), R, r"P\[0, 0, 0\]: a chance is from 0 to 1"),
        (stacked(P), stacked(R * np.nan), r"R\[0, 0\]: .* not nan"),
        (stacked(P + 0j), R, "P: it must be an array of real numbers"),
    ],
)
def test_what_does_not_fit_is_named(chances, rewards, message):
    with pytest.raises(ValueError, match=message):
        tacit.World.from_arrays(chances, rewards)


def test_dense_arrays_need_no_scipy():
    program = "import sys; sys.modules['scipy'] = None; import tacit\n"
    program += "tacit.World.from_arrays([[[1]]], [[1]])"
    subprocess.run([sys.executable, "-c", program], check=True)
