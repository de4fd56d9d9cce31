PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
ASK := $(BIN)/comboqa ask --index .venv/demo-index

# The environment is installed uncompiled, so without bytecode every process would compile its libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint wheel bench constraints

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: $(READY)
	@show() { printf '\n\033[1m%s\033[0m\n$$ comboqa ask "%s" examples %s\n' "$$1" "$$2" "$$3"; $(ASK) "$$2" examples $$3; }; \
	show "From prose" "How many days of paid leave do employees get?" && \
	show "From a table" "Who is the manager of the Porto plant?" && \
	show "From a graph" "Where is Voltara headquartered?" && \
	show "The model disagrees, and the sources win" "When did the Lyon plant open?" "--generate always" && \
	show "The sources do not say" "When did the Madrid plant open?"

test: $(READY)
	$(BIN)/pytest -q

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: $(READY)
	rm -f dist/comboqa-*.whl
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir dist .
	$(BIN)/python .ci/check_wheel.py dist/comboqa-*.whl

bench: $(READY)
	$(if $(DATA),,$(error Give the data folder: make bench DATA=FOLDER))
	$(BIN)/python -m benchmarks.speed "$(DATA)" $(ARGS)

constraints:
	{ head -1 constraints.txt; $(BIN)/pip freeze --exclude-editable | sed 's/+cpu//'; } > constraints.new
	mv constraints.new constraints.txt
