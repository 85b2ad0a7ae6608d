PYTHON ?= python3
BIN := .venv/bin
# pip would fetch an unpinned build backend for an isolated build.
INSTALL := $(BIN)/pip install -q -c constraints.txt --no-build-isolation $(PIP_FLAGS)

# What Qt and VTK need on Debian and Ubuntu. Other systems bring their own.
LIBRARIES := libgl1 libglx-mesa0 libgl1-mesa-dri libegl1 libglib2.0-0 libfontconfig1 libdbus-1-3 \
	libxkbcommon-x11-0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 \
	libxcb-shape0 libxcb-xinerama0

MODEL_TESTS := tests/models tests/designs tests/docs

.PHONY: run test test-models test-rest test-window test-install lint bench screen

run: .venv/installed
	@sh .ci/system-packages $(LIBRARIES) || echo "Going on without them: pictures and the window may be missing."
	$(BIN)/hpst run -o hpst-output --view

# The window's tests get a process of their own, because torch and OpenGL must not share one.
# The other parts are apart only so that `make --jobs` can run them side by side.
test: lint test-models test-rest test-window test-install

test-models: screen .venv/installed-dev
	$(BIN)/pytest -q $(MODEL_TESTS)

test-rest: screen .venv/installed-dev
	$(BIN)/pytest -q $(addprefix --ignore ,$(MODEL_TESTS) tests/window tests/install)

test-window test-install: test-%: screen .venv/installed-dev
	$(BIN)/pytest -q tests/$*

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: screen .venv/installed-dev
	$(BIN)/python benchmarks/run.py

screen:
	@sh .ci/system-packages xvfb xauth $(LIBRARIES)

.venv/created: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) hatchling editables
	touch $@

.venv/installed: .venv/created
	$(INSTALL) -e .
	touch $@

.venv/installed-dev: .venv/created
	$(INSTALL) -e '.[dev]'
	touch $@ .venv/installed
