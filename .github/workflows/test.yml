# Runs on each pull request, on main, and before a release.
name: Test

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
      - run: make check

  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: make test

  desktop:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - name: Keep the line ends of the test data
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
      - name: Build the app with its GUI
        run: go build -o bin/ ./cmd/sextant
        env:
          CGO_ENABLED: "1"
      - name: Run the suite for Go
        env:
          SEXTANT_ENGINES: ${{ runner.temp }}/engines
          SEXTANT_HOME: ${{ runner.temp }}/home
          SEXTANT_TEST_LANGUAGE: go
        run: |
          bin/sextant engines install go dlv ast-grep
          go test -tags nogui -count=1 -timeout=40m ./internal/suite
