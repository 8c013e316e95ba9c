#!/bin/bash
# tcb gen --lang c
# shellcheck source=tests/gen/lib.sh
. "$TCB_SOURCE/tests/gen/lib.sh"
read -ra cc <<<"${CC:-cc} -std=c11 -Wall -Wextra -Wconversion -Wshadow -pedantic-errors -Werror"
[[ -z ${TCB_SANITIZER:-} ]] || cc[0]=clang

compile() {
    "${cc[@]}" -I"$TCB_SOURCE/include" -fsyntax-only -x c - <<<"#include \"$1\""
    [[ -z ${2:-} ]] || "${cc[@]}" -I"$TCB_SOURCE/include" -I. "$2" -o tour "${link[@]}"
}

tour() { ./tour "$@"; }

test_reading c h c
test_names c h

# Code from a bare file and its schema finds the columns by their tags.
printf '%s\n' 'number int' 'letters string?[3]' >bare.schema
tcb gen bare.tcb --schema bare.schema --lang c >bare.h
cat >bare.c <<'EOF'
#include "bare.h"
int main(void)
{
    bare_db_data data;
    tcb_string letter;
    if (bare_db_open(&data, "bare.tcb", NULL, NULL) != TCB_OK)
        return 1;
    bare_db_Bare row = bare_db_row_Bare(&data, 1);
    printf("%d %d\n", (int)bare_db_Bare_number(row), bare_db_Bare_letters(row, 1, &letter));
    bare_db_close(&data);
    return 0;
}
EOF
compile bare.h bare.c
prints '2 0' tour

example=("$TCB_BUILD/examples/game" "$TCB_BUILD/generated/game.pack")
prints 'Sword (The Anvil): 120 gold' "${example[@]}" 1042
prints 'Old key (General Store): not for sale' "${example[@]}" 300
fails 1 'no such item' "${example[@]}" 5

seq 0 9 | sed 1s/0/n/ | tcb import - parts.tcb --format csv --split-rows 5
fails 1 'in parts' tcb gen parts.tcb --lang c
fails 2 'needs --lang' tcb gen bare.tcb
mkdir empty
fails 1 'no tables' tcb gen empty --lang c
