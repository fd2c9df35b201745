name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # The runner's own Ubuntu has another Wine than .ci/wine is written for, and keeps one process
    # from seeing that another waits for input. --init reaps the processes that tests leave to it.
    container:
      image: buildpack-deps:bookworm
      options: --init --cap-add SYS_PTRACE --shm-size 1g
    steps:
      - uses: actions/checkout@v5
      - name: Let git work in a checkout that is not root's
        run: git config --system safe.directory '*'
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5
        with:
          node-version: lts/*
      # .ci/test-programs gets PowerShell and starship with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 45
    env:
      # On a runner, CI would fail every test whose program only the Linux job installs. This skips them.
      CI: ""
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5
        with:
          node-version: lts/*
      - run: brew install bash fish starship tmux
      - run: make test
      - run: make test-packages

  windows:
    runs-on: windows-latest
    timeout-minutes: 45
    env:
      CI: ""
    steps:
      - name: Keep the line ends of shell hooks and test data
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go test -parallel 2 -timeout 30m ./...
