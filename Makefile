# The first that is new enough. 3.11 leads because it alone has a wheel of PyBullet.
PYTHON ?= $(shell for python in python3.11 python3 python3.14 python3.13 python3.12; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin
PIP_FLAGS := --quiet --disable-pip-version-check --prefer-binary

.PHONY: demo install test test-slow lint animation

demo: .venv/installed
	$(BIN)/robotrl tune

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

test-slow: .venv/installed-dev
	$(BIN)/pytest -m slow -n 2 --dist loadgroup

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

animation: .venv/installed-dev
	$(BIN)/python -m benchmarks.animation

$(BIN)/python:
	$(or $(PYTHON),$(error No Python 3.11 or later was found. Name one: make PYTHON=PATH)) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install $(PIP_FLAGS) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install $(PIP_FLAGS) --editable '.[dev]'
	@touch $@ .venv/installed
