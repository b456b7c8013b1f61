import inspect
from pathlib import Path

import numpy as np
from pages import run_page

import tacit


def test_the_readme():
    assert run_page("README.md")["check"].verdict == "leaks"


def test_the_manual():
    page = run_page("docs/python.md")
    assert len(page["table"]) == 16


def test_the_audit_tutorial():
    page = run_page("docs/tutorials/audit-a-mechanism.md")
    assert page["broken"].exceeds_claim and 4.5 < page["broken"].epsilon_lower < 6
    assert not page["mended"].exceeds_claim
    assert set(page["table"].method) == {"noisy_mean", "vi-dp-bellman", "dqn-dp-adam"}


def test_the_method_tutorial():
    page = run_page("docs/tutorials/your-own-method.md")
    assert len(page["table"]) == 6 * (3 + 1)
    returns = {row["method"]: row["return"] for row in page["report"].tables[0]}
    assert returns["search"] > 400 and "search.spread" in Path("table.tex").read_text()
    assert Path("spread.pdf").exists()


def test_the_learner_tutorial():
    # Its noise is secret, so a run may be unlucky. Four in a row are not.
    page = "docs/tutorials/learn-from-users.md"
    assert any(np.mean(run_page(page)["returns"]) >= 450 for _ in range(4))


def test_the_log_tutorial():
    page = run_page("docs/tutorials/learn-from-a-log.md")
    released = page["released"]
    assert (released.verdict, page["offer"]) == ("better", "mail")
    assert abs(released.logged_value - 0.22) < 0.03 and abs(released.value - 0.33) < 0.06


def test_all_that_is_public_has_a_docstring():
    public = [getattr(tacit, name) for name in tacit.__all__]
    for kind in (tacit.World, tacit.PrivateLearner, tacit.Policy):
        public += [member for name, member in inspect.getmembers(kind) if name[0] != "_"]
    assert [member for member in public if not member.__doc__] == []
