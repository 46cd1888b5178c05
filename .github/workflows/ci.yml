name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test-and-bundle:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu on offer, since a bundle needs a C library at least as new as its builder's.
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version

      - name: Test, lint and check types
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Test all that needs no JACK server
        if: runner.os != 'Linux'
        run: python installer/bootstrap.py test -m "not live"

      - name: Build the bundle
        run: python installer/bootstrap.py bundle
      - name: Graft and render with the bundle, outside the checkout
        run: |
          cd "$RUNNER_TEMP"
          case "$RUNNER_OS" in
            Linux) melograft="$GITHUB_WORKSPACE/dist/melograft/melograft" ;;
            macOS) melograft="$GITHUB_WORKSPACE/dist/Melograft/Melograft.app/Contents/MacOS/Melograft" ;;
            Windows) melograft="$GITHUB_WORKSPACE/dist/Melograft/Melograft.exe" ;;
          esac
          examples="$GITHUB_WORKSPACE/resources/examples"
          "$melograft" find "$examples"
          "$melograft" graft "$examples/Greensleeves.mid" --form "$examples/Ode to Joy.mid" -o take.mid
          "$melograft" render take.mid -o take.wav

      - name: Pack it, since artifacts lose links and modes
        run: tar -czf "melograft-$RUNNER_OS.tar.gz" -C dist .
      - uses: actions/upload-artifact@v7
        with:
          name: melograft-${{ runner.os }}
          path: melograft-${{ runner.os }}.tar.gz
