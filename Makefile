PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-all lint lock bench bench-school bench-live drills clips train fine-tune

demo: .venv/installed
	$(BIN)/toccata demo $(if $(PORT),--port $(PORT))

test: MARKS = not slow
test test-all: .venv/installed-test
	@tests/install-programs
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "$(MARKS)"

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# OPTIONS=--upgrade takes the newest of everything.
lock: .venv/installed-test
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make lock" --quiet -o requirements.lock $(OPTIONS)

# PARTS picks some of them, as in `make bench PARTS=hearing`.
bench: .venv/installed-training
	$(BIN)/python -m ml.benchmarks $(PARTS)

bench-school: .venv/installed-test
	$(BIN)/python -m tests.benchmarks.school

bench-live: .venv/installed-test
	$(BIN)/python -m tests.benchmarks.live $(OPTIONS)

# The full disk is a small file system, which takes root to mount.
drills: .venv/installed-test
	@tests/install-programs
	$(BIN)/python -m tests.drills $(DRILLS)

clips: .venv/installed-training
	$(BIN)/python -m ml.training.demo_clips apps/demo/clips

train: .venv/installed-training
	$(BIN)/python -m ml.training $(NETWORK) $(OPTIONS)

# The pictures are children's, so they are kept only as long as the tuning takes.
fine-tune: .venv/installed-training
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	$(BIN)/toccata manage labels export "$$scratch/labels" --school "$$SCHOOL" && \
	$(BIN)/python -m ml.training.fine_tuning "$$scratch/labels" $(OPTIONS) && \
	$(BIN)/toccata manage labels add-weights "$$scratch/labels/weights" --school "$$SCHOOL"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/pip install --quiet --constraint requirements.lock --editable .
	@touch $@

.venv/installed-%: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/pip install --quiet --no-compile --constraint requirements.lock --editable '.[$*]'
	@touch $@
