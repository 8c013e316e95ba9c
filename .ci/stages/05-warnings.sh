# shellcheck shell=bash
# gcc's warnings on the C that is built without the Makefile's.
need_lint_flags
compile=(gcc "${lint_flags[@]}" -Werror -O2 -S -o /dev/null)
project_files bench/stores/sqlite.c bench/suite/lmdb.c tests/package/uses_crypto.c | xargs -n 1 "${compile[@]}"
# Python's API takes functions as void *, which ISO C does not allow.
project_files 'python/native/*.c' | xargs -n 1 -P "$cores" "${compile[@]}" -Wno-pedantic
