# shellcheck shell=bash
# The last commit, cloned from a git URL, built in its tree and installed elsewhere.
need_build_packages
need_packages cmake g++ git
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

git clone -q "file://$source_dir" "$scratch/clone"
cd "$scratch/clone"
autoreconf -i
./configure -q --prefix="$scratch/prefix" CFLAGS=-O0
make_in . install >/dev/null
make_in . installcheck

# .gitignore has to cover all that the build made.
git status --porcelain | diff /dev/null -

cd "$scratch" && rm -rf clone
PATH=$scratch/prefix/bin:$PATH "$source_dir/scripts/demo.sh" >/dev/null
