# Needs only git, make and Python 3.11 or later. uv and the locked environment stay inside this folder.
PYTHON ?= python3
CORES ?= 8
UV := .tools/bin/uv
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: run setup test test-system lint docs benchmark

run: setup
	.venv/bin/snakemake --cores $(CORES)

setup: $(UV)
	$(UV) sync --locked --inexact --python $(PYTHON)

test: setup
	.venv/bin/pytest -n auto --maxprocesses 8 --dist worksteal -m "not system"

# Slurm, clean installs and twenty kills. It needs root and the Debian packages that .ci/run installs.
test-system: $(UV)
	$(UV) sync --locked --inexact --python $(PYTHON) --extra slurm --extra cluster
	.venv/bin/pytest -m system

lint: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports
	.venv/bin/snakefmt --check Snakefile src/dimred/workflow benchmarks/plain

docs: setup
	.venv/bin/python -m tools.generate

benchmark: $(UV)
	$(UV) sync --locked --group peers --python $(PYTHON)
	.venv/bin/python -m benchmarks $(CASES)

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet uv
