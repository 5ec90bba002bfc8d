PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: book test execute seeds lab lint clean

book: $(READY)  ## Build the site
	$(BIN)/jupyter-book build . --warningiserror --nitpick --keep-going --all --quiet
	@echo "Open $(CURDIR)/_build/html/index.html in a browser."

test: $(READY)  ## Run the tests, and every notebook against its stored outputs
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --nbval --nbval-current-env -n auto --dist loadscope tests book

execute: $(READY)  ## Re-execute the notebooks in place
	$(BIN)/python -m tools.notebooks

seeds: $(READY)  ## Run every check under 10 other seeds, saving and comparing nothing
	$(BIN)/python -m tools.notebooks --seeds 10

lab: $(READY)  ## Open the notebooks in JupyterLab, with theorems rendered
	$(BIN)/python -m pip install --quiet -r requirements.txt -e ".[lab]"
	$(BIN)/jupyter lab book

lint: $(READY)  ## Run ruff on all code and mypy on the source
	$(BIN)/python -m pip install --quiet -r requirements.txt -e ".[lint]"
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

clean:  ## Remove what the build made
	rm -rf _build

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -c "import sys; sys.version_info >= (3, 11) or sys.exit('Python 3.11 or later is needed: make PYTHON=python3.11')"
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@
