PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint wheel reference benchmark

demo: .venv/installed
	$(BIN)/softmeans demo

test: .venv/developing
	$(BIN)/pytest

lint: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

wheel:
	PYTHON=$(PYTHON) bash .ci/wheel

reference: .venv/developing
	$(BIN)/python docs/build_reference.py

benchmark: .venv-benchmarks/installed
	.venv-benchmarks/bin/python benchmarks/run.py $(ONLY)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/developing: .venv/installed
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

# fuzzy-c-means pins NumPy < 2 but runs on 2. With its pins, pip would pick a far older release.
.venv-benchmarks/installed: pyproject.toml benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-benchmarks
	.venv-benchmarks/bin/pip install --quiet --editable . --requirement benchmarks/requirements.txt
	.venv-benchmarks/bin/pip install --quiet --no-deps fuzzy-c-means==2.3.1
	touch $@
