# Each target makes the environment that it needs. Use another Python with `make PYTHON=python3.13`.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed
LOWEST := .venv-lowest

STORY := content/examples
SCRIPT := --choices A,C,B,B,B,A,A,B,F --rolls 6,4,5,4,6,5

.PHONY: run test test-lowest lint format docs manual

# Without a terminal nobody can answer, so the story is played from a script.
run: $(READY)
	$(BIN)/questdeck check --strict content
	@if [ -t 0 ]; then set -x; $(BIN)/questdeck play $(STORY); \
	else set -x; $(BIN)/questdeck play $(STORY) $(SCRIPT) </dev/null; fi
	$(BIN)/questdeck site content --out build/site

test: $(READY)
	$(BIN)/pytest -n 2

# The same tests on the oldest release of each dependency that pyproject.toml allows.
# Run it on Python 3.11: the oldest releases have no wheels for later ones.
test-lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python -m pip install --quiet --disable-pip-version-check 'uv>=0.5,<1'
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable '.[dev]'
	$(LOWEST)/bin/pytest -n 2

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/questdeck fmt --check content

format: $(READY)
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	$(BIN)/questdeck fmt content

manual: $(READY)
	$(BIN)/mkdocs build --strict

$(READY): pyproject.toml $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --editable '.[dev]'
	touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Questdeck needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv --clear $(VENV)

# The pages, schemas and parser that are generated. A test fails when one is out of date.
docs: $(READY)
	$(BIN)/python dsl/generate.py
	$(BIN)/python schemas/generate.py
	$(BIN)/questdeck vocabulary --builtins > docs/builtins.md
	for page in docs/*-vocabulary.md; do \
	$(BIN)/questdeck vocabulary $$(basename $$page -vocabulary.md) > $$page; done
