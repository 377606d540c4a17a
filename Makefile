# The newest Python is used, since Claude's offline counts need 3.12.
PYTHON ?= $(shell sh .ci/find-python)
VENV ?= .venv
BIN := $(VENV)/bin
# An editable install holds a copy of the themes, so a change to one installs again.
INSTALLED_FROM := pyproject.toml $(wildcard themes/*.toml)
# The reference for GGUF files. Later builds split some texts differently.
LLAMA_CPP := llama.cpp=9222=cpu*
PYTEST := $(BIN)/pytest -q -n auto --maxprocesses 4
FAST_TESTS := tests/text tests/live tests/cli tests/render tests/test_*.py \
	tests/tui/test_snapshots.py tests/analysis \
	--ignore=tests/analysis/diff --ignore=tests/analysis/datasets \
	--ignore=tests/analysis/test_explain.py

.PHONY: run test test-fast lint bench screenshot llama-cpp

run: $(VENV)/app.stamp
	@$(BIN)/tokui $(ARGS)

test: $(VENV)/test.stamp llama-cpp
	$(PYTEST) $(ARGS)

test-fast: $(VENV)/test.stamp
	$(PYTEST) $(FAST_TESTS) $(ARGS)

lint: $(VENV)/lint.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/test.stamp $(VENV)/bench.stamp
	$(BIN)/python -m benchmarks $(ARGS)

screenshot: $(VENV)/test.stamp
	$(BIN)/python -m docs.screenshot

llama-cpp:
	@test -n "$$LLAMA_CPP_BIN" || test -x .vocab_cache/llama/bin/llama-tokenize \
		|| micromamba create --yes --quiet --prefix "$(CURDIR)/.vocab_cache/llama" \
			--channel conda-forge '$(LLAMA_CPP)' \
		|| echo "The GGUF tests need llama.cpp: install micromamba, or set LLAMA_CPP_BIN." >&2

$(BIN)/python:
	@python="$(PYTHON)"; test -n "$$python" && "$$python" -m venv $(VENV)

$(VENV)/app.stamp: $(INSTALLED_FROM) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

# The extras: test, lint and bench.
$(VENV)/%.stamp: $(INSTALLED_FROM) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@ $(VENV)/app.stamp
