# The README's two commands on each desktop. docs/platforms.md says what has been run.
name: Desktops

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11" }
          - { os: ubuntu-24.04-arm, python: "3.14" }
          - { os: macos-latest, python: "3.14" }
          - { os: macos-15-intel, python: "3.13" }
          - { os: windows-latest, python: "3.11" }
          - { os: windows-11-arm, python: "3.14" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - name: Keep the samples' line ends
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install what compiles cryptography
        if: matrix.os == 'macos-15-intel'
        run: brew install rust openssl@3
      - name: Install and start
        run: python deploy/bootstrap.py
      - name: Test
        if: runner.os != 'Windows'
        run: python deploy/bootstrap.py test -q
      - name: Test what is known to suit Windows
        if: runner.os == 'Windows'
        run: |
          python -m pip wheel --quiet --no-deps --wheel-dir dist .
          HUB_TEST_WHEEL=$(cygpath -aw dist/*.whl) python deploy/bootstrap.py test -q @tests/on_windows.txt
