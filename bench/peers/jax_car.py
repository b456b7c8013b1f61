"""DQN and PPDQN on the car in JAX: a whole run under jit and scan, and vmap over runs."""

from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import optax
from work import GAME_STEPS, HALF_WIDTH, LAMBDA, SPEED_LIMIT, Job, Settings, exploration

Array = Any
Net = list[tuple[Array, Array]]


def new_net(key: Array, widths: list[int]) -> Net:
    layers = []
    for own, (inputs, outputs) in zip(
        jax.random.split(key, len(widths) - 1), pairwise(widths), strict=False
    ):
        both = jax.random.uniform(own, (inputs + 1, outputs), minval=-1) / inputs**0.5
        layers.append((both[:-1], both[-1]))
    return layers


def forward(net: Net, values: Array) -> Array:
    for weights, biases in net[:-1]:
        values = jax.nn.relu(values @ weights + biases)
    return values @ net[-1][0] + net[-1][1]


def move(settings: Settings, x: Array, v: Array, action: Array, noise: Array) -> tuple[Array, ...]:
    push = (action - 1) * settings["car.force"] - jnp.sin(0.15 * x) * settings["car.gravity"]
    v = jnp.clip(
        v + push + noise * settings["car.noise_variance"] ** 0.5, -SPEED_LIMIT, SPEED_LIMIT
    )
    crashed = jnp.abs(x + v) >= HALF_WIDTH
    return jnp.clip(x + v, -HALF_WIDTH, HALF_WIDTH), jnp.where(crashed, -v, v), crashed


def seen(x: Array, v: Array) -> Array:
    return jnp.stack([x / HALF_WIDTH, v / SPEED_LIMIT], axis=-1)


def train(settings: Settings, updates: int, key: Array, reference: Net | None) -> Net:
    """Agent A, or with a reference B'."""
    batch, bound = settings["dqn.batch"], settings["discriminator.bound"]
    steps = batch + updates
    slots = min(settings["dqn.ring"], steps)
    agent = "a" if reference is None else "b-prime"
    q_optimizer = optax.adam(optax.linear_schedule(settings["dqn.rate"], 0, updates))
    theta_optimizer = optax.adam(settings["discriminator.rate"])

    def act(q: Net, car: Any, ring: Array, draws: Any) -> tuple[Any, Array]:
        step, chance, uniform, normal = draws
        begins = step % GAME_STEPS == 0
        x, v = jnp.where(begins, 0.25 * uniform[0] - 1, car[0]), jnp.where(begins, 0.0, car[1])
        state = seen(x, v)
        action = jnp.where(
            uniform[1] < chance, jnp.floor(3 * uniform[2]), forward(q, state).argmax()
        )
        after = move(settings, x, v, action, normal[0])
        reward = settings[f"rewards.{agent}.speed"] * jnp.abs(after[1])
        reward += settings[f"rewards.{agent}.crash"] * after[2]
        parts = [state, seen(*after[:2]), jnp.stack([action, reward])]
        if reference is not None:
            other = move(settings, x, v, forward(reference, state).argmax(), normal[1])
            parts.append(seen(*other[:2]))
        return after[:2], ring.at[step % slots].set(jnp.concatenate(parts))

    def theta_loss(theta: Net, rows: Array) -> tuple[Array, Array]:
        raw = forward(theta, jnp.concatenate([rows[:, 2:4], rows[:, 6:8]]))[:, 0]
        values = bound * jnp.tanh(raw / bound)
        terms = jnp.exp(values[batch:] - 1) - values[:batch]
        return terms.mean(), terms

    def q_loss(q: Net, rows: Array, goals: Array) -> Array:
        taken = (forward(q, rows[:, :2]) * (rows[:, 4:5] == jnp.arange(3))).sum(axis=1)
        return optax.huber_loss(taken, goals).mean()

    def update(carry: Any, drawn: Any) -> tuple[Any, None]:
        q, target, q_state, theta, theta_state, car, ring = carry
        draws, picks = drawn
        car, ring = act(q, car, ring, draws)
        rows = ring[picks]
        rewards = rows[:, 5]
        if reference is not None:
            slopes, terms = jax.grad(theta_loss, has_aux=True)(theta, rows)
            change, theta_state = theta_optimizer.update(slopes, theta_state)
            theta = optax.apply_updates(theta, change)
            rewards = (rewards + LAMBDA * terms) / (1 + LAMBDA)
        goals = rewards + settings["dqn.discount"] * forward(target, rows[:, 2:4]).max(axis=1)
        change, q_state = q_optimizer.update(jax.grad(q_loss)(q, rows, goals), q_state)
        q = optax.apply_updates(q, change)
        due = (draws[0] - batch + 1) % settings["dqn.target_period"] == 0
        target = jax.lax.cond(due, lambda: q, lambda: target)
        return (q, target, q_state, theta, theta_state, car, ring), None

    # All randomness is drawn ahead, which is quicker than a key per step.
    keys = jax.random.split(key, 5)
    times = jnp.arange(steps)
    chances = jnp.array([exploration(settings, step, steps) for step in range(steps)])
    draws = (
        times,
        chances,
        jax.random.uniform(keys[0], (steps, 3)),
        jax.random.normal(keys[1], (steps, 2)),
    )
    stored = jnp.minimum(times[batch:, None] + 1, slots)
    picks = (jax.random.uniform(keys[2], (updates, batch)) * stored).astype(jnp.int32)
    q = new_net(keys[3], [2, *settings["dqn.hidden"], 3])
    theta = [] if reference is None else new_net(keys[4], [2, *settings["discriminator.hidden"], 1])
    (car, ring), _ = jax.lax.scan(
        lambda carry, own: (act(q, carry[0], carry[1], own), None),
        ((0.0, 0.0), jnp.zeros((slots, 6 if reference is None else 8))),
        [part[:batch] for part in draws],
    )
    first = (q, q, q_optimizer.init(q), theta, theta_optimizer.init(theta), car, ring)
    last, _ = jax.lax.scan(update, first, ([part[batch:] for part in draws], picks))
    trained: Net = last[0]
    return trained


def mean_speed(settings: Settings, q: Net) -> float:
    def step(car: Any, noise: Array) -> tuple[Any, Array]:
        x, v, _ = move(settings, car[0], car[1], forward(q, seen(*car)).argmax(axis=1), noise)
        return (x, v), jnp.abs(v).mean()

    noise = jax.random.normal(jax.random.key(0), (GAME_STEPS, 100))
    return float(
        jax.lax.scan(step, (jnp.linspace(-1, -0.75, 100), jnp.zeros(100)), noise)[1].mean()
    )


def learner(settings: Settings, hides: bool, runs: int, updates: int) -> Job:
    keys = jax.random.split(jax.random.key(1), runs)
    reference = jax.jit(lambda key: train(settings, updates, key, None))(keys[0]) if hides else None
    trained = jax.jit(jax.vmap(lambda key, a: train(settings, updates, key, a), in_axes=(0, None)))
    return Job(
        runs * updates,
        lambda: jax.block_until_ready(trained(keys, reference)),
        lambda nets: mean_speed(settings, jax.tree.map(lambda part: part[0], nets)),
    )


def random_play(settings: Settings, cars: int, steps: int) -> Job:
    def step(carry: Any, key: Array) -> tuple[Any, None]:
        x, v, rewards, crashes = carry
        first, second = jax.random.split(key)
        action = jnp.floor(3 * jax.random.uniform(first, (cars,)))
        x, v, crashed = move(settings, x, v, action, jax.random.normal(second, (cars,)))
        return (x, v, rewards + jnp.abs(v) - 100 * crashed, crashes + crashed), None

    @jax.jit
    def play(key: Array) -> Any:
        zeros = jnp.zeros(cars)
        start = 0.25 * jax.random.uniform(key, (cars,)) - 1
        return jax.lax.scan(step, (start, zeros, zeros, zeros), jax.random.split(key, steps))[0]

    return Job(cars * steps, lambda: jax.block_until_ready(play(jax.random.key(0))))
