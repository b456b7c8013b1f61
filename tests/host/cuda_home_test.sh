#!/usr/bin/env bash
# NVRTC works from a toolkit that only CUDA_HOME names: cuda_home_test.sh TESTS TOOLKIT_LIBRARIES
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/lib64"
ln -s "$2"/libnvrtc*.so.* "$work/lib64/"

# The loader is told to forget the system's libraries, among which a toolkit may be.
loader=$(readelf --program-headers "$1" | sed -n 's/.*interpreter: \(.*\)]/\1/p')
CUDA_HOME=$work TACIT_CACHE=$work/cache LD_LIBRARY_PATH='' LD_DEBUG=libs LD_DEBUG_OUTPUT=$work/loaded \
  "$loader" --inhibit-cache "$1" --test-case='a world may use the common parts*'
grep -h "calling init: $work/lib64/libnvrtc-builtins" "$work"/loaded.*
