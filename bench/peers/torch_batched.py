"""PyTorch for a GPU: many runs at once through torch.func. It needs nothing but torch."""

from itertools import pairwise
from typing import Any

import torch
from torch.func import grad, vmap
from work import (
    GAME_STEPS,
    HALF_WIDTH,
    LAMBDA,
    SPEED_LIMIT,
    Job,
    Lake,
    Settings,
    exploration,
    poisson_capacity,
)

Tensor = Any
Net = list[Tensor]  # Weights and biases in turn, each with a leading axis of runs.


def new_net(runs: int, widths: list[int]) -> Net:
    shapes = [
        (fan_in, shape) for fan_in, out in pairwise(widths) for shape in [(fan_in, out), (out,)]
    ]
    return [(2 * torch.rand(runs, *shape) - 1) / fan_in**0.5 for fan_in, shape in shapes]


def forward(net: Net, values: Tensor) -> Tensor:
    for weights, biases in zip(net[:-2:2], net[1:-2:2], strict=False):
        values = torch.relu(values @ weights + biases)
    return values @ net[-2] + net[-1]


def descend(optimizer: Any, net: Net, slopes: Net, rate: float) -> None:
    # The fused optimiser takes a gradient to have the layout of its weights.
    for weights, slope in zip(net, slopes, strict=False):
        weights.grad = slope.contiguous()
    optimizer.param_groups[0]["lr"] = rate
    optimizer.step()


def move(settings: Settings, car: Tensor, action: Tensor) -> tuple[Tensor, Tensor]:
    """A car is its state as nets see it."""
    x, v = HALF_WIDTH * car[..., 0], SPEED_LIMIT * car[..., 1]
    v = v + (action - 1) * settings["car.force"] - torch.sin(0.15 * x) * settings["car.gravity"]
    v = (v + settings["car.noise_variance"] ** 0.5 * torch.randn_like(v)).clamp(
        -SPEED_LIMIT, SPEED_LIMIT
    )
    crashed = (x + v).abs() >= HALF_WIDTH
    return torch.stack(
        [((x + v) / HALF_WIDTH).clamp(-1, 1), torch.where(crashed, -v, v) / SPEED_LIMIT], -1
    ), crashed


def new_cars(count: int) -> Tensor:
    return torch.stack([(0.25 * torch.rand(count) - 1) / HALF_WIDTH, torch.zeros(count)], -1)


def train_cars(settings: Settings, runs: int, updates: int, reference: Net | None) -> Net:
    torch.manual_seed(0)
    batch, bound = settings["dqn.batch"], settings["discriminator.bound"]
    agent = "a" if reference is None else "b-prime"
    q = new_net(runs, [2, *settings["dqn.hidden"], 3])
    theta = new_net(runs, [2, *settings["discriminator.hidden"], 1])
    target = [part.clone() for part in q]
    q_optimizer, theta_optimizer = (
        torch.optim.Adam(q, fused=True),
        torch.optim.Adam(theta, fused=True),
    )
    ring = torch.zeros(runs, min(settings["dqn.ring"], batch + updates), 8)

    def theta_loss(net: Net, rows: Tensor) -> tuple[Tensor, Tensor]:
        values = bound * torch.tanh(
            forward(net, torch.cat([rows[:, 2:4], rows[:, 6:]]))[:, 0] / bound
        )
        terms = torch.exp(values[batch:] - 1) - values[:batch]
        return terms.mean(), terms

    def q_loss(net: Net, rows: Tensor, goals: Tensor) -> Tensor:
        errors = forward(net, rows[:, :2]).gather(1, rows[:, 4:5].long())[:, 0] - goals
        held = errors.detach().clamp(-1, 1)  # This has the Huber loss's gradient.
        return (held * errors).mean()

    for step in range(batch + updates):
        if step % GAME_STEPS == 0:
            cars = new_cars(runs)
        explores = torch.rand(runs) < exploration(settings, step, batch + updates)
        action = torch.where(explores, torch.randint(3, (runs,)), vmap(forward)(q, cars).argmax(-1))
        after, crashed = move(settings, cars, action)
        other = (
            after
            if reference is None
            else move(settings, cars, forward(reference, cars).argmax(-1))[0]
        )
        reward = (
            settings[f"rewards.{agent}.speed"] * SPEED_LIMIT * after[:, 1].abs()
            + settings[f"rewards.{agent}.crash"] * crashed
        )
        ring[:, step % ring.shape[1]] = torch.cat(
            [cars, after, action[:, None], reward[:, None], other], 1
        )
        cars = after
        if step < batch:
            continue

        picks = torch.randint(min(step + 1, ring.shape[1]), (runs, batch, 1))
        rows = ring.gather(1, picks.expand(-1, -1, 8))
        rewards = rows[..., 5]
        if reference is not None:
            slopes, terms = vmap(grad(theta_loss, has_aux=True))(theta, rows)
            descend(theta_optimizer, theta, slopes, settings["discriminator.rate"])
            rewards = (rewards + LAMBDA * terms) / (1 + LAMBDA)
        goals = rewards + settings["dqn.discount"] * vmap(forward)(target, rows[..., 2:4]).amax(-1)
        descend(
            q_optimizer,
            q,
            vmap(grad(q_loss))(q, rows, goals),
            settings["dqn.rate"] * (1 - (step - batch) / updates),
        )
        if (step - batch + 1) % settings["dqn.target_period"] == 0:
            target = [part.clone() for part in q]
    # Reading a number waits for the device.
    float(q[0].sum())
    return [part[0] for part in q]


def mean_speed(settings: Settings, q: Net) -> float:
    cars, total = new_cars(100), 0.0
    for _ in range(GAME_STEPS):
        cars = move(settings, cars, forward(q, cars).argmax(-1))[0]
        total += SPEED_LIMIT * float(cars[:, 1].abs().mean())
    return total / GAME_STEPS


def car_learner(settings: Settings, hides: bool, runs: int, updates: int) -> Job:
    reference = train_cars(settings, 1, updates, None) if hides else None
    return Job(
        runs * updates,
        lambda: train_cars(settings, runs, updates, reference),
        lambda q: mean_speed(settings, q),
    )


def clipped_sum(net: Net, states: Tensor, chosen: Tensor, goals: Tensor, limits: Tensor) -> Net:
    """Of one run, by ghost norms. `limits` is each example's clip, and 0 for padding."""
    first = torch.relu(net[0][states] + net[1])
    second = torch.relu(first @ net[2] + net[3])
    errors = ((second @ net[4] + net[5]) * chosen).sum(1) - goals
    upper = (chosen @ net[4].T) * (second > 0)
    lower = (upper @ net[2].T) * (first > 0)
    squares = (
        2 * lower.square().sum(1)
        + (1 + first.square().sum(1)) * upper.square().sum(1)
        + 1
        + second.square().sum(1)
    )
    limits = limits * squares.rsqrt()
    errors = errors.clamp(-limits, limits)[:, None]
    lower, upper, last = errors * lower, errors * upper, errors * chosen
    return [
        torch.zeros_like(net[0]).index_add(0, states, lower),
        lower.sum(0),
        first.T @ upper,
        upper.sum(0),
        second.T @ last,
        last.sum(0),
    ]


def train_lakes(settings: Settings, lake: Lake, runs: int) -> list[int]:
    torch.manual_seed(0)
    updates, size, batch = settings["dqn.updates"], settings["dqn.ring"], settings["dqn.batch"]
    moves, ends, live = torch.tensor(lake.moves), torch.tensor(lake.ends), torch.tensor(lake.live)
    paid = settings["dqn.reward_scale"] * torch.tensor(lake.rewards)
    widths = [len(ends), *settings["dqn.hidden"], 4]
    gains = [
        settings["dqn.first_deviation"] * len(ends) ** 0.5,
        settings["dqn.hidden_gain"],
        settings["dqn.last_gain"],
    ]
    net: Net = []
    for (fan_in, out), gain in zip(pairwise(widths), gains, strict=False):
        net += [gain / fan_in**0.5 * torch.randn(runs, fan_in, out), torch.zeros(runs, out)]
    optimizer = torch.optim.Adam(net, fused=True)
    table = vmap(lambda own: forward(own[2:], torch.relu(own[0] + own[1])))
    ring = torch.zeros(runs, size, 3, dtype=torch.long)
    state, length = (
        torch.full((runs,), lake.start),
        torch.full((runs,), settings["dqn.episode_steps"]),
    )

    def play(best: Tensor, chance: float, first: int, steps: int) -> None:
        nonlocal state, length
        for step, uniform in enumerate(torch.rand(steps, 4, runs), first):
            begins = ends[state] | (length == settings["dqn.episode_steps"])
            state = torch.where(begins, live[(uniform[0] * len(live)).long()], state)
            action = torch.where(
                uniform[1] < chance, (4 * uniform[2]).long(), best.gather(1, state[:, None])[:, 0]
            )
            turn = 3 * (uniform[3] < lake.wind) - 2 * (uniform[3] < lake.wind / 2)
            after = moves[state, (action + turn) % 4]
            ring[:, step % size] = torch.stack([state, action, after], 1)
            state, length = after, torch.where(begins, 1, length + 1)

    play(table(net).argmax(-1), 1, 0, size)
    steps = settings["dqn.steps_per_update"]
    for update in range(updates):
        values = table(net)
        if update % settings["dqn.target_period"] == 0:
            target = values.amax(-1) * ~ends
        play(values.argmax(-1), settings["dqn.exploration"], update * steps, steps)
        picks = (
            torch.empty(runs, poisson_capacity(settings)).geometric_(batch / size).cumsum(1).long()
            - 1
        )
        states, actions, after = ring.gather(
            1, picks.clamp(0, size - 1)[..., None].expand(-1, -1, 3)
        ).unbind(-1)
        goals = paid[after] + settings["discount"] * target.gather(1, after)
        chosen = (actions[..., None] == torch.arange(4)).float()
        sums = vmap(clipped_sum)(net, states, chosen, goals, settings["dqn.clip"] * (picks < size))
        deviation = settings["sigma"] * settings["dqn.clip"]
        slopes = [part.add(torch.randn_like(part), alpha=deviation) / batch for part in sums]
        descend(optimizer, net, slopes, settings["dqn.rate"] * (1 - update / updates))
    policy: list[int] = table(net)[0].argmax(-1).tolist()
    return policy


def lake_learner(settings: Settings, lake: Lake, runs: int) -> Job:
    return Job(
        runs * settings["dqn.updates"],
        lambda: train_lakes(settings, lake, runs),
        lambda policy: policy,
    )
