# Needs only git, make and Python 3.11 or later. uv and the environments stay inside this folder.
PYTHON ?= python3
CORES ?= all
VENV ?= .venv
UV := .tools/bin/uv
SYNC := $(UV) sync --locked --inexact --python $(PYTHON)
PYTEST := $(VENV)/bin/pytest -n auto --maxprocesses 8 --dist worksteal
export UV_PROJECT_ENVIRONMENT := $(VENV)
export PATH := $(abspath $(VENV))/bin:$(PATH)

.PHONY: run setup test test-system test-oldest test-newest lint docs benchmark

run: $(UV)
	$(SYNC) --quiet --no-default-groups
	$(VENV)/bin/dimred run --cores $(CORES)

setup: $(UV)
	$(SYNC)

test: setup
	$(PYTEST) -m "not system" $(TESTS)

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
	$(UV) sync --locked --group peers --python $(PYTHON)
	$(VENV)/bin/python -m benchmarks $(CASES)

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet uv
