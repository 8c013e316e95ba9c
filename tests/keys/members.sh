#!/usr/bin/env bash
# TCB_MEMBER compiles, without a warning, only for a field of the C type that it is given.
set -euo pipefail
include=$(dirname "$0")/../../include

# program DECLARATION CTYPE, where the declaration is of a field named `x`.
program() {
    cat <<EOF
#include <tcbmap/record.h>
#ifdef __cplusplus
#include <string_view>
#endif
typedef enum colour { RED } colour;
typedef struct item { $1; } item;
extern const tcb_member members[];
const tcb_member members[] = {{TCB_MEMBER(item, x, TCB_AS_$2)}};
EOF
}

compiles() {
    program "$@" | "${compiler[@]}" -Wall -Wextra -Werror -pedantic-errors -I"$include" \
        -fsyntax-only - 2>&1
}

accepts() {
    compiles "$@" || { echo "${compiler[*]} refuses $*" && exit 1; }
}

refuses() {
    [[ $(compiles "$@") =~ not.of.this.[cC].type ]] || { echo "${compiler[*]} takes $*" && exit 1; }
}

check_language() {
    accepts 'colour x[3]' I32
    accepts 'uint64_t x' I64
    accepts 'tcb_string x' STRING
    accepts 'tcb_range x' F32
    refuses 'float x' I32
    refuses 'int32_t x[2]' I64
    refuses 'double *x' F64
    refuses 'tcb_uuid x' STRING
}

read -ra compiler <<<"${CC:-cc} -std=c11 -xc"
check_language

command -v c++ >/dev/null || exit 0
compiler=(c++ -std=c++17 -xc++)
check_language
refuses 'std::string_view x' STRING
compiler=(c++ -std=c++2a -xc++)
accepts 'bool x' BOOL
