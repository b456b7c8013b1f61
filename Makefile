# A thin front for CMake. Pass options through, as in: make CMAKE_FLAGS=-DTACIT_CUDA=OFF
BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
GENERATOR := $(if $(wildcard $(BUILD)/CMakeCache.txt),,$(if $(shell command -v ninja),-G Ninja))
COMPILE = cmake --build $(BUILD) --parallel $(JOBS) --target

.PHONY: all configure demo test bench lint format gpu-bundle gpu-check clean

all: configure
	$(COMPILE) tacit tacit-bench

configure:
	cmake -S . -B $(BUILD) $(GENERATOR) $(CMAKE_FLAGS)

demo: all
	$(BUILD)/tacit demo --out results/demo

test: configure
	$(COMPILE) tacit tacit-bench tacit-all-tests
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error

bench: all
	$(BUILD)/tacit-bench

lint: configure
	.ci/lint $(BUILD) $(JOBS)

format:
	git ls-files -co --exclude-standard '*.h' '*.cpp' '*.cu' | xargs clang-format -i

gpu-bundle: configure
	$(COMPILE) tacit tacit-bench tacit-gpu-tests
	tests/gpu/bundle.sh $(BUILD) gpu-bundle

# A bundle that was carried to this machine is used as it is. Where there is a build, it is renewed.
gpu-check: $(if $(wildcard $(BUILD)/CMakeCache.txt),gpu-bundle,$(if $(wildcard gpu-bundle/check.sh),,gpu-bundle))
	bash gpu-bundle/check.sh

clean:
	rm -rf $(BUILD) gpu-bundle
