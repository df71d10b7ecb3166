# .github/workflows/kernels.yml
name: kernels
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
env:
  SIL_CACHE_DIR: ${{ github.workspace }}/.sil-cache

jobs:
  cpu:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: .sil-cache
          key: sil-cpu-${{ github.sha }}
          restore-keys: sil-cpu-
      - name: Install silpil
        env:
          PACKAGE: ${{ vars.SILPIL_DEB_URL }}
        run: curl -fsSL "$PACKAGE" -o /tmp/silpil.deb && sudo apt-get install -y /tmp/silpil.deb
      - name: Test
        run: |
          sil run --target cpu --github --markdown "$GITHUB_STEP_SUMMARY" \
            --coverage out/device.info --html out/report.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: cpu
          path: out

  # Add the labels of your runners that have silpil, a GPU and ssh to the board.
  # A fork's code must not reach them.
  device:
    if: ${{ !github.event.pull_request.head.repo.fork }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { label: gpu, command: sil bench --target gpu }
          - { label: jetson, command: pil bench --board jetson }
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: |
            .sil-cache
            baseline.json
          key: sil-${{ matrix.label }}-v1-${{ github.sha }}
          restore-keys: sil-${{ matrix.label }}-v1-
      - name: Test and time
        run: |
          if [ -f baseline.json ]; then set -- --baseline baseline.json; fi
          ${{ matrix.command }} "$@" --strict --github --markdown "$GITHUB_STEP_SUMMARY" \
            --json out/results.json --html out/report.html
          [ -f baseline.json ] || cp out/results.json baseline.json
      - uses: actions/cache/save@v4
        if: github.ref == 'refs/heads/main'
        with:
          path: |
            .sil-cache
            baseline.json
          key: sil-${{ matrix.label }}-v1-${{ github.sha }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: ${{ matrix.label }}
          path: out
