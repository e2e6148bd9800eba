# Needs only git, make and Python 3.11 or later. uv and the environments stay inside this folder.
PYTHON ?= python3
CORES ?= all
VENV ?= .venv
UV := .tools/bin/uv
SYNC := $(UV) sync --locked --inexact --python $(PYTHON)
PYTEST := pytest -n auto --maxprocesses 8 --dist worksteal
export UV_PROJECT_ENVIRONMENT := $(VENV)
export PATH := $(abspath $(VENV))/bin:$(PATH)

OLDEST_PYTHON ?= 3.11
NEWEST_PYTHON ?= 3.14
# test-oldest ignores later releases, so that its result does not depend on the day.
RELEASED_BEFORE := 2027-01-01
# The tests that depend most on the versions of Python and the libraries, and one whole run.
PORTABILITY_TESTS := tests/numerics tests/neighbors tests/common tests/config tests/io tests/preprocessing \
	tests/estimators tests/cli tests/figures/test_plot.py tests/stored tests/workflow/test_results.py

.PHONY: run setup test test-system test-oldest test-newest lint docs benchmark

run: $(UV)
	$(SYNC) --quiet --no-default-groups
	$(VENV)/bin/dimred run --cores $(CORES)

setup: $(UV)
	$(SYNC)

test: setup
	$(VENV)/bin/$(PYTEST) -m "not system" $(TESTS)

# The oldest Python, with every dependency at its lower bound in pyproject.toml.
test-oldest: $(UV)
	$(UV) venv --quiet --clear --python $(OLDEST_PYTHON) .tools/oldest
	$(UV) pip compile pyproject.toml --quiet --python .tools/oldest --all-extras --no-deps \
		--resolution lowest-direct --output-file .tools/oldest/bounds.txt
	$(UV) pip install --quiet --python .tools/oldest --no-compile-bytecode --exclude-newer $(RELEASED_BEFORE) \
		--constraints .tools/oldest/bounds.txt --editable . --group dev
	$(call test-in,.tools/oldest)

# The newest Python, with the latest releases that uv.lock has for it.
test-newest: $(UV)
	UV_PROJECT_ENVIRONMENT=.tools/newest $(UV) sync --quiet --locked --no-compile-bytecode --python $(NEWEST_PYTHON)
	$(call test-in,.tools/newest)

test-in = PYTHONDONTWRITEBYTECODE= PATH="$(CURDIR)/$1/bin:$$PATH" NUMBA_CACHE_DIR="$(CURDIR)/$1/kernels" \
	$1/bin/$(PYTEST) -m "not system and not browser" $(or $(TESTS),$(PORTABILITY_TESTS))

# Slurm, clean installs and twenty kills. It needs root and the Debian packages that .ci/run installs.
test-system: $(UV)
	$(SYNC) --extra slurm --extra cluster
	$(VENV)/bin/pytest -m system

lint: setup
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports
	$(VENV)/bin/snakefmt --check Snakefile src/dimred/workflow benchmarks/plain

docs: setup
	$(VENV)/bin/python -m tools.generate

benchmark: $(UV)
	$(UV) sync --locked --group peers $(EXTRAS) --python $(PYTHON)
	$(VENV)/bin/python -m benchmarks $(CASES)

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet 'uv==0.14.*'
