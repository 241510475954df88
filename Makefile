PYTHON ?= python$(shell cat .python-version)
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --constraint requirements.lock

# Compiling only the modules that run saves minutes, provided that the result is kept.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install install-dev demo serve test lint bench faults proto migration lock

install: $(VENV)/installed

install-dev: $(VENV)/installed-dev

demo: install
	$(BIN)/adsum demo

serve: install
	$(BIN)/adsum serve

# One thread in each process, as idle ones would spin. The third fills the others' waits.
test: $(VENV)/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 --dist worksteal $(ARGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --num-workers 2
	$(BIN)/lint-imports

bench: $(VENV)/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

faults: $(VENV)/installed-dev
	$(BIN)/python -m tests.faults $(ARGS)

proto: $(VENV)/installed-dev
	$(BIN)/python -m grpc_tools.protoc -Iproto --python_out=services --pyi_out=services \
		--grpc_python_out=services proto/adsum/rpc/inference.proto

# make migration NAME="Add a column"
migration: $(VENV)/installed-dev
	$(BIN)/python -m adsum.gateway.migrations.schema "$(NAME)"
	$(BIN)/ruff format services/adsum/gateway/migrations

# PyTorch's own CUDA libraries are left out, as it pins them itself.
lock: $(VENV)/installed-dev
	$(BIN)/uv pip compile --quiet --universal --upgrade --no-header --no-annotate \
		--extra train --extra dev pyproject.toml | grep -Ev '^(nvidia-|cuda-|triton)' > requirements.lock

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

# The client generator is kept apart, or its pins would hold back httpx and Typer.
$(VENV)/installed-dev: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --no-compile --editable '.[train,dev]'
	$(BIN)/pip install --quiet --no-compile --no-warn-conflicts --upgrade \
		--target $(VENV)/generator openapi-python-client==0.29.1
	touch $@ $(VENV)/installed
