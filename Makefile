PYTHON ?= python3
BIN := .venv/bin
# An editable install holds a copy of the themes, so a change to one installs again.
INSTALLED_FROM := pyproject.toml $(wildcard themes/*.toml)

.PHONY: run test lint bench screenshot

run: .venv/app.stamp
	@$(BIN)/tokui $(ARGS)

test: .venv/test.stamp
	$(BIN)/pytest -q -n auto --maxprocesses 4 $(ARGS)

lint: .venv/lint.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/test.stamp
	$(BIN)/python -m benchmarks $(ARGS)

screenshot: .venv/test.stamp
	$(BIN)/python -m docs.screenshot

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "tokui needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/app.stamp: $(INSTALLED_FROM) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/test.stamp: $(INSTALLED_FROM) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[test]'
	@touch $@ .venv/app.stamp

.venv/lint.stamp: $(INSTALLED_FROM) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[lint]'
	@touch $@ .venv/app.stamp
