PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench clips train

demo: .venv/installed
	$(BIN)/toccata demo $(if $(PORT),--port $(PORT))

test: .venv/installed-test
	@tests/install-programs
	$(BIN)/pytest

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# PARTS picks some of them, as in `make bench PARTS=hearing`.
bench: .venv/installed-training
	$(BIN)/python -m ml.benchmarks $(PARTS)

clips: .venv/installed-training
	$(BIN)/python -m ml.training.demo_clips apps/demo/clips

train: .venv/installed-training
	$(BIN)/python -m ml.training $(NETWORK) $(OPTIONS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@
