PYTHON ?= python3
BIN := .venv/bin
PORT ?= 3000
comma := ,
# The runtime install leaves compiling to Python, which then compiles only what is imported.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: up test test-slow lint bench bench-accuracy bench-waits docs

up: .venv/.runtime
	$(BIN)/pricing up --port $(PORT)

test: .venv/.dev
	$(BIN)/pytest -q -n auto --maxprocesses 4

# Real-file accuracy, 100 kills, the daemon, Chromium and the cluster. See docs/architecture.md.
test-slow: .venv/.slow
	$(BIN)/pytest -q -m slow

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.bench
	$(BIN)/python -m benchmarks

# Each reports a missed target by failing, which must not stop the rest.
bench-accuracy: .venv/.bench
	-$(BIN)/python -m benchmarks.listings_accuracy
	-$(BIN)/python -m benchmarks.bins_accuracy
	$(BIN)/python -m benchmarks.comparables
	$(BIN)/python -m benchmarks.advice_accuracy
	$(BIN)/python -m benchmarks.nights_accuracy
	-$(BIN)/python -m benchmarks.revenue_accuracy
	$(BIN)/python -m benchmarks.bookings_accuracy
	$(BIN)/python -m benchmarks.rates_year
	$(BIN)/python -m benchmarks.conversion_accuracy
	$(BIN)/python -m benchmarks.bids_accuracy
	$(BIN)/python -m benchmarks.bids_loop

bench-waits: .venv/.bench
	$(BIN)/python -m benchmarks.waits
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.nights_scale
	$(BIN)/python -m benchmarks.bookings_scale
	$(BIN)/python -m benchmarks.loading

docs: .venv/.runtime
	$(BIN)/python -m pricing_assets.reference docs

# Keep this in step with requires-python. On Intel Macs, numba stops at Python 3.13.
newest_python = $(if $(filter Darwin-x86_64,$(shell uname -s)-$(shell uname -m)),13,14)
require_python = @$(1) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, $(newest_python)))' \
	|| { echo "This needs Python 3.11 to 3.$(newest_python), and $(1) is: $$($(1) -V 2>&1). $(2)" >&2; exit 1; }

$(BIN)/python:
	$(call require_python,$(PYTHON),Install one from python.org or your package manager and name it: make up PYTHON=python3.13)
	$(PYTHON) -m venv --without-pip .venv

# Putting pip into the environment takes seconds, so that is left to uv where possible.
own_pip = $(BIN)/python -m ensurepip --default-pip >/dev/null && $(BIN)/python -m pip install --quiet

$(BIN)/uv: | $(BIN)/python
	$(PYTHON) -m pip --python $(BIN)/python install --quiet "uv>=0.9" 2>/dev/null \
		|| ($(own_pip) "uv>=0.9")

# uv installs far faster than pip, but does not read pip's settings for a mirror or a proxy.
install = $(BIN)/uv pip install --quiet $(2) --python $(BIN)/python pip -e $(1) \
	|| ($(own_pip) -e $(1))

.venv/.runtime: pyproject.toml | $(BIN)/uv
	$(call require_python,$(BIN)/python,Delete .venv and try again.)
	$(call install,.)
	$(BIN)/python -m pricing_assets.cli.precompile >/dev/null 2>&1 &
	touch $@

.venv/.slow: pyproject.toml | $(BIN)/uv
	$(call install,".[dev$(comma)cluster]",--compile-bytecode)
	touch $@

.venv/.dev .venv/.bench: .venv/.%: pyproject.toml | $(BIN)/uv
	$(call install,".[$*]",--compile-bytecode)
	touch $@
