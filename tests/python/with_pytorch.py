"""The tests that need PyTorch, which is in an environment of its own."""

import numpy as np
import torch
from pages import run_page
from safetensors.torch import load_file

import tacit


def test_the_check_tutorial():
    page = run_page("docs/tutorials/check-a-policy.md")
    assert page["by_weights"].verdict == "leaks"
    assert len(page["released"].policy) == 48


def test_a_learners_file_loads_and_acts_alike():
    learner = tacit.PrivateLearner(3, 4, users=32, epsilon=1, scales=[1, 10, 100])
    random = np.random.default_rng(0)
    for user in range(32):
        learner.add_episode(random.normal(size=(3, 3)), [0, 3], [1, 0], True, user=user)
    learner.save("policy.safetensors")
    net = torch.nn.Sequential(torch.nn.Linear(3, 32), torch.nn.Tanh(), torch.nn.Linear(32, 4))
    net.load_state_dict(load_file("policy.safetensors"))
    observations = torch.tensor(random.normal(size=(200, 3)) * [1, 10, 100], dtype=torch.float32)
    ours = torch.tensor([learner.act(observation, greedy=True) for observation in observations])
    outputs = net(observations)
    assert (outputs.max(dim=1).values - outputs[torch.arange(200), ours]).max() < 1e-5
