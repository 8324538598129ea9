PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable

# The tests start many processes, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint benchmarks lock

run: .venv/runs
	exec $(BIN)/stepthree serve $(OPTIONS)

test: .venv/tests
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadgroup $(OPTIONS)

# `alembic check` needs both databases, so it is among the tests.
lint: .venv/tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Installs the peers that the benchmarks compare with.
benchmarks: .venv/tests
	$(INSTALL) '.[peers]'

# Records the versions in .venv. To upgrade a package, install the newer one there first.
lock: benchmarks
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+cpu$$//' > requirements.lock

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Step Three needs Python 3.11 or later.")'
	$(PYTHON) -m venv .venv

.venv/runs: pyproject.toml requirements.lock | $(BIN)/python
	@echo "Installing into .venv. The first time, this takes a few minutes."
	$(INSTALL) '.[census]'
	@touch $@

.venv/tests: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) '.[census,dev,text]'
	@touch $@ .venv/runs
