#!/usr/bin/env bash
# Builds the package offline in each way that users do, and tests it.
# Usage: python/tests/run.sh [PYTHON [OTHER_PYTHON...]]
# PYTHON needs pip, setuptools, pytest, pyarrow, polars, duckdb, pandas, dask and distributed.
# Each OTHER_PYTHON needs only pip and setuptools. It runs bare_python.py on the wheel that PYTHON
# built or, if it is free-threaded, on a build of its own.
set -euo pipefail

python=$(command -v "${1:-python3}")
package=$(cd "$(dirname "$0")/.." && pwd)
root=$(dirname "$package")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PYTHONDONTWRITEBYTECODE=1

pip() {
    "$python" -m pip --quiet --disable-pip-version-check --no-cache-dir "$1" \
        --no-index --no-deps --no-build-isolation "${@:2}"
}

# A repository of the files as they are now, so that neither a checkout nor a commit is needed.
mkdir "$scratch/repository"
tar -C "$root" -c --exclude=build --exclude='*.egg-info' include lib python |
    tar -C "$scratch/repository" -x
git -C "$scratch/repository" init --quiet
git -C "$scratch/repository" add --all
git -C "$scratch/repository" -c user.name=test -c user.email=test@localhost \
    commit --quiet --no-gpg-sign --no-verify --message=snapshot

# setuptools packs only files within the package's folder.
cmp "$root/LICENSE" "$package/LICENSE"

echo "installing from git"
# Only the build's steps are on trial here, and they are quicker without optimisation.
# An OpenSSL before version 3 lacks the header that is hidden here, and must only cost sealing.
mkdir -p "$scratch/old-openssl/openssl"
echo '#error no such header' >"$scratch/old-openssl/openssl/core_names.h"
CFLAGS="-O0 -I$scratch/old-openssl" pip install --target "$scratch/from-git" \
    "git+file://$scratch/repository#subdirectory=python"
PYTHONPATH=$scratch/from-git "$python" -c 'import tcbmap; assert not tcbmap.has_openssl'
PYTHONPATH=$scratch/from-git "$python" -m pytest -q -p no:cacheprovider \
    "$package/tests/test_table.py"

echo "installing from a wheel, built from the sdist alone"
(cd "$scratch/repository/python" && "$python" setup.py --quiet sdist --dist-dir "$scratch")
rm -rf "$scratch/repository"
pip wheel --wheel-dir "$scratch" "$scratch"/tcbmap-*.tar.gz
pip install --target "$scratch/from-wheel" "$scratch"/tcbmap-*-abi3-*.whl
find "$scratch"/from-{git,wheel}/tcbmap-*.dist-info -name LICENSE | wc -l | grep -qw 2
PYTHONPATH=$scratch/from-wheel "$python" -m pytest -q -p no:cacheprovider "$package/tests"

PYTHONPATH=$scratch/from-wheel "$python" -c 'import sys, pyarrow, tcbmap
tcbmap.write(sys.argv[1], pyarrow.table({"id": [7, 9], "name": ["axe", None]}))' "$scratch/sample.tcb"
for python in "${@:2}"; do
    echo "installing for $python"
    archive=("$scratch"/tcbmap-*-abi3-*.whl)
    if [[ $("$python" -VV) == *free-threading* ]]; then
        archive=("$scratch"/tcbmap-*.tar.gz)
    fi
    rm -rf "$scratch/other"
    CFLAGS=-O0 pip install --target "$scratch/other" "${archive[@]}"
    PYTHONPATH=$scratch/other "$python" -W error "$package/tests/bare_python.py" "$scratch/sample.tcb"
done
