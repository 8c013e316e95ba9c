# shellcheck shell=bash
# make distcheck: the tarball builds, passes the tests, installs and uninstalls.
need_build_packages
need_packages check g++
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT

configure_in "$scratch"
make_in "$scratch" distcheck VERBOSE=1 DISTCHECK_CONFIGURE_FLAGS="-q CFLAGS=-O0"

echo "Files that the tarball lacks:"
tar -tf "$scratch"/tcbmap-*.tar.gz | cut -d / -f 2- >"$scratch/packed"
if project_files ':!.*' ':!*/.*' | grep -vxFf "$scratch/packed"; then
    exit 1
fi
echo none
