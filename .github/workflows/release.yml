# Builds the installers for a version tag and attaches them to a draft release.
# UNTRIED: this has never run on GitHub. docs/installing.md says which of its scripts have run.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  debian:
    strategy:
      fail-fast: false
      matrix:
        system: [linux, windows]
    name: Build and check for ${{ matrix.system }}
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --privileged # the Linux check mounts a clean system
    steps:
      - name: Install the tools
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends binutils binutils-mingw-w64-x86-64 bzip2 \
            ca-certificates debootstrap desktop-file-utils fonts-dejavu-core git imagemagick nsis \
            wine wine64 xdotool xvfb xz-utils libdbus-1-3 libegl1 libfontconfig1 libgl1 \
            libglib2.0-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 \
            libxkbcommon-x11-0
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: packaging/build-${{ matrix.system }}.sh
      - run: packaging/check-${{ matrix.system }}.sh
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist/

  windows:
    name: Install on Windows itself
    needs: debian
    runs-on: windows-2022
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: windows
      - shell: pwsh
        run: |
          $setup = Start-Process (Get-Item *-setup.exe).FullName /S -Wait -PassThru
          if ($setup.ExitCode) { exit $setup.ExitCode }
          & "$env:LOCALAPPDATA\Programs\sparsegui\sparsegui-app\bin\sparsegui.exe" self-test

  release:
    if: github.ref_type == 'tag'
    needs: [debian, windows]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum sparsegui* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes sparsegui* SHA256SUMS
