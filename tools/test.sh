#!/usr/bin/env bash
# Sets up, then runs all tests. Arguments go to ctest.
set -euo pipefail
cd "$(dirname "$0")/.."
tools/setup.sh test
ctest --test-dir build --output-on-failure -j "$(nproc)" "$@"
