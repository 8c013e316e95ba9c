# shellcheck shell=bash
# Line and branch coverage of lib/ under make check, with a page for each file.
# A forced inline's branches count again in each caller. To count each once, at several times the
# cost, add -fno-inline -Dalways_inline=unused.
need_build_packages
need_packages check gcovr
build=$work/coverage
# -Og keeps lines apart at several times the speed of -O0, but is too weak to see what is
# initialised. Threads would lose counts that are not atomic, and gcov would derive wrong ones.
configure_in "$build" --disable-shared \
    CFLAGS='-Og -Wno-maybe-uninitialized --coverage -fprofile-update=atomic'
find "$build" -name '*.gcda' -delete
make_in "$build" check
gcovr -j "$cores" --root . --filter lib/ "$build/lib" --object-directory "$build" \
    --txt - --html-details "$build/coverage.html" --print-summary --fail-under-line 95
