#!/bin/bash
# tcb gen --lang cpp
# shellcheck source=tests/gen/lib.sh
. "$TCB_SOURCE/tests/gen/lib.sh"
read -ra cxx <<<"${CXX:-c++} -std=c++17 -Wall -Wextra -Wconversion -Wshadow -pedantic-errors -Werror"
command -v "${cxx[0]}" >/dev/null || skip "there is no C++ compiler"
[[ -z ${TCB_SANITIZER:-} ]] || cxx[0]=clang++

compile() {
    if [[ -n ${2:-} ]]; then
        "${cxx[@]}" -I"$TCB_SOURCE/include" -I. "$2" -o tour "${link[@]}"
    else
        "${cxx[@]}" -I"$TCB_SOURCE/include" -fno-exceptions -fsyntax-only -x c++ - <<<"#include \"$1\""
    fi
}

tour() { ./tour "$@"; }

test_reading cpp hpp cpp
test_names cpp hpp
