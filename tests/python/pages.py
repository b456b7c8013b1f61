"""Runs the Python of a page of the docs."""

import re
from pathlib import Path


def run_page(name):
    """Returns its variables."""
    text = (Path(__file__).parents[2] / name).read_text()
    blocks = re.findall(r"^```python\n(.*?)^```", text, re.S | re.M)
    assert blocks
    variables = {"__name__": "__main__"}
    exec(compile("\n".join(blocks), name, "exec"), variables)
    return variables
