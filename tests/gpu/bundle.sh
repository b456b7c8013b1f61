#!/usr/bin/env bash
# Packs what check.sh needs for a GPU machine with no network: bundle.sh BUILD BUNDLE
set -euo pipefail
build=$1
bundle=$2
here=$(dirname "$0")

rm -rf "$bundle"
mkdir -p "$bundle"/{bin,lib,python}
cp "$build"/{tacit,tacit-bench,tacit-cublas-peer,tests/tacit-tests,tests/tacit-cublas-tests} "$bundle/bin/"
cp -r "$here/../reference" "$here/check.sh" "$here/../../bench/profile.sh" "$bundle/"
mkdir "$bundle/peers"
cp "$here"/../../bench/peers/*.{py,h} "$bundle/peers/"
# The C library belongs to that machine. So does cuBLAS, which is ten times the size of the bundle.
ldd "$bundle"/bin/* | awk '$2 == "=>" && $3 ~ /^\// { print $3 }' | sort -u |
  grep -Ev '/lib(c|m|dl|rt|pthread|cublas|cublasLt)\.so' |
  while read -r library; do cp -Lf "$library" "$bundle/lib/"; done
strip "$bundle"/bin/* "$bundle"/lib/*

# That machine's Python is not known. Only dm-tree has compiled code, with a name for each version.
carried=$here/../../bench/peers/carried.txt
wheels=$build/carried-wheels/$(cksum <"$carried" | cut -d ' ' -f 1)
download() {
  python3 -m pip download --quiet --disable-pip-version-check --retries 1 --no-deps --only-binary=:all: \
    --platform manylinux_2_28_x86_64 --platform manylinux2014_x86_64 --dest "$wheels.part" "$@"
}
download_all() {
  local version
  download --python-version 3.12 --requirement "$carried" || return
  for version in 3.11 3.13 3.14; do download --python-version $version dm-tree || return; done
  mv "$wheels.part" "$wheels"
}
if [ -d "$wheels" ] || download_all; then
  for wheel in "$wheels"/*.whl; do python3 -m zipfile --extract "$wheel" "$bundle/python"; done
else
  echo "pip could not download rejax and gymnax, so this bundle needs the GPU machine's own." >&2
fi

# Each program holds the same GPU code, which a window this long stores once.
tar -C "$bundle" --sort=name --mtime=2020-01-01 -c bin lib python | xz -T1 --lzma2=preset=1,dict=64MiB >"$bundle/bin.tar.xz"
rm -r "${bundle:?}"/{bin,lib,python}

megabytes=$(du -sm "$bundle" | cut -f1)
echo "$bundle: $megabytes MB"
[ "$megabytes" -lt 50 ]
