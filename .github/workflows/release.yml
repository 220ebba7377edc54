# A tag such as v1.2.3 is tested, and becomes a draft release that holds every package.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  debian:
    needs: test
    runs-on: ubuntu-latest
    # The app needs a C library as new as the one that it was built with, so this is an old one.
    container: golang:1.26-bookworm
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build for Linux and Windows, and every build without a GUI
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          make dist VERSION="${GITHUB_REF_NAME#v}"
      - name: Install the .deb
        run: |
          apt-get install -qy --no-install-recommends ./dist/*.deb
          test "$(sextant --version)" = "sextant ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: debian
          path: |
            dist/sextant*
            dist/LICENSES.txt
          if-no-files-found: error

  macos:
    needs: test
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          cache: false
      - name: Build the app bundle
        run: make dist PARTS=macos VERSION="${GITHUB_REF_NAME#v}"
      - name: Unpack it and run it
        run: |
          ditto -x -k dist/*_macos_universal.zip "$RUNNER_TEMP"
          test "$("$RUNNER_TEMP/Sextant.app/Contents/MacOS/sextant" --version)" = "sextant ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: dist/sextant*
          if-no-files-found: error

  release:
    needs: [debian, macos]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum LICENSES.txt sextant* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
