# shellcheck shell=bash
# mypy on the Python package's source.
need_peers
cd python
"$TCB_PEERS/bin/mypy" --cache-dir "$work/mypy"
