PYTHON ?= python3
BIN := .venv/bin

# What Qt and VTK need on Debian and Ubuntu. Other systems bring their own.
LIBRARIES := libgl1 libglx-mesa0 libgl1-mesa-dri libegl1 libglib2.0-0 libfontconfig1 libdbus-1-3 \
	libxkbcommon-x11-0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 \
	libxcb-shape0 libxcb-xinerama0

.PHONY: run test lint

run: .venv/installed
	@sh .ci/system-packages $(LIBRARIES) || echo "Going on without them: pictures and the window may be missing."
	$(BIN)/hpst run -o hpst-output --view

# The window's tests get a process of their own, because torch and OpenGL must not share one.
test: lint
	@sh .ci/system-packages xvfb $(LIBRARIES)
	$(BIN)/pytest -q tests/window
	$(BIN)/pytest -q --ignore tests/window

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@
