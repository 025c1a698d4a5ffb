PYTHON ?= python3
PORT ?= 8000
# The folder of the real project tables: see docs/duration-method.md.
DATA ?= ../shared/data
# On Linux the default PyTorch brings 3 GB of CUDA. For a CPU build: TORCH_INDEX=https://download.pytorch.org/whl/cpu
TORCH_INDEX ?=
SOAK_SECONDS ?= 600

BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
SUPPORTED := Bidwright needs Python 3.11 to 3.14, for which ONNX Runtime is built. Choose one: make PYTHON=python3.13
PYTEST := DATA=$(abspath $(DATA)) $(BIN)/pytest --numprocesses 2 --dist loadfile --ignore tests/stress
PINS := pyproject.toml constraints.txt

.PHONY: run install test test-slow lint stress models accuracy bench images

run: .venv/.serving
	$(BIN)/bidwright serve --port $(PORT) --appraise examples/appraisal.json

install: .venv/.testing

test: .venv/.testing
	$(PYTEST) -m "not slow"

test-slow: .venv/.testing .venv-generator $(if $(shell command -v npm),tests/node/node_modules)
	$(PYTEST) -m slow

lint: .venv/.testing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

stress: .venv/.testing
	SOAK_SECONDS=$(SOAK_SECONDS) $(BIN)/pytest --quiet --capture no tests/stress

models: .venv/.testing
	$(BIN)/python -m bidwright.selector.starters
	$(BIN)/python -m bidwright.duration.starters $(DATA)

accuracy: .venv/.accuracy
	$(BIN)/python -m benchmarks.accuracy_duration $(DATA)
	$(BIN)/python -m benchmarks.accuracy_history $(DATA)
	$(BIN)/python -m benchmarks.accuracy_progress $(DATA)
	$(BIN)/python -m benchmarks.accuracy_track_records $(DATA)
	$(BIN)/python -m benchmarks.accuracy_selector $(DATA)

bench: .venv/.accuracy
	$(BIN)/python -m benchmarks $(ONLY)

# Needs Debian, root, buildah, debootstrap, docker-compose and TEST_POSTGRES_URL. IMAGE_OPTIONS go to `buildah bud`.
images: .venv/.testing build/base.tar
	IMAGE_BASE=build/base.tar IMAGE_OPTIONS="$(if $(TORCH_INDEX),--build-arg TORCH_INDEX=$(TORCH_INDEX)) $(IMAGE_OPTIONS)" \
	  $(BIN)/pytest --capture no tests/deploy/images.py

# Stands in for python:3.11-slim.
build/base.tar:
	mkdir -p build
	debootstrap --variant=minbase --include=python3-venv,python-is-python3,ca-certificates bookworm build/base
	tar --create --remove-files --file $@ --directory build/base $$(ls build/base)

.venv/.created:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "$(SUPPORTED)")'
	$(PYTHON) -m venv .venv
	$(PIP) 'pip>=25.1'
	@touch $@

.venv/.serving: .venv/.created $(PINS)
	$(PIP) --editable .
	@touch $@

# PyTorch's own index may lack the pinned versions of what it shares with us, such as Jinja. So we are installed first.
.venv/.testing: .venv/.serving
	$(PIP) $(if $(TORCH_INDEX),--index-url $(TORCH_INDEX)) torch
	$(PIP) --editable '.[train,postgres]' --group test --group lint
	@touch $@

.venv/.accuracy: .venv/.testing
	$(PIP) --group accuracy
	@touch $@

tests/node/node_modules: tests/node/package-lock.json
	npm ci --prefix tests/node --ignore-scripts --no-audit --no-fund
	@touch $@

.venv-generator: tests/clients/requirements.txt | .venv/.created
	$(PYTHON) -m venv --without-pip $@
	$(BIN)/python -m pip --python $@ install --quiet --requirement $<
	@touch $@
