# Short names. run.py sets the environment up, and needs no make.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test tools lint systems benchmarks lock

run:
	exec $(PYTHON) run.py $(OPTIONS)

test:
	$(PYTHON) run.py test $(OPTIONS)

tools:
	$(PYTHON) run.py install dev text

# `alembic check` needs both databases, so it is among the tests.
lint: tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# What can be checked of the other systems without running on them.
systems: tools
	$(BIN)/mypy --config-file tools/mypy-systems.ini --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --config-file tools/mypy-systems.ini --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/python -m tools.lock

# Installs the peers that the benchmarks compare with.
benchmarks:
	$(PYTHON) run.py install dev text peers

# Records the versions in .venv. To upgrade a package, install the newer one there first.
lock:
	$(BIN)/python -m pip install --quiet --editable '.[census,dev,text,peers]'
	$(BIN)/python -m tools.lock --write
