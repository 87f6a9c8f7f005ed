PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(CURDIR)/.tools/redis/bin:$(PATH)

# Tests of the C# and C++ clients, the live game and the chart need large tools; `make test TOOLCHAINS=1` installs them.
MARKS := not slow $(if $(TOOLCHAINS),,and not toolchains)

.PHONY: demo test test-slow lint openapi

demo: .venv/installed
	$(BIN)/glitchwatch demo

test: .venv/installed-dev
	scripts/install-test-tools.sh
	$(if $(TOOLCHAINS),scripts/install-client-tools.sh && scripts/install-ops-tools.sh)
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile -m "$(MARKS)"
	$(if $(TOOLCHAINS),,@echo "Left out: the C# and C++ clients, the live game and the chart. To run them: make test TOOLCHAINS=1")

# Building the image needs root.
test-slow: .venv/installed-dev
	scripts/install-test-tools.sh
	scripts/install-ops-tools.sh all
	$(BIN)/pytest -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

openapi: .venv/installed
	$(BIN)/glitchwatch openapi > openapi.yaml

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[dev]" --editable clients/python
	touch $@ .venv/installed
