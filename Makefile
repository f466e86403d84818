# The version of .venv. uv finds an interpreter of that version, or downloads one.
PYTHON_VERSION ?= $(shell cat .python-version)
# Any Python 3 with venv and pip. It only installs uv.
PYTHON ?= python3

BIN := .venv/bin
UV := $(BIN)/uv
INSTALL_STAMP := .venv/.installed
VENV_VERSION := $(shell $(BIN)/python -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null)

.PHONY: run install test lint docs pins

run: install
	$(BIN)/pipeline-doctor serve --ui

install: $(INSTALL_STAMP)

test: install
	$(BIN)/pytest -q -n auto --maxprocesses 4

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: install
	$(BIN)/python scripts/generate_docs.py

pins: $(UV)
	$(UV) pip compile pyproject.toml --extra dev --universal --python-version $(shell cat .python-version) --upgrade \
		--no-header --no-annotate --fork-strategy fewest --quiet --output-file constraints.txt

$(INSTALL_STAMP): $(UV) pyproject.toml constraints.txt
	$(UV) pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt --editable '.[dev]'
	touch $@

# A .venv that is broken, or of another Python version, is replaced.
ifeq ($(VENV_VERSION),$(PYTHON_VERSION))
VENV_MODE := --allow-existing
else
VENV_MODE := --clear
.PHONY: $(UV)
endif

# $(PYTHON) starts outside the checkout, where a pyenv that lacks the version in .python-version still runs it.
$(UV):
	set -e; bootstrap=$$(mktemp -d); trap 'rm -rf "$$bootstrap"' EXIT; \
	(cd "$$bootstrap" && $(PYTHON) -m venv . && bin/pip install --quiet --disable-pip-version-check uv); \
	"$$bootstrap/bin/uv" venv --quiet --no-project --seed $(VENV_MODE) --python $(PYTHON_VERSION) .venv; \
	"$$bootstrap/bin/uv" pip install --quiet --python $(BIN)/python uv
