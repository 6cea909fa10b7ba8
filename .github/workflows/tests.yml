name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  pinned:
    name: ${{ matrix.system }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    defaults:
      run:
        shell: bash
    env:
      PYTHON: ${{ matrix.system == 'windows-latest' && '.venv/Scripts/python' || '.venv/bin/python' }}
    steps:
      - name: Keep the test files' line endings
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python scripts/run.py test
      - run: python scripts/run.py test -m slow
      - name: Install as a user would, and open each sample
        run: |
          "$PYTHON" -m pip install uv pipx
          "$PYTHON" -m scripts.check_install --with uv --git
          "$PYTHON" -m scripts.check_install --with pipx
      - name: Static checks
        if: matrix.system == 'ubuntu-latest' && matrix.python == '3.11'
        run: |
          .venv/bin/ruff check .
          .venv/bin/ruff format --check .
          .venv/bin/mypy
          .venv/bin/lint-imports

  lowest:
    name: Lowest versions
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      QT_QPA_PLATFORM: offscreen
      OPENBLAS_NUM_THREADS: "1"
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install the lowest libraries, and the newest test tools that suit them
        run: |
          python -m pip install uv
          uv venv
          uv pip install --only-binary :all: --resolution lowest-direct -r pyproject.toml
          uv pip freeze > "$RUNNER_TEMP/lowest.txt"
          uv pip install --only-binary :all: -c "$RUNNER_TEMP/lowest.txt" -e '.[dev]'
      - run: .venv/bin/python -m scripts.system_packages test
      # Old libraries are warned about by the new ones that they use.
      - run: .venv/bin/python -m pytest -q -n auto -W ignore::DeprecationWarning
