#!/usr/bin/env bash
# Tests the wheel of a build: run.sh BUILD [ARGUMENTS OF PYTEST]
set -euo pipefail
source "$(dirname "$0")/with_wheel.sh" "$1" .venv
"$python" -m pytest -q "$source/tests/python" "${@:2}"
