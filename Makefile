PYTHON ?= python3
VENV ?= .venv
# With TORCH=cpu, torch comes from PyTorch's own index, without CUDA's gigabytes.
TORCH ?=
BIN := $(VENV)/bin

.PHONY: setup demo test lint bench lowest

setup: $(VENV)/.installed
	$(BIN)/kgzsl setup

demo: setup
	$(BIN)/kgzsl demo

test: setup lint
	$(BIN)/pytest

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: setup
	$(BIN)/python -m benchmarks

# Test the lower bounds in pyproject.toml, on the oldest Python. The test tools have no bounds.
LOWEST ?= $(VENV)/lowest
LOWEST_TESTS ?= tests/store/test_store.py tests/test_tables.py tests/test_check.py \
	tests/sources/test_wordnet.py tests/sources/test_wordnet_files.py tests/sources/test_taxonomy.py \
	tests/sources/dbpedia/test_services.py tests/serve/test_sparql.py tests/serve/test_photos.py \
	tests/sources/test_vocabularies.py::test_obo tests/encoders/test_photos.py \
	tests/encoders/test_backbones.py::test_features_are_those_of_transformers \
	tests/test_cluster.py::test_a_plain_script_can_start_processes \
	$(foreach model,kernel azsl-d,'tests/learn/test_contract.py::test_trains_classifies_and_explains[$(model)-cpu]')
UV ?= $(BIN)/uv

lowest: $(UV)
	$(UV) venv --quiet --clear --python 3.12 $(LOWEST)
	$(UV) pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable .
	$(UV) pip install --quiet --python $(LOWEST) httpx hypothesis psutil pytest pytest-timeout SPARQLWrapper
	$(LOWEST)/bin/python -m pytest $(LOWEST_TESTS)

$(BIN)/uv: $(VENV)/.installed
	$(BIN)/pip install --quiet uv
	touch $@

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(if $(TORCH),$(BIN)/pip install --quiet torch torchvision --index-url https://download.pytorch.org/whl/$(TORCH))
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
