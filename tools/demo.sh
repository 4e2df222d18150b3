#!/usr/bin/env bash
# Sets up, then compiles an example kernel and prints its figures beside llc's.
set -euo pipefail
cd "$(dirname "$0")/.."
tools/setup.sh
build/bin/gcnpipe run default examples/kernels/stencil.cl --target gfx906 -o build/stencil.hsaco
