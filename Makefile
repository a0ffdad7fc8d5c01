# The everyday commands. CMake does the building.
#
#   make            build/voxcl and the libraries
#   make demo       segment, measure and preview a phantom, or INPUT=file
#   make test       the C tests and most of the Python tests, in about 12 minutes on two cores
#   make test-all   those and the rest, which alone are test-extra; ARGS= chooses among them
#   make test-races many threads under ThreadSanitizer, in a build of its own
#   make test-pip   each way to install with pip; it needs pip's index
#   make test-scipy the tests of scipy.ndimage, with voxcl.ndimage put in; ARGS= goes to pytest
#   make test-drivers  every operation on the DRIVERS= that scripts/with-driver fetches
#   make test-ports    run the builds for Windows and arm64; make ports only compiles, for macOS too
#   make test-napari   the plug-in in a real napari, which is installed in .venv-napari
#   make wheel      a self-contained wheel in dist/
#   make fuzz       each fuzz target, or TARGETS=, for FUZZ_SECONDS= of processor time
#   make bench      the benchmark, beside its peers; ARGS= goes to it
#   make lint       formatters, linters and the type checker
#   make format     reformat the sources
#   make generate   rewrite the files that come from the registry of operations
#   make baselines  add new public names to the baselines of the interface
#   make pictures   remake the pictures of docs/recipes.md
#   make install    into PREFIX
#
# demo, test, fuzz, bench, lint and format first install what they lack. PYTHON= uses that interpreter
# and its packages instead of .venv, and OPTIONS= goes to CMake.

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
FUZZ_SECONDS ?= 300
DRIVERS ?= intel pocl rusticl rusticl-new
PYTHON = .venv/bin/python

export VOXCL_BUILD = $(abspath $(BUILD))
MAKEFLAGS += --no-print-directory

setup = scripts/setup $(if $(filter file,$(origin PYTHON)),,--no-venv)
configure = cmake -S . -B $(BUILD) $(OPTIONS)
build = cmake --build $(BUILD) --parallel $(JOBS)
pytest = $(PYTHON) -m pytest -n $(JOBS) --dist worksteal

.PHONY: all demo test test-all test-extra test-c test-races test-pip test-scipy test-drivers test-napari ports test-ports wheel fuzz bench lint format generate baselines pictures install clean

all:
	@$(configure) && $(build)

demo:
	@$(setup) build
	@$(configure) && $(build)
	@scripts/demo $(BUILD) "$$INPUT"

test: test-c
	$(pytest) -m "not extra"

test-all: test
	@$(MAKE) test-extra

test-extra:
	@$(setup) build test
	@$(configure) -DVOXCL_TESTS=ON && $(build)
	$(pytest) -m extra --keep-caches $(ARGS)

test-c:
	@$(setup) build test
	@$(configure) -DVOXCL_TESTS=ON -DVOXCL_TEST_PYTHON=$(PYTHON) && $(build)
	cd $(BUILD) && ctest --parallel $(JOBS) --output-on-failure --no-tests=error

test-races: override BUILD := $(BUILD)-threads
test-races:
	@$(setup) build test
	@$(configure) -DVOXCL_TESTS=ON -DVOXCL_SANITIZE_THREADS=ON && $(build) --target test_threads
	cd $(BUILD) && ctest -R test_threads --output-on-failure --no-tests=error

test-pip:
	@$(setup) build test wheel
	$(PYTHON) -m pytest -n $(JOBS) tests/packaging

test-scipy:
	@$(setup) build test
	@$(configure) && $(build)
	PYTHONPATH=$(BUILD)/python $(PYTHON) tests/scipy_suite $(ARGS)

# llvmpipe would optimise each of the CPU's kernels for minutes.
test-drivers:
	@$(setup) build test drivers
	@$(configure) && $(build)
	for driver in $(DRIVERS); do \
		scripts/with-driver $$driver $(pytest) tests/drivers -k gpu-shape && \
		GALLIVM_PERF=nopt scripts/with-driver $$driver $(pytest) tests/drivers -k cpu-shape || exit; \
	done

test-napari:
	@$(setup) build napari
	@$(configure) && $(build)
	xvfb-run --auto-servernum --server-args='-screen 0 1600x1100x24' \
		$(if $(filter file,$(origin PYTHON)),.venv-napari/bin/python,$(PYTHON)) -m pytest tests/napari $(ARGS)

ports:
	@$(setup) build cross
	scripts/port windows
	scripts/port macos

test-ports: ports
	@$(setup) test ports
	@$(configure) && $(build)
	scripts/port arm64
	$(pytest) tests/ports

wheel:
	@$(setup) build wheel
	scripts/wheel dist

fuzz: override BUILD := $(BUILD)-fuzz
fuzz:
	@$(setup) build test fuzz
	@CC=clang $(configure) -DVOXCL_TESTS=ON -DVOXCL_SANITIZE=ON -DVOXCL_FUZZ=ON \
		-DCMAKE_C_FLAGS_RELWITHDEBINFO='-O1 -gline-tables-only' && $(build) --target fuzzers
	$(PYTHON) tests/fuzz/seeds $(BUILD)/voxcl $(BUILD)/tests/fuzz/seeds
	scripts/fuzz $(BUILD) $(FUZZ_SECONDS) $(TARGETS)

bench:
	@$(setup) build bench
	@$(configure) && $(build)
	$(PYTHON) -m bench $(ARGS)

lint:
	@$(setup) build test lint
	@$(configure) -DVOXCL_TESTS=ON && $(build)
	@scripts/lint $(PYTHON) $(BUILD)

format:
	@$(setup) lint
	@scripts/lint --format $(PYTHON)

generate:
	@$(configure) && $(build) --target voxcl_command
	python3 -m scripts.generate $(BUILD)/voxcl

baselines:
	@$(setup) build test
	@$(configure) && $(build)
	$(PYTHON) -m scripts.baselines $(BUILD)

pictures:
	@$(setup) build test
	@$(configure) && $(build)
	PATH="$(VOXCL_BUILD):$$PATH" $(PYTHON) -m scripts.pictures

install:
	@$(configure) && $(build)
	cmake --install $(BUILD) --prefix $(PREFIX)

clean:
	rm -rf $(BUILD)
