"""Writes the reference of flags and settings, from the tables that the program carries."""

import argparse
import itertools
import json
import re
import subprocess
from pathlib import Path
from typing import Any

NOTE = "`make reference` writes this page from `{}`, so change the program and not the page."


def ask(program: str, *arguments: str) -> str:
    ended = subprocess.run([program, *arguments], stdout=subprocess.PIPE, check=True)
    return ended.stdout.decode()


def verb_section(program: str, verb: str) -> str:
    lines = [line.rstrip() for line in ask(program, verb, "--help").splitlines()]
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
    # The usage line begins with the path by which the program was called.
    return f"## {verb}\n\n```text\n{text.replace(f'{program} {verb}', f'tacit {verb}')}\n```"


def commands_page(program: str) -> list[str]:
    listing = ask(program, "--help").split("SUBCOMMANDS:")[1]
    verbs = re.findall(r"^  (\w[\w-]*) ", listing, re.M)
    return [
        "# Commands",
        NOTE.format("tacit VERB --help") + " Defaults are in brackets.",
        " · ".join(f"[{verb}](#{verb})" for verb in verbs),
        *(verb_section(program, verb) for verb in verbs),
    ]


def setting_row(setting: dict[str, Any]) -> str:
    default = setting["default"]
    shown = "" if default is None else f"`{json.dumps(default, ensure_ascii=False)}`"
    cells = [f"`{setting['key']}`", shown, setting["meaning"], setting["accepts"]]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def settings_page(program: str) -> list[str]:
    settings = json.loads(ask(program, "info", "--settings", "--json"))["settings"]
    head = ["| Key | Default | Meaning | Takes |", "|---|---|---|---|"]
    tables = {
        study: "\n".join([*head, *map(setting_row, rows)])
        for study, rows in itertools.groupby(settings, lambda setting: setting["study"])
    }
    return [
        "# Settings",
        NOTE.format("tacit info --settings"),
        "Give a key in [a study's file](../usage.md#studies), or with `--set KEY=VALUE`."
        " Each kind of study has its own.",
        " · ".join(f"[{study}](#{study.replace(' ', '-')})" for study in tables),
        *(f"## {study}\n\n{table}" for study, table in tables.items()),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="such as build/tacit")
    parser.add_argument("--out", type=Path, default=Path(__file__).parent, help="the pages' folder")
    given = parser.parse_args()
    for name, page in {"commands.md": commands_page, "settings.md": settings_page}.items():
        (given.out / name).write_text("\n\n".join(page(given.program)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
