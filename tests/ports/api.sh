#!/usr/bin/env bash
# Runs the API tests in a folder of their own.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$TCB_BUILD/tests/ports/api"
