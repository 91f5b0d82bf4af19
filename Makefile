PYTHON ?= python3
BIN := .venv/bin
WORKERS ?= 2

.PHONY: install demo test test-all lint bench

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@

demo: install
	@$(BIN)/solvigil demo

test: install
	$(BIN)/pytest -n $(WORKERS) --dist loadfile -m 'not slow'

test-all: test
	$(BIN)/pytest -n $(WORKERS) --dist loadfile -m slow

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint dbt_models
	$(BIN)/lint-imports

# aeon asks for older numba and pandas than ours. Its DTW runs on either, so it is installed without them.
bench: install
	$(BIN)/python -m pip install --quiet --no-deps aeon==1.6.0 dtaidistance==2.5.1 deprecated wrapt
	$(BIN)/python -m benchmarks $(ONLY)
