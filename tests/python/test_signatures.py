"""The signatures are written by hand, so these hold them to the verbs' tables of options."""

import inspect

import pytest

import tacit
from tacit import _core

FUNCTIONS = {
    "audit": [tacit.audit, tacit.neighbouring_rewards, tacit.audit_policies],
    "info": [tacit.info, tacit.list_settings],
    "release": [tacit.release, tacit.preview_release],
    "sweep": [tacit.sweep, tacit.dry_run],
}
# A World has these, and the keyword settings has "set".
OF_A_WORLD = {"map", "mdp", "wind", "rewards", "discount", "weights", "rename", "set"}
# What Python says in another way: by the function, by an argument's type, or by its result.
ONLY_FLAGS = {
    "audit": {"method", "policies", "scores", "write-pair"},
    "check": {"env"},
    "info": {"settings"},
    "release": {"env", "preview"},
    "report": {"folders"},
    "sweep": {"dry-run"},
    "train": {"env", "q-values"},
}
ONLY_KEYWORDS = {
    "audit": {"first", "second", "processes", "logs", "user", "features"},
    "report": {"results"},
    "sweep": {"processes"},
}


def parameters_of(verb):
    functions = FUNCTIONS.get(verb) or [getattr(tacit, verb)]
    return [one for each in functions for one in inspect.signature(each).parameters.values()]


def option_of(parameter):
    return parameter.name.rstrip("_").replace("_", "-")


@pytest.mark.parametrize("verb", _core.list_options())
def test_each_option_is_a_keyword_and_each_keyword_an_option(verb):
    options = set(_core.list_options()[verb])
    keywords = set(map(option_of, parameters_of(verb)))
    shared = set(tacit.Options.__annotations__) if "options" in keywords else set()
    elsewhere = OF_A_WORLD if "set" in options else set()
    assert options - keywords - shared - elsewhere == ONLY_FLAGS.get(verb, set())
    assert keywords - options - {"options"} == ONLY_KEYWORDS.get(verb, set())


@pytest.mark.parametrize("verb", _core.list_options())
def test_no_signature_repeats_a_default(verb):
    defaults = _core.list_options()[verb]
    for parameter in parameters_of(verb):
        # An audit of a function tries large rewards unless it is told not to.
        if option_of(parameter) in defaults and parameter.name != "magnify":
            assert parameter.default in (None, False, (), inspect.Parameter.empty), parameter
