name: contract

on: [push, pull_request]

permissions:
  contents: read

jobs:
  contract:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, backends: "docker,bwrap", select: "docker or bwrap or exported or profileless" }
          - { os: macos-15, backends: seatbelt, select: seatbelt }
          - { os: windows-2025, backends: job, select: job }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      REQUIRED_BACKENDS: ${{ matrix.backends }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install bubblewrap, and let it make user namespaces
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap apparmor-profiles
          sudo apparmor_parser -r /usr/share/apparmor/extra-profiles/bwrap-userns-restrict
      - run: python -m pip install --require-hashes -r requirements.lock
      - run: python -m pip install --no-deps --editable .
      - run: python -m pytest tests/contract -k "${{ matrix.select }}"
