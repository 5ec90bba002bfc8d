PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
INSTALL := $(BIN)/python -m pip install --quiet -r requirements.txt -e
BUILD := $(BIN)/jupyter-book build . --warningiserror --nitpick --keep-going --all --quiet
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto

.PHONY: book test test-site pdf execute seeds mutants lab lint clean

book: $(READY)  ## Build the site, with the student's kit
	$(BUILD)
	@echo "Open $(CURDIR)/_build/html/index.html in a browser."

test: $(READY)  ## Run the tests, every chapter against its stored outputs, and the solutions
	rm -rf _build/solved
	$(BIN)/linreg-teach practice --solved --out _build/solved
	$(PYTEST) --nbval --nbval-current-env --dist loadscope --ignore tests/site book tests _build/solved

test-site: book  ## Test the built site in Chromium, and the kit in a fresh environment
	$(INSTALL) ".[browser]"
	npm install --silent --no-save --prefix _build/axe axe-core@4.14.1
	$(PYTEST) --dist loadgroup tests/site

pdf: $(READY)  ## Typeset the whole book. Needs XeLaTeX: see docs/publishing.md
	$(BUILD) --builder latex --path-output _build/print
	$(BIN)/python -m tools.typeset _build/print/_build/latex _build/linear-regression-checked.pdf

execute: $(READY)  ## Re-execute the notebooks in place
	$(BIN)/python -m tools.notebooks

seeds: $(READY)  ## Run every check under 10 other seeds, saving and comparing nothing
	$(BIN)/python -m tools.notebooks --seeds 10

mutants: $(READY)  ## Plant errors one at a time in a copy, and count those that the tests catch
	$(BIN)/python -m tools.mutants

lab: $(READY) | practice  ## Open the notebooks in JupyterLab, with theorems rendered
	$(INSTALL) ".[lab]"
	$(BIN)/jupyter trust book/*.ipynb >/dev/null  # so that stored sliders move
	$(BIN)/jupyter lab --notebook-dir . book/model.ipynb

practice: | $(READY)  # Written once, since it comes to hold your answers
	$(BIN)/linreg-teach practice --out practice

lint: $(READY)  ## Run ruff on all code and mypy on the source
	$(INSTALL) ".[lint]"
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

clean:  ## Remove what the build made
	rm -rf _build

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -c "import sys; sys.version_info >= (3, 11) or sys.exit('Python 3.11 or later is needed: make PYTHON=python3.11')"
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@
