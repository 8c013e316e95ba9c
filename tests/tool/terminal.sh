#!/bin/bash
# Nothing from a file reaches a terminal as a control sequence.
# shellcheck source=tests/tool/lib.sh
. "$(dirname "$0")/lib.sh"
script -qec true /dev/null </dev/null >/dev/null 2>&1 || skip "script(1) gives no terminal here"

on_terminal() {
    SHELL=$BASH script -qec "$(printf '%q ' "$TCB" "$@")" /dev/null </dev/null | tr -d '\r'
}

hostile='\u001b[2J\u009b\u202e\u007f'
tcb import - hostile.tcb --format jsonl <<<"{\"$hostile\":\"$hostile\",\"a\":[\"$hostile\"]}"
escaped='\x1b[2J\u009b\u202e\x7f'
mentions "$escaped  [\"$hostile\"]" on_terminal cat hostile.tcb
for words in cat 'cat --format csv' 'cat --format json' info 'info --json' 'info --print-schema' \
    stats; do
    read -ra arguments <<<"$words"
    shown=$(on_terminal "${arguments[0]}" hostile.tcb "${arguments[@]:1}")
    [[ $shown == *'[2J'* ]] || fail "$words showed: $shown"
    [[ $shown != *$'\e'* && $shown != *$'\xc2\x9b'* && $shown != *$'\xe2\x80\xae'* ]] ||
        fail "$words let a control character through"
done
fails 2 "the table has $escaped" tcb cat hostile.tcb --columns x
fails 1 '\x1b\xff: cannot open' tcb cat $'\e\xff'

# Progress appears once an import has taken a moment.
mkfifo slow.csv
{ echo n && seq 100000 && sleep 0.2 && seq 100000; } >slow.csv &
mentions 'reading: ' on_terminal import slow.csv slow.tcb
