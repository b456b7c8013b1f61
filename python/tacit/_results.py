"""What the verbs return. An attribute's annotation says what its JSON value is turned into."""

from __future__ import annotations

import copy
import html
import math
import pathlib
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from ._arrays import Floats, Ints, Weights


class Row(dict[str, Any]):
    """A row of a small table. Its keys are attributes too."""

    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise AttributeError(key)
        return self[key]


def _real(value: Any) -> float:
    return math.nan if value is None else float(value)


def _plain(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return Row({name: _plain(item, name) for name, item in value.items()})
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if value in ("inf", "-inf") and key in ("epsilon", "kl", "lambda", "return"):
        return float(value)
    return value


_CONVERTERS: dict[str, Callable[[Any], Any]] = {"float": _real, "Floats": np.array}
# Python keeps these two words for itself.
_ALIASES = {"return": "expected_return", "lambda": "lambda_"}


@cache
def _converters(bases: tuple[type, ...]) -> dict[str, Callable[[Any], Any]]:
    found = {}
    for base in bases:
        for name, annotation in getattr(base, "__annotations__", {}).items():
            if converter := _CONVERTERS.get(annotation.removesuffix(" | None")):
                found[name] = converter
    return found


class Result:
    """Each key of the command's JSON is an attribute, and also an item: result["return"].

    `return` is also `expected_return`, and `lambda` is `lambda_`. A number that is undefined is
    NaN. The repr is what the command prints.
    """

    notices: list[str]
    """What the command would have said on standard error, such as the backend that it chose."""

    def __init__(
        self, reply: tuple[dict[str, Any], str, dict[str, Any]], notices: Sequence[str] = ()
    ) -> None:
        self._json, self._text, extras = reply
        self.notices = list(notices)
        converters = _converters(self.__class__.__mro__)
        for key, value in self._json.items():
            if key not in extras:
                name = _ALIASES.get(key, key)
                vars(self)[key] = vars(self)[name] = converters.get(name, _plain)(value)
        vars(self).update(extras)

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON, in which infinity is "inf" and an undefined number is None."""
        return copy.deepcopy(self._json)

    def __repr__(self) -> str:
        said = [
            notice for notice in self.notices if not notice.startswith(("backend", "compiling"))
        ]
        return "\n\n".join([self._text.rstrip("\n"), *said])


def _framed(page: str | None) -> str | None:
    """In a frame, so that a page's styles and a notebook's stay apart."""
    if page is None or not pathlib.Path(page).is_file():
        return None
    text = html.escape(pathlib.Path(page).read_text(encoding="utf-8"))
    return f'<iframe sandbox srcdoc="{text}" style="width:100%;height:48em;border:0"></iframe>'


class _Returns(Result):
    expected_return: float
    optimal_return: float
    random_return: float


class _Privacy(Result):
    epsilon: float
    delta: float
    privacy_unit: str
    """What ε protects: "reward", "weights", "parameters", "transition", "user", "record" or
    "none"."""


class _Weights(Result):
    weights: dict[str, float] | None = None
    """Where the reward has named parts: their recovered weights."""
    weights_have_scale: bool | None = None
    cosine: float | None = None
    chance_cosine: float | None = None


class _Trained(_Privacy):
    method: str
    seed: int | None
    """None if it was secret."""
    simulation: bool
    """Whether the run only simulates its method, and protects nothing."""
    not_covered: list[str] | None = None
    """Of a private run: the figures that come from the secret without noise."""
    sigma: float
    status: str
    guarantee: str
    note: str


class Run(_Returns, _Trained):
    """A policy that was trained in a finite world."""

    policy: Ints
    """Per state, its action's place in `world.actions`."""
    q_values: Floats | None = None
    """[state, action]. PPO has none."""
    map: str
    sensitivity: float | None = None
    normalized_return: float
    """0 for random play, and 1 for the optimum."""
    optimal_actions: float
    test_return: float
    fallback: str | None = None
    """It is "rdp" where that accountant set the noise, since pld could do no better."""


class EnvRun(_Trained):
    """A policy that was trained in a simulated world."""

    weights: Weights
    """A state_dict for a torch.nn.Sequential. To act, give `out` and open it with `load_policy`."""
    activation: str
    env: str
    expected_return: float
    random_return: float
    steps: int
    users: int | None = None


class Attack(_Returns, _Weights):
    """A reward that was recovered. Each measure stands beside its chance level."""

    reward: Floats
    """For entering each state."""
    action_rewards: Floats | None = None
    map: str
    attack: str
    objective: float
    optimal_actions: float
    degenerate: bool
    correlation: float
    chance_correlation: float
    l1: float
    chance_l1: float
    l2: float
    chance_l2: float
    linf: float
    chance_linf: float
    sign_changes: float
    chance_sign_changes: float
    starc: float
    chance_starc: float
    p_value: float
    verdict: str
    assumption: str


class RewardPair(Result):
    """Two neighbouring rewards."""

    rewards: Floats
    """The two, each in the shape of `world.rewards`."""
    map: str
    distance: float
    contested_state: int | str
    offset: float
    magnified: bool


class Audit(_Privacy):
    """A lower bound on a trainer's real ε."""

    exceeds_claim: bool
    verdict: str
    epsilon_lower: float
    """With 95% confidence, the real ε is at least this."""
    epsilon_gaussian: float
    """A tighter bound, which holds if the noise is Gaussian."""
    epsilon_limit: float
    """The most that so many trials could have shown."""
    epsilon_reach: float
    epsilon_gaussian_reach: float
    rests_on_gaussian: bool
    confidence: float
    canaries: list[Row] | None = None
    """In an audit of users or parameters: each canary's own bounds."""
    fault: str | None = None
    map: str | None = None
    trials: int
    failed_runs: int
    scored_runs: list[int]
    errors: list[int]
    method: str | None = None
    seed: int | None = None
    sigma: float | None = None
    noise_scale: float | None = None
    pilot_runs: int | None = None
    rewards: Floats | None = None
    distance: float | None = None
    contested_state: int | str | None = None
    offset: float | None = None
    magnified: bool | None = None


class _Guarantee(_Privacy):
    sensitivity: float
    neighbours: str
    """Which two secrets ε keeps from being told apart."""
    public: str
    mechanism: str
    sigma: float
    discount: float
    version: str


class Certificate(_Guarantee):
    """What a PrivateLearner's ε does and does not cover."""

    users: int
    covers: str
    does_not_cover: str


class Release(_Guarantee):
    """A policy to publish, with the terms of its guarantee."""

    policy: Any
    """An action per state. From a finite log, a dictionary of the states that have a better
    action. From a log with features or a simulator, a Policy."""
    certificate: dict[str, Any]
    """As in certificate.json."""
    protect: dict[str, float] | None = None
    protected: dict[str, float] | None = None
    """Of a simulator: the change of each parameter that ε covers."""
    noise: dict[str, float] | None = None
    noisy_parameters: dict[str, float] | None = None
    """The values that the policy was trained on. ε covers them, and the return there."""
    noisy_return: float | None = None
    shares: dict[str, float] | None = None
    visits_per_user: int | None = None
    threshold: float | None = None
    rarest_loss_seen: float | None = None
    """A loss that fewer of an action's users met may have been missed."""
    reward_step: float | None = None
    kind: str | None = None
    """Of a log: finite, finite-bandit, bandit or sequential."""
    logged_value: float | None = None
    value: float | None = None
    """Of the released policy, on users who were held out. None without a sound estimate."""
    value_low: float | None = None
    value_high: float | None = None
    verdict: str | None = None
    """better, worse or undecided."""
    summary: str | None = None
    out: str | None = None


class Preview(Result):
    """What releases would be worth. None of it is private."""

    expected_return: float
    random_return: float
    sigma: float
    releases: int
    return_low: float
    return_high: float
    optimal_return: float | None = None
    normalized_return: float | None = None
    public_return: float | None = None
    """In a simulator: that of training on the public values, which gives nothing away."""
    unprotected_return: float | None = None
    public_values: dict[str, float] | None = None
    standard_error: float | None = None
    """Of the difference between a release's return and the public one."""
    failed_releases: int | None = None
    summary: str


class Hidden(Result):
    """The best policy that passes for a reference one."""

    policy: Floats
    """[state, action]: its probabilities."""
    expected_return: float
    kl: float
    """The evidence that it gives an eavesdropper, in nats."""
    lambda_: float
    gain_kept: float
    cost: float
    detection: list[Row]
    map: str
    optimal_return: float
    reference_return: float
    summary: str


class Frontier(Result):
    """The best return at each level of evidence. With `out`, a notebook shows the page."""

    frontier: list[Row]
    map: str
    optimal_return: float
    reference_return: float
    out: str | None = None

    def _repr_html_(self) -> str | None:
        return _framed(self.out)


class Eavesdrop(Result):
    """How well two agents can be told apart."""

    tells_apart: bool
    may_be_drift: bool
    """The two runs are told apart, but slow drift could do as much. Nobody is cleared."""
    verdict: str
    auc: float
    auc_low: float
    auc_high: float
    chance_auc: float
    windows: list[Row]
    variables: list[str]
    episodes: list[int]
    held_out_episodes: list[int]
    median_steps: list[float]
    length_auc: float
    kl_histogram: float
    chance_kl_histogram: float
    kl_histogram_left_out: str | None
    left_out_columns: list[str]
    classifier: str
    """The one that was chosen, without the held-out episodes."""
    notes: list[str]


class Account(_Privacy):
    """DP-SGD's noise, and the ε that it gives."""

    sigma: float
    accountant: str
    sample_rate: float
    steps: int
    fallback: str | None
    """It is "rdp" where that accountant gave ε, since the one asked for could do no better."""


class SweepSize(Result):
    """What a sweep would take. The bytes are estimates."""

    runs: int
    memory_bytes: int
    device_memory_bytes: int
    disk_bytes: int
    peak_disk_bytes: int


class _Page(Result):
    report: str
    """The path of its page."""

    def _repr_html_(self) -> str | None:
        return _framed(self.report)


class Report(_Page):
    """A page of findings and figures, which a notebook shows."""

    findings: list[str]
    figures: list[str]
    tables: list[list[Row]]
    plot: Row | None


class Demo(_Page):
    """A small version of each study. A notebook shows their report."""

    identity: Row
    reward: Row
    control: Row


class Info(Result):
    """What this build holds, and what this machine offers it."""

    version: str
    build: str
    compilers: str
    backends: list[Row]
    kernels: list[Row]
    presets: list[Row]
    methods: list[Row]
    attacks: list[Row]
    accountants: list[Row]
    maps: list[Row]
    envs: list[Row]
    env_methods: list[Row]
