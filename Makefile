# A thin front for CMake. Pass options through, as in: make CMAKE_FLAGS=-DTACIT_CUDA=OFF
BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
# The cards to build for: auto for those in this machine, all, or a list such as "80 90". A build keeps
# its last choice.
GPUS ?=
ARGS ?=
FUZZ_SECONDS ?= 60
GENERATOR := $(if $(wildcard $(BUILD)/CMakeCache.txt),,$(if $(shell command -v ninja),-G Ninja))
COMPILE = cmake --build $(BUILD) --parallel $(JOBS) --target
# From the objects in the build folder.
PACK_WHEEL = rm -rf $(BUILD)/wheel && .venv/bin/pip wheel --quiet --no-deps --no-build-isolation \
  --config-settings build-dir=$(BUILD) --wheel-dir $(BUILD)/wheel .

.PHONY: all configure configure-python demo test wheel bench profile package python pytorch lint \
  format reference fuzz test-slurm test-fetch test-pip gpu-bundle gpu-check clean

all: configure
	$(COMPILE) tacit tacit-bench tacit_library

configure:
	cmake -S . -B $(BUILD) $(GENERATOR) $(if $(GPUS),"-DTACIT_GPUS=$(GPUS)") $(CMAKE_FLAGS)

configure-python: configure python
	cmake $(BUILD) -DTACIT_PYTHON=ON -DPython_EXECUTABLE=$(CURDIR)/.venv/bin/python

demo: configure
	$(COMPILE) tacit
	$(BUILD)/tacit demo --out results/demo

test: configure-python
	$(COMPILE) tacit tacit-bench tacit_python tacit-all-tests
	$(PACK_WHEEL)
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error

wheel: configure-python
	$(COMPILE) tacit_python
	$(PACK_WHEEL)

# ARGS are those of bench/peers/compare.py, such as --presets.
bench: all
	$(COMPILE) tacit-cublas-peer
	$(BUILD)/tacit-bench
	bench/peers/run.sh $(BUILD) --json $(BUILD)/bench.json --plot $(BUILD)/bench.svg $(ARGS)

# ARGS are those of tacit-bench.
profile: all
	bench/profile.sh $(BUILD)/tacit-bench $(BUILD)/profile $(ARGS)

package: GPUS := $(or $(GPUS),all)
package: all
	cpack --config $(BUILD)/CPackConfig.cmake

# For building the wheel, and for its tests, the examples and the linters.
python: .venv/installed
.venv/installed: examples/requirements.txt tests/python/requirements.txt
	python3 -m venv .venv
	.venv/bin/pip install --quiet -r tests/python/requirements.txt
	touch $@

# For the example and the tutorial that use PyTorch. conda-forge's CPU build is a fraction of the size
# of pip's. Its Python must be the one that the wheel is for.
pytorch: .venv-torch/installed
.venv-torch/installed:
ifneq ($(shell command -v micromamba),)
	micromamba create --yes --quiet --prefix $(CURDIR)/.venv-torch --override-channels \
	  --channel conda-forge pip 'pytorch-cpu>=2' \
	  python=$$(python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])')
else
	python3 -m venv .venv-torch
endif
	.venv-torch/bin/python -m pip install --quiet stable-baselines3 safetensors joblib narwhals tqdm pytest
	touch $@

lint: configure-python
	.ci/lint $(BUILD) $(JOBS)

format: python
	git ls-files -co --exclude-standard '*.h' '*.cpp' '*.cu' '*.cuh' ':!tests/stored' | xargs clang-format -i
	.venv/bin/ruff format --quiet

# The manual's pages of flags and settings.
reference: configure
	$(COMPILE) tacit
	python3 docs/reference/generate.py $(BUILD)/tacit

# These four are left out of `make test`: each takes minutes, or root.
fuzz:
	$(MAKE) configure BUILD=build-fuzz CMAKE_FLAGS="-DCMAKE_CXX_COMPILER=clang++ -DTACIT_CUDA=OFF \
	  -DCMAKE_BUILD_TYPE=None '-DCMAKE_CXX_FLAGS=-g1 -fno-sanitize-recover=all \
	  -fsanitize=fuzzer-no-link,address,undefined'"
	cmake --build build-fuzz --parallel $(JOBS) --target tacit-fuzz
	tests/fuzz/run.sh build-fuzz $(FUZZ_SECONDS)

test-slurm: all
	tests/slurm/test.sh $(BUILD)

test-fetch:
	tests/packaging/fetch_test.sh $(CMAKE_FLAGS)

test-pip:
	tests/packaging/pip_test.sh

# A bundle is for another machine's card, so it takes all of them where none is chosen or found.
HAS_CARDS = $(shell grep -s '^TACIT_GPUS:.*=[0-9]' $(BUILD)/CMakeCache.txt || nvidia-smi -L 2>/dev/null | grep ^GPU)
gpu-bundle: GPUS := $(or $(GPUS),$(if $(HAS_CARDS),,all))
gpu-bundle: configure
	$(COMPILE) tacit tacit-bench tacit-gpu-tests
	tests/gpu/bundle.sh $(BUILD) gpu-bundle

# A bundle that was carried to this machine is used as it is. Where there is a build, it is renewed.
# ARGS are those of check.sh, such as second.
gpu-check: $(if $(wildcard $(BUILD)/CMakeCache.txt),gpu-bundle,$(if $(wildcard gpu-bundle/check.sh),,gpu-bundle))
	bash gpu-bundle/check.sh $(ARGS)

clean:
	rm -rf $(BUILD) build-fuzz gpu-bundle
