# shellcheck shell=bash
# What the tool's tests share. Sourcing it moves to a scratch folder; the first failure ends the test.
set -euo pipefail
unset TCB_KEY TCB_MAC_KEY
TCB=$(realpath "${TCB:?the path of the tool}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

tcb() { "$TCB" "$@"; }

fail() {
    echo "FAIL (line ${BASH_LINENO[-2]}): $*" >&2
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

# prints TEXT COMMAND...: it succeeds and prints exactly TEXT.
prints() {
    local expected=$1 actual
    shift
    actual=$("$@") || fail "status $?: $*"
    [[ $actual == "$expected" ]] || fail "$* printed"$'\n'"$actual"$'\n'"instead of"$'\n'"$expected"
}

# mentions TEXT COMMAND...: it succeeds and its output holds TEXT.
mentions() {
    local expected=$1 actual
    shift
    actual=$("$@") || fail "status $?: $*"
    [[ $actual == *"$expected"* ]] || fail "$* printed no \"$expected\" in"$'\n'"$actual"
}

# fails STATUS WORDS COMMAND...: it ends with STATUS and a message that holds WORDS.
fails() {
    local expected=$1 words=$2 status=0 message
    shift 2
    message=$("$@" 2>&1 >"$scratch/stdout") || status=$?
    [[ $status == "$expected" ]] || fail "status $status instead of $expected: $*: $message"
    [[ $message == *"$words"* && $message != *Sanitizer* ]] || fail "$* said: $message"
}

# within KILOBYTES SECONDS ARGUMENT...: the tool, with limits on its heap and its processor time.
within() {
    (ulimit -d "$1" -t "$2" && exec "$TCB" "${@:3}")
}

# bytes HEX...: writes them. Spaces are for the reader.
bytes() {
    local hex="$*" i
    hex=${hex// /}
    for ((i = 0; i < ${#hex}; i += 2)); do printf '%b' "\\x${hex:i:2}"; done
}

# table_106 HEX...: a bare file, from its row count on.
table_106() {
    bytes 54434200 6a000000
    head -c 30 /dev/zero
    bytes 54434200 "$@"
}

# damage FILE OFFSET: inverts one byte in place. A negative offset counts from the end.
damage() {
    local at=$(($2 < 0 ? $(wc -c <"$1") + $2 : $2)) byte
    byte=$(od -An -tu1 -j "$at" -N1 "$1")
    bytes "$(printf %02x $((255 - byte)))" | dd of="$1" bs=1 seek="$at" conv=notrunc status=none
}

# Version 106: an int column 1-4, and a string?[3] column.
worked_file() {
    table_106 08 04  02 02 04 02 03000000  04 96 00 06 19000000  02 06 02  18 00 af0f \
        0261 0262 0263  0261 00 0263  00 0262 0263  0261 00 0263
}

# 2^31 - 1 rows that count from 0.
counting_file() {
    table_106 feffffff0f 02  02 02 04 02 07000000  00 fcffffff0f 02
}

# Column 1 is 1, 2, 3, and column 2 has an element from a later format.
later_format_file() {
    table_106 06 04  02 02 01 02 03000000  04 0c 01 02 03000000  020406 020406
}

# items_file OUT [OPTION...]
items_file() {
    printf '%s\n' id,name,price,kind 9,Sword,1.5,a 19,검,,b 19,Bow,0.25,a 29,,-2.0,b |
        tcb import - "$@" --format csv
}

maps_files() {
    ! grep -qs TCB_NO_MMAP "$(dirname "$TCB")/Makefile"
}

has_openssl() {
    tcb keygen "$scratch/probe.key" 2>/dev/null && rm "$scratch/probe.key"
}
