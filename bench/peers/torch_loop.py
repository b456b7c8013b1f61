"""The ordinary PyTorch training loop, one run at a time, with Opacus for DP-DQN."""

import copy
import math
import random
from itertools import pairwise
from typing import Any

import torch
from torch import nn
from work import GAME_STEPS, HALF_WIDTH, LAMBDA, SPEED_LIMIT, Job, Lake, Settings, exploration

Car = tuple[float, float]


def new_net(widths: list[int]) -> Any:
    layers = [part for pair in pairwise(widths) for part in (nn.Linear(*pair), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


def move(settings: Settings, car: Car, action: int) -> tuple[Car, bool]:
    x, v = car
    v += (action - 1) * settings["car.force"] - math.sin(0.15 * x) * settings["car.gravity"]
    v = min(max(random.gauss(v, settings["car.noise_variance"] ** 0.5), -SPEED_LIMIT), SPEED_LIMIT)
    crashed = abs(x + v) >= HALF_WIDTH
    return (min(max(x + v, -HALF_WIDTH), HALF_WIDTH), -v if crashed else v), crashed


def seen(car: Car) -> list[float]:
    return [car[0] / HALF_WIDTH, car[1] / SPEED_LIMIT]


@torch.inference_mode()
def best_action(q: Any, car: Car) -> int:
    return int(q(torch.tensor(seen(car))).argmax())


def descend(optimizer: Any, loss: Any) -> None:
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


def train_car(settings: Settings, updates: int, reference: Any) -> Any:
    """Agent A, or with a reference B'."""
    random.seed(0)
    torch.manual_seed(0)
    batch, bound = settings["dqn.batch"], settings["discriminator.bound"]
    agent = "a" if reference is None else "b-prime"
    q = new_net([2, *settings["dqn.hidden"], 3])
    theta = new_net([2, *settings["discriminator.hidden"], 1])
    target = copy.deepcopy(q).requires_grad_(False)
    q_optimizer = torch.optim.Adam(q.parameters(), settings["dqn.rate"], fused=True)
    theta_optimizer = torch.optim.Adam(
        theta.parameters(), settings["discriminator.rate"], fused=True
    )
    ring = torch.zeros(min(settings["dqn.ring"], batch + updates), 8)
    for step in range(batch + updates):
        if step % GAME_STEPS == 0:
            car = (random.uniform(-1, -0.75), 0.0)
        explores = random.random() < exploration(settings, step, batch + updates)
        action = random.randrange(3) if explores else best_action(q, car)
        after, crashed = move(settings, car, action)
        other = after if reference is None else move(settings, car, best_action(reference, car))[0]
        reward = (
            settings[f"rewards.{agent}.speed"] * abs(after[1])
            + settings[f"rewards.{agent}.crash"] * crashed
        )
        ring[step % len(ring)] = torch.tensor(
            [*seen(car), *seen(after), action, reward, *seen(other)]
        )
        car = after
        if step < batch:
            continue

        rows = ring[torch.randint(min(step + 1, len(ring)), (batch,))]
        rewards = rows[:, 5]
        if reference is not None:
            values = bound * torch.tanh(theta(torch.cat([rows[:, 2:4], rows[:, 6:]]))[:, 0] / bound)
            terms = torch.exp(values[batch:] - 1) - values[:batch]
            descend(theta_optimizer, terms.mean())
            rewards = (rewards + LAMBDA * terms.detach()) / (1 + LAMBDA)
        goals = rewards + settings["dqn.discount"] * target(rows[:, 2:4]).amax(dim=1)
        taken = q(rows[:, :2]).gather(1, rows[:, 4:5].long())[:, 0]
        q_optimizer.param_groups[0]["lr"] = settings["dqn.rate"] * (1 - (step - batch) / updates)
        descend(q_optimizer, nn.functional.huber_loss(taken, goals))
        if (step - batch + 1) % settings["dqn.target_period"] == 0:
            target.load_state_dict(q.state_dict())
    return q


def mean_speed(settings: Settings, q: Any) -> float:
    total = 0.0
    for step in range(10 * GAME_STEPS):
        if step % GAME_STEPS == 0:
            car = (random.uniform(-1, -0.75), 0.0)
        car = move(settings, car, best_action(q, car))[0]
        total += abs(car[1])
    return total / (10 * GAME_STEPS)


def car_learner(settings: Settings, hides: bool, updates: int) -> Job:
    reference = train_car(settings, updates, None) if hides else None
    return Job(
        updates, lambda: train_car(settings, updates, reference), lambda q: mean_speed(settings, q)
    )


def train_lake(settings: Settings, lake: Lake) -> list[int]:
    from opacus import GradSampleModule
    from opacus.optimizers import DPOptimizer

    random.seed(0)
    torch.manual_seed(0)
    updates, size, batch = settings["dqn.updates"], settings["dqn.ring"], settings["dqn.batch"]
    one_hot = torch.eye(len(lake.ends))
    net = new_net([len(one_hot), *settings["dqn.hidden"], 4])
    gains = [
        settings["dqn.first_deviation"] * len(one_hot) ** 0.5,
        settings["dqn.hidden_gain"],
        settings["dqn.last_gain"],
    ]
    for layer, gain in zip(net[::2], gains, strict=False):
        nn.init.normal_(layer.weight, std=gain / layer.in_features**0.5)
        nn.init.zeros_(layer.bias)
    model = GradSampleModule(net)
    optimizer = DPOptimizer(
        torch.optim.Adam(net.parameters(), settings["dqn.rate"], fused=True),
        noise_multiplier=settings["sigma"],
        max_grad_norm=settings["dqn.clip"],
        expected_batch_size=batch,
    )
    paid = settings["dqn.reward_scale"] * torch.tensor(lake.rewards)
    ring = torch.zeros(size, 3, dtype=torch.long)
    state, length = lake.start, settings["dqn.episode_steps"]

    def play(best: list[int], chance: float, steps: int) -> Any:
        nonlocal state, length
        rows = []
        for _ in range(steps):
            if lake.ends[state] or length == settings["dqn.episode_steps"]:
                state, length = random.choice(lake.live), 0
            action = random.randrange(4) if random.random() < chance else best[state]
            turn = random.choice([1, 3]) if random.random() < lake.wind else 0
            rows.append([state, action, lake.moves[state][(action + turn) % 4]])
            state, length = rows[-1][2], length + 1
        return torch.tensor(rows)

    ring[:] = play([], 1, size)
    steps = settings["dqn.steps_per_update"]
    for update in range(updates):
        with torch.no_grad():
            values = model(one_hot)
        if update % settings["dqn.target_period"] == 0:
            target = values.amax(dim=1) * ~torch.tensor(lake.ends)
        first = update * steps % size
        ring[first : first + steps] = play(
            values.argmax(dim=1).tolist(), settings["dqn.exploration"], steps
        )
        states, actions, after = ring[torch.rand(size) < batch / size].T
        errors = (
            model(one_hot[states]).gather(1, actions[:, None])[:, 0]
            - paid[after]
            - settings["discount"] * target[after]
        )
        optimizer.param_groups[0]["lr"] = settings["dqn.rate"] * (1 - update / updates)
        descend(optimizer, errors.square().mean() / 2)
    return [int(action) for action in model(one_hot).argmax(dim=1)]


def lake_learner(settings: Settings, lake: Lake) -> Job:
    return Job(settings["dqn.updates"], lambda: train_lake(settings, lake), lambda policy: policy)
