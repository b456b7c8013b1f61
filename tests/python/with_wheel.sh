# Sourced by a test: with_wheel.sh BUILD ENVIRONMENT. It moves to an empty folder, and there `python`
# is that environment's, with the build's wheel on its path.
build=$(realpath "$1")
source=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
python=$source/$2/bin/python
wheel=$(echo "$build"/wheel/*.whl)
if [ ! -x "$python" ] || [ ! -f "$wheel" ]; then
  echo "skipped: run 'make wheel pytorch' first" && exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$python" -m zipfile --extract "$wheel" site
export PYTHONPATH=$work/site PYTHONDONTWRITEBYTECODE=1 TACIT_PROGRAM=$build/tacit
export TACIT_FAKE_DRIVER=$build/tests/fake-driver
