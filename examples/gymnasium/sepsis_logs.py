"""From patients' logs to a private treatment policy, in the ICU-Sepsis simulator.

The simulator is by Choudhary, Gupta and Thomas (2024), who estimated it from the MIMIC-III records.
It is a benchmark, and no guide to treatment.

Usage: python examples/gymnasium/sepsis_logs.py [PATIENTS]
"""

import sys
from typing import Any

import numpy as np
from icu_sepsis.envs.sepsis import ICUSepsisEnv
from numpy.typing import NDArray

import tacit

Table = NDArray[np.float64]
DIED, SURVIVED = 713, 714  # The states below these are those of a patient in care.


def draw(chances: Table, rows: NDArray[np.int64], random: np.random.Generator) -> NDArray[np.int64]:
    """A column for each of the rows, by that row's chances."""
    ladder = chances.cumsum(axis=1) + np.arange(len(chances))[:, None]
    places = np.searchsorted(ladder.ravel(), rows + random.random(len(rows)))
    return np.asarray(places % chances.shape[1])


def simulate_log(env: Any, patients: int) -> dict[str, NDArray[np.int64]]:
    """All patients are treated at once, as the clinicians would, so their rows are interleaved."""
    random = np.random.default_rng(0)
    moves = env.dynamics["tx_mat"][:DIED].reshape(-1, env.num_states)
    patient = np.arange(patients)
    state = random.choice(env.num_states, patients, p=env.dynamics["d_0"])
    rows = []
    while len(patient) > 0:
        action = draw(env.expert_policy[:DIED], state, random)
        after = draw(moves, state * env.num_actions + action, random)
        rows.append(np.array([patient, state, action, after == SURVIVED, after, after >= DIED]))
        patient, state = patient[after < DIED], after[after < DIED]
    columns = ["patient", "state", "action", "reward", "next_state", "terminal"]
    return dict(zip(columns, np.hstack(rows), strict=True))


def survival(env: Any, policy: Table) -> float:
    """The exact share of patients who survive, by the simulator's own tables."""
    moves = np.einsum("sa,san->sn", policy[:DIED], env.dynamics["tx_mat"][:DIED])
    chances = np.linalg.solve(np.eye(DIED) - moves[:, :DIED], moves[:, SURVIVED])
    return float(env.dynamics["d_0"][:DIED] @ chances)


def completed(env: Any, actions: dict[int, int]) -> Table:
    """Where the release has no action, the clinicians decide."""
    policy: Table = env.expert_policy.copy()
    policy[list(actions)] = np.eye(env.num_actions)[list(actions.values())]
    return policy


def main(patients: int) -> None:
    env = ICUSepsisEnv()
    log = simulate_log(env, patients)
    print(f"{'policy':24} {'states':>6} {'survival':>9}")
    print(f"{'the clinicians':24} {DIED:6} {survival(env, env.expert_policy):9.3f}")
    # Two releases spend ε twice. These patients are simulated, so nothing is lost by that.
    for epsilon in (1, 8):
        released = tacit.release(logs=log, epsilon=epsilon, delta=1e-7, discount=1)
        share = survival(env, completed(env, released.policy))
        print(f"{f'ε = {epsilon} for each patient':24} {len(released.policy):6} {share:9.3f}")


if __name__ == "__main__":
    if len(sys.argv) > 2:
        sys.exit(__doc__)
    main(int(sys.argv[1]) if len(sys.argv) == 2 else 1_000_000)
