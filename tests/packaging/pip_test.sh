#!/usr/bin/env bash
# Opt-in, since each builds all of tacit again: pip from the checkout, and from its last commit.
set -euo pipefail
source=$(realpath "$(dirname "$0")/../..")
for given in "$source" "git+file://$source"; do
  bash "$source/tests/packaging/use_package.sh" "$given"
done
