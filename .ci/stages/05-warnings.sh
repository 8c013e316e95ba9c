# shellcheck shell=bash
# gcc's warnings on the C that the Makefile's own rules for C never see.
need_lint_flags
project_files 'python/native/*.c' bench/stores/sqlite.c tests/package/uses_crypto.c |
    xargs -n 1 gcc "${lint_flags[@]}" -Werror -O2 -S -o /dev/null
