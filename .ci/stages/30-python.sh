# shellcheck shell=bash
# The Python package: installed from git and from a wheel, and tested.
need_build_packages
need_peers
python/tests/run.sh "$TCB_PEERS/bin/python"
