"""What does a trained policy give away, and what does hiding it cost?

>>> import tacit
>>> world = tacit.World.from_map("5x5-ring")
>>> run = tacit.train(world, "vi")
>>> tacit.check(world, policy=run.policy).verdict
'leaks'

Each command of the `tacit` program is a function here, and its JSON keys are the attributes of the
result. Bad input raises ValueError, with the message that the command would give.
"""

from . import _core
from ._audit import audit, audit_policies, neighbouring_rewards
from ._calls import Notice, Options, Progress
from ._check import Check, EnvCheck, LogCheck, check
from ._history import History
from ._learner import Episode, PrivateLearner
from ._make_vec import make_vec
from ._plot import plot
from ._policy import Policy
from ._policy_files import load_policy
from ._release import preview_release, release
from ._results import (
    Account,
    Attack,
    Audit,
    Certificate,
    Demo,
    Eavesdrop,
    EnvRun,
    Frontier,
    Hidden,
    Info,
    Preview,
    Release,
    Report,
    Result,
    RewardPair,
    Row,
    Run,
    SweepSize,
)
from ._sweep import demo, dry_run, merge, read_results, report, sweep
from ._trainers import Trainer
from ._verbs import (
    account,
    attack,
    eavesdrop,
    gaussian_noise,
    hide,
    info,
    list_settings,
    train,
)
from ._world import World

__version__: str = _core.version

__all__ = [
    "Account",
    "Attack",
    "Audit",
    "Certificate",
    "Check",
    "Demo",
    "Eavesdrop",
    "EnvCheck",
    "EnvRun",
    "Episode",
    "Frontier",
    "Hidden",
    "History",
    "Info",
    "LogCheck",
    "Notice",
    "Options",
    "Policy",
    "Preview",
    "PrivateLearner",
    "Progress",
    "Release",
    "Report",
    "Result",
    "RewardPair",
    "Row",
    "Run",
    "SweepSize",
    "Trainer",
    "World",
    "account",
    "attack",
    "audit",
    "audit_policies",
    "check",
    "demo",
    "dry_run",
    "eavesdrop",
    "gaussian_noise",
    "hide",
    "info",
    "list_settings",
    "load_policy",
    "make_vec",
    "merge",
    "neighbouring_rewards",
    "plot",
    "preview_release",
    "read_results",
    "release",
    "report",
    "sweep",
    "train",
]
