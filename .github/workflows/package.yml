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
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: bash .ci/install-system-packages
      - if: runner.os == 'macOS'
        run: brew install libomp
      - if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - name: Take the certificate, if there is one
        if: runner.os == 'Windows' && github.event_name != 'pull_request'
        shell: bash
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
        run: |
          if [ -n "$CERTIFICATE" ]; then
            base64 --decode <<< "$CERTIFICATE" > "$RUNNER_TEMP/certificate.pfx"
            echo "FOLDWISE_CERTIFICATE=$RUNNER_TEMP/certificate.pfx" >> "$GITHUB_ENV"
          fi
      - run: python resources/tasks.py sources
      - run: python resources/tasks.py build
        env:
          FOLDWISE_CERTIFICATE_PASSWORD: ${{ env.FOLDWISE_CERTIFICATE && secrets.WINDOWS_CERTIFICATE_PASSWORD }}
          FOLDWISE_SIGN_COMMAND: ${{ runner.os == 'Windows' && github.event_name != 'pull_request' && secrets.WINDOWS_SIGN_COMMAND || '' }}
          FOLDWISE_TIMESTAMP_SERVER: ${{ vars.TIMESTAMP_SERVER }}
      - run: python resources/tasks.py smoke
      - uses: actions/upload-artifact@v4
        with:
          name: Foldwise-${{ matrix.os }}
          path: dist/Foldwise-*
