# shellcheck shell=bash
# ruff on all Python.
need_peers
project_files '*.py' '*.pyi' | xargs "$TCB_PEERS/bin/ruff" check --no-cache
project_files '*.py' '*.pyi' | xargs "$TCB_PEERS/bin/ruff" format --no-cache --check
