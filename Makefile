# A thin front for CMake. Pass options through, as in: make CMAKE_FLAGS=-DTACIT_CUDA=OFF
BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
# The cards to build for: auto, here, all, or a list such as "80 90". A build keeps its last choice.
GPUS ?=
ARGS ?=
FUZZ_SECONDS ?= 60
GENERATOR := $(if $(wildcard $(BUILD)/CMakeCache.txt),,$(if $(shell command -v ninja),-G Ninja))
COMPILE = cmake --build $(BUILD) --parallel $(JOBS) --target

.PHONY: all configure demo test bench profile package python pytorch lint format fuzz test-slurm \
  test-fetch gpu-bundle gpu-check clean

all: configure
	$(COMPILE) tacit tacit-bench tacit_library

configure:
	cmake -S . -B $(BUILD) $(GENERATOR) $(if $(GPUS),"-DTACIT_GPUS=$(GPUS)") $(CMAKE_FLAGS)

demo: GPUS := $(or $(GPUS),$(if $(wildcard $(BUILD)/CMakeCache.txt),,here))
demo: configure
	$(COMPILE) tacit
	$(BUILD)/tacit demo --out results/demo

test: configure
	$(COMPILE) tacit tacit-bench tacit-all-tests
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error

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

# For the Python examples and the linters.
python: .venv/installed
.venv/installed: examples/requirements.txt
	python3 -m venv .venv
	.venv/bin/pip install --quiet -r examples/requirements.txt 'ruff>=0.12,<1' 'mypy>=1.15,<3'
	touch $@

# For the example that plays weights. conda-forge's CPU build is a fraction of the size of pip's.
pytorch: .venv-torch/installed
.venv-torch/installed:
ifneq ($(shell command -v micromamba),)
	micromamba create --yes --quiet --prefix $(CURDIR)/.venv-torch --override-channels \
	  --channel conda-forge 'pytorch-cpu>=2' 'gymnasium>=1' safetensors
else
	python3 -m venv .venv-torch
	.venv-torch/bin/pip install --quiet torch -r examples/requirements.txt
endif
	touch $@

lint: configure python
	.ci/lint $(BUILD) $(JOBS)

format: python
	git ls-files -co --exclude-standard '*.h' '*.cpp' '*.cu' ':!tests/stored' | xargs clang-format -i
	.venv/bin/ruff format --quiet

# These three are left out of `make test`: each takes minutes, or root.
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

gpu-bundle: configure
	$(COMPILE) tacit tacit-bench tacit-gpu-tests
	tests/gpu/bundle.sh $(BUILD) gpu-bundle

# A bundle that was carried to this machine is used as it is. Where there is a build, it is renewed.
gpu-check: $(if $(wildcard $(BUILD)/CMakeCache.txt),gpu-bundle,$(if $(wildcard gpu-bundle/check.sh),,gpu-bundle))
	bash gpu-bundle/check.sh

clean:
	rm -rf $(BUILD) build-fuzz gpu-bundle
