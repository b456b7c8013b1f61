"""DP-DQN on a lake in JAX. It clips by ghost norms, so no per-example gradient is ever made."""

from typing import Any

import jax
import jax.flatten_util
import jax.numpy as jnp
import optax
from work import Job, Lake, Settings, poisson_capacity

Array = Any
Net = list[tuple[Array, Array]]


def forward(net: Net, states: Array, nudges: Any = (0.0, 0.0)) -> tuple[Array, list[Array]]:
    """The gradient by `nudges` is each hidden layer's delta. One-hot input is a look-up."""
    first = jax.nn.relu(net[0][0][states] + net[0][1] + nudges[0])
    second = jax.nn.relu(first @ net[1][0] + net[1][1] + nudges[1])
    return second @ net[2][0] + net[2][1], [first, second]


def slipped(lake: Lake, state: Array, action: Array, uniform: Array) -> Array:
    turn = jnp.where(uniform < lake.wind / 2, 1, jnp.where(uniform < lake.wind, 3, 0))
    return jnp.array(lake.moves)[state, (action + turn) % 4]


def clipped_sum(settings: Settings, net: Net, rows: Array, goals: Array, kept: Array) -> Net:
    states, chosen = rows[:, 0], jax.nn.one_hot(rows[:, 1], 4)

    def total(nudges: Any) -> tuple[Array, Any]:
        values, hidden = forward(net, states, nudges)
        taken = (values * chosen).sum(axis=1)
        return taken.sum(), (taken, hidden)

    zeros = [jnp.zeros((len(states), width)) for width in settings["dqn.hidden"]]
    deltas, (taken, hidden) = jax.grad(total, has_aux=True)(zeros)
    first, second = (1 + jnp.square(layer).sum(axis=1) for layer in hidden)
    squares = (
        2 * jnp.square(deltas[0]).sum(axis=1) + first * jnp.square(deltas[1]).sum(axis=1) + second
    )
    limit = settings["dqn.clip"] * jax.lax.rsqrt(squares)
    errors = (jnp.clip(taken - goals, -limit, limit) * kept)[:, None]
    scaled = [errors * delta for delta in [*deltas, chosen]]
    weights = [
        jnp.zeros_like(net[0][0]).at[states].add(scaled[0]),
        hidden[0].T @ scaled[1],
        hidden[1].T @ scaled[2],
    ]
    return [(weight, delta.sum(axis=0)) for weight, delta in zip(weights, scaled, strict=False)]


def train(settings: Settings, lake: Lake, key: Array) -> Array:
    updates, size, batch = settings["dqn.updates"], settings["dqn.ring"], settings["dqn.batch"]
    per_update = settings["dqn.steps_per_update"]
    ends, live, everywhere = jnp.array(lake.ends), jnp.array(lake.live), jnp.arange(len(lake.ends))
    paid = settings["dqn.reward_scale"] * jnp.array(lake.rewards)
    optimizer = optax.adam(optax.linear_schedule(settings["dqn.rate"], 0, updates))

    def play(place: Any, best: Array, chance: float, uniforms: Array) -> tuple[Any, Array]:
        def step(here: Any, uniform: Array) -> tuple[Any, Array]:
            begins = ends[here[0]] | (here[1] == settings["dqn.episode_steps"])
            state = jnp.where(begins, live[(uniform[0] * len(live)).astype(int)], here[0])
            action = jnp.where(uniform[1] < chance, (4 * uniform[2]).astype(int), best[state])
            after = slipped(lake, state, action, uniform[3])
            return (after, jnp.where(begins, 1, here[1] + 1)), jnp.stack([state, action, after])

        played: tuple[Any, Array] = jax.lax.scan(step, place, uniforms)
        return played

    def update(carry: Any, drawn: Any) -> tuple[Any, None]:
        net, target, state, place, ring = carry
        number, own = drawn
        keys = jax.random.split(own, 3)
        values = forward(net, everywhere)[0]
        due = number % settings["dqn.target_period"] == 0
        target = jnp.where(due, values.max(axis=1) * ~ends, target)
        uniforms = jax.random.uniform(keys[0], (per_update, 4))
        place, fresh = play(place, values.argmax(axis=1), settings["dqn.exploration"], uniforms)
        ring = jax.lax.dynamic_update_slice(ring, fresh, (number * per_update % size, 0))
        picks = (
            jnp.cumsum(jax.random.geometric(keys[1], batch / size, (poisson_capacity(settings),)))
            - 1
        )
        rows = ring[jnp.minimum(picks, size - 1)]
        goals = paid[rows[:, 2]] + settings["discount"] * target[rows[:, 2]]
        flat, unflatten = jax.flatten_util.ravel_pytree(
            clipped_sum(settings, net, rows, goals, picks < size)
        )
        noise = settings["sigma"] * settings["dqn.clip"] * jax.random.normal(keys[2], flat.shape)
        change, state = optimizer.update(unflatten((flat + noise) / batch), state)
        return (optax.apply_updates(net, change), target, state, place, ring), None

    keys = jax.random.split(key, 5)
    first, second = settings["dqn.hidden"]
    shapes = [(len(ends), first), (first, second), (second, 4)]
    deviations = [
        settings["dqn.first_deviation"],
        settings["dqn.hidden_gain"] / first**0.5,
        settings["dqn.last_gain"] / second**0.5,
    ]
    net = [
        (d * jax.random.normal(k, s), jnp.zeros(s[1]))
        for k, s, d in zip(keys, shapes, deviations, strict=False)
    ]
    place, ring = play(
        (lake.start, settings["dqn.episode_steps"]),
        everywhere,
        1,
        jax.random.uniform(keys[3], (size, 4)),
    )
    start = (net, jnp.zeros(len(ends)), optimizer.init(net), place, ring)
    last, _ = jax.lax.scan(update, start, (jnp.arange(updates), jax.random.split(keys[4], updates)))
    return forward(last[0], everywhere)[0].argmax(axis=1)


def learner(settings: Settings, lake: Lake, runs: int) -> Job:
    trained = jax.jit(jax.vmap(lambda key: train(settings, lake, key)))
    keys = jax.random.split(jax.random.key(1), runs)
    return Job(
        runs * settings["dqn.updates"],
        lambda: jax.block_until_ready(trained(keys)),
        lambda policies: policies[0].tolist(),
    )


def random_play(lake: Lake, agents: int, steps: int) -> Job:
    def step(carry: Any, key: Array) -> tuple[Any, None]:
        # One word holds both the action and the wind.
        word = jax.random.bits(key, (agents,))
        after = slipped(lake, carry[0], (word & 3).astype(int), (word >> 2) * 2.0**-30)
        state = jnp.where(jnp.array(lake.ends)[after], lake.start, after)
        return (state, carry[1] + jnp.array(lake.rewards)[after]), None

    @jax.jit
    def play(key: Array) -> Any:
        start = (jnp.full(agents, lake.start), jnp.zeros(agents))
        return jax.lax.scan(step, start, jax.random.split(key, steps))[0]

    return Job(agents * steps, lambda: jax.block_until_ready(play(jax.random.key(0))))
