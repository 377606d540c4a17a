# The newest Python is used, since Claude's offline counts need 3.12.
PYTHON ?= $(shell sh .ci/find-python)
VENV ?= .venv
BIN := $(VENV)/bin
# An editable install holds a copy of the themes, so a change to one installs again.
INSTALLED_FROM := pyproject.toml $(wildcard themes/*.toml)
PYTEST := $(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal
# Without bytecode, each process that a test starts would compile tokui again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-fast lint bench accuracy missing-figures docs screenshot gguf-reference real-templates

run: $(VENV)/app.stamp
	@$(BIN)/tokui $(ARGS)

test: $(VENV)/test.stamp
	$(PYTEST) $(ARGS)

# The tests that drive the app have the marker asyncio.
test-fast: $(VENV)/test.stamp
	$(PYTEST) -m 'not slow and not asyncio' $(ARGS)

lint: $(VENV)/lint.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/test.stamp $(VENV)/bench.stamp
	$(BIN)/python -m benchmarks $(ARGS)

# Compares counts with recorded bills, and writes the errors that labels show: see docs/counting.md.
accuracy: $(VENV)/test.stamp
	@test -n "$(RECORDINGS)" || { echo "Name the recordings: make accuracy RECORDINGS=FILE" >&2; exit 2; }
	$(BIN)/python -m benchmarks.accuracy "$(RECORDINGS)" $(if $(GEMMA),--gemini "$(GEMMA)") $(ARGS)

# Lists the models in the installed SDKs and genai-prices for which tokui lacks a figure.
missing-figures: $(VENV)/test.stamp
	$(BIN)/python -m benchmarks.missing_figures

# Writes docs/reference/ from the code. A test fails until this has run.
docs: $(VENV)/app.stamp
	$(BIN)/python -m docs.generate

screenshot: $(VENV)/test.stamp
	$(BIN)/python -m docs.screenshot

# Builds llama.cpp's tokenizer with a C++ compiler, and stores its ids for the GGUF tests again.
gguf-reference: $(VENV)/test.stamp
	$(BIN)/python -m tests.llama_cpp.reference

# Downloads about 80 real chat templates, and checks the masks for training under each.
real-templates: $(VENV)/test.stamp
	$(BIN)/python -m tests.real_templates $(ARGS)

$(BIN)/python:
	@python="$(PYTHON)"; test -n "$$python" && "$$python" -m venv $(VENV)

$(VENV)/app.stamp: $(INSTALLED_FROM) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

# The extras: test, lint and bench. Few of their modules are imported, so they are compiled on use.
$(VENV)/%.stamp: $(INSTALLED_FROM) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[$*]'
	@touch $@ $(VENV)/app.stamp
