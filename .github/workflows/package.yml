name: Package

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: bash .ci/install-system-packages
      - run: python resources/tasks.py build
      - run: python resources/tasks.py smoke
      - uses: actions/upload-artifact@v4
        with:
          name: Foldwise-${{ matrix.os }}
          path: dist/Foldwise-*
