# shellcheck shell=bash
# clang-format on all C and C++.
need_packages clang-format
project_files '*.[ch]' '*.cc' '*.hh' | xargs clang-format --dry-run --Werror
