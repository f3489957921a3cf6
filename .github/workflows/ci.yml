name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  ci:
    name: ${{ matrix.leg }}, Python ${{ matrix.python }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { leg: main, python: "3.11" }
          - { leg: wide, python: "3.11" }
          - { leg: oldest, python: "3.11" }
          - { leg: colab, python: "3.11" }
          - { leg: newest, python: "3.13" }
          - { leg: latest, python: "3.13" }
          - { leg: python314, python: "3.14" }
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: bash .ci/run ${{ matrix.leg }}
