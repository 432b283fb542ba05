# Linux runs the suite. MSVC and macOS build the library, the tool and the examples, and run the platform's checks.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    container: debian:12 # whose packages and compilers the scripts are written for
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        check: [suite, minimal, docs]
    steps:
      - name: Install git
        run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v5
      - name: Run the check
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          tests/run ${{ matrix.check }}

  msvc:
    runs-on: windows-2022
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - name: Install the modules' libraries
        run: >
          vcpkg install --triplet x64-windows
          bzip2 curl expat giflib libdeflate libflac libjpeg-turbo liblzma libvorbis libwebp lz4 mbedtls mpg123 opus
          utf8proc zlib zstd
      - name: Configure
        run: cmake -S . -B build -A x64 --toolchain "$VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake"
      - name: Build
        run: cmake --build build --config Release --parallel
      - name: Test
        run: ctest --test-dir build --build-config Release --output-on-failure --no-tests=error

  macos:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - name: Install the modules' libraries
        run: brew install flac giflib jpeg-turbo libdeflate libvorbis lz4 mbedtls mpg123 opus utf8proc webp xz zstd
      - name: Configure
        run: cmake -S . -B build -DCMAKE_PREFIX_PATH="$(brew --prefix)"
      - name: Build
        run: cmake --build build --parallel 3
      - name: Test
        run: ctest --test-dir build --output-on-failure --no-tests=error
