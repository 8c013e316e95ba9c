# shellcheck shell=bash
# The tests of a build that maps nothing.
need_build_packages
need_packages check

# Without optimisation it builds several times faster, and only lib/os differs from the main build.
build=$work/no-mmap
configure_in "$build" --disable-mmap --enable-werror --disable-shared CFLAGS=-O0
make_in "$build" check VERBOSE=1
nm --undefined-only "$build/.libs/libtcbmap.a" >"$build/needed.txt"
if grep -E '\b(mmap|munmap|madvise)' "$build/needed.txt"; then
    say "The library still calls these"
    exit 1
fi
