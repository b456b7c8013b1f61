"""The manual's generated pages and its links. test_docs.py runs its code."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.S | re.M)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    return broken


def test_every_link_resolves():
    pages = [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").rglob("*.md")]
    assert [(page.name, link) for page in pages for link in broken_links(page)] == []


def test_a_missing_page_or_heading_is_found():
    page = Path("page.md")
    page.write_text(
        "# A world's file\n```sh\n# A comment\n```\n"
        "[good](page.md#a-worlds-file) [lost](other.md) [in code](#a-comment)"
    )
    assert broken_links(page) == ["other.md", "#a-comment"]


def test_the_reference_is_current():
    folder = ROOT / "docs/reference"
    script = [sys.executable, folder / "generate.py", os.environ["TACIT_PROGRAM"], "--out", "."]
    subprocess.run(script, check=True)
    fresh = {page.name: page.read_bytes() for page in Path().glob("*.md")}
    stored = {page.name: page.read_bytes() for page in folder.glob("*.md")}
    assert fresh and fresh == stored, "run `make reference`"
