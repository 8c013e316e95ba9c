#!/usr/bin/env bash
# Runs examples/server.c as its comments describe.
set -euo pipefail

examples=$TCB_BUILD/examples
data=$(mktemp -d)
trap 'rm -rf "$data"' EXIT

expect() {
    # shellcheck disable=SC2053 # The second argument is a pattern.
    [[ $1 == $2 ]] || { echo "expected '$2', got '$1'" >&2; exit 1; }
}

"$examples/sample_data" "$data"

coproc { exec "$examples/server" "$data"; }
server=$COPROC_PID
requests=${COPROC[1]}

expect_reply() {
    local reply
    read -r -t 60 reply <&"${COPROC[0]}"
    expect "$reply" "$1"
}

expect_price() {
    echo 1042 >&"$requests"
    expect_reply "1042 costs $1"
}

expect_reload() {
    kill -HUP "$server"
    expect_reply "$1"
}

expect_price 120
expect_reload 'nothing has changed'

"$examples/sample_data" "$data" 95
expect_price 120
expect_reload reloaded
expect_price 95

head -c 100 "$data/Item.tcb" >"$data/Item.tmp"
mv "$data/Item.tmp" "$data/Item.tcb"
expect_reload 'keeping the old data: Item.tcb: *'
cp "$data/Category.tcb" "$data/Item.tmp"
mv "$data/Item.tmp" "$data/Item.tcb"
expect_reload 'keeping the old data: *price*'
expect_price 95

"$examples/sample_data" "$data" 80
expect_reload reloaded
expect_price 80

exec {requests}>&-
wait "$server"
