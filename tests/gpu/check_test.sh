#!/usr/bin/env bash
# What check.sh makes of each outcome of the sanitizer, with stand-ins for all that it runs.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/bin"
cp "$(dirname "$0")/check.sh" "$work/"
for program in tacit tacit-bench tacit-tests tacit-cublas-tests python3; do
  ln -s "$(type -P true)" "$work/bin/$program"
done

# Takes the sanitizer's body, and prints the check's exit status.
status_with() {
  printf '#!/usr/bin/env bash\n%s\n' "$1" >"$work/bin/compute-sanitizer"
  chmod +x "$work/bin/compute-sanitizer"
  PATH=$work/bin:$PATH bash "$work/check.sh" >/dev/null && echo 0 || echo $?
}

set -x
[ "$(status_with 'exit 0')" = 0 ]
[ "$(status_with 'echo Device not supported; exit 255')" = 77 ]
[ "$(status_with '[[ $* == *--count ]]')" = 1 ]
