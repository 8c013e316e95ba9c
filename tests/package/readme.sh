#!/usr/bin/env bash
# Runs the README's C example: the build's copy of it, or the program that is named.
example=${1:-$TCB_BUILD/tests/package/readme}
# shellcheck source=tests/tool/lib.sh
. "$TCB_SOURCE/tests/tool/lib.sh"

fails 1 "No such file" "$example"
printf '%s\n' name,price Sword,120 Key, Bow,95 | tcb import - items.tcb --format csv
prints "row 2 costs 95" "$example"
