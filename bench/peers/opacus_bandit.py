"""Opacus on a bandit's log: the two nets that tacit fits, by DP-SGD with Poisson batches."""

from typing import Any

import torch
from opacus import GradSampleModule
from opacus.accountants.utils import get_noise_multiplier
from opacus.optimizers import DPOptimizer
from torch import nn
from work import BANDIT, BANDIT_ACTIONS, BANDIT_FEATURES, BANDIT_USERS, EPSILON, Job, bandit_log

TRAINING_USERS = BANDIT_USERS * 3 // 4  # tacit holds out the rest, to judge the policy.


def new_net() -> Any:
    width = BANDIT["fit.width"]
    return nn.Sequential(
        nn.Linear(BANDIT_FEATURES, width), nn.Tanh(), nn.Linear(width, BANDIT_ACTIONS)
    )


def learner() -> Job:
    rows = torch.tensor(bandit_log())
    features, actions, rewards = rows[:, :-2], rows[:, -2].long(), rows[:, -1]
    steps, batch = BANDIT["fit.steps"], BANDIT["fit.batch"]
    rate = batch / TRAINING_USERS
    sigma = get_noise_multiplier(
        target_epsilon=EPSILON, target_delta=1e-5, sample_rate=rate, steps=steps
    )

    def train() -> Any:
        torch.manual_seed(0)
        habit, outcome = new_net(), new_net()
        both = GradSampleModule(nn.ModuleList([habit, outcome]))
        optimizer = DPOptimizer(
            torch.optim.Adam(both.parameters(), 0.005, fused=True),
            noise_multiplier=sigma,
            max_grad_norm=1,
            expected_batch_size=batch,
        )
        for _ in range(steps):
            users = (torch.rand(TRAINING_USERS) < rate).nonzero()[:, 0]
            seen, taken = features[users], actions[users]
            predicted = outcome(seen).gather(1, taken[:, None])[:, 0]
            loss = nn.functional.mse_loss(predicted, rewards[users])
            optimizer.zero_grad()
            (loss + 0.05 * nn.functional.cross_entropy(habit(seen), taken)).backward()
            optimizer.step()
        return outcome

    def held_out_value(outcome: Any) -> float:
        """Actions were logged at random, so the rows that agree with a policy show its value."""
        agrees = outcome(features[TRAINING_USERS:]).argmax(dim=1) == actions[TRAINING_USERS:]
        return float(rewards[TRAINING_USERS:][agrees].mean())

    return Job(steps, train, held_out_value)
