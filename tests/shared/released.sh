#!/bin/bash
# Files that releases wrote still open whole, verify, and answer by their stored indexes.
# shellcheck source=tests/shared/lib.sh
. "$(dirname "$0")/lib.sh"

[[ -d $shared/released ]] || skip "there are no released files in $shared"
release=$shared/released/0e70aa8
xz -dc "$release/rows.jsonl.xz" >rows

# The rows that match, by a search of their text.
rows_with() { grep -F "$1" rows | grep -F "${2:-$1}"; }

check_table() {
    tcb verify "$@" >/dev/null
    tcb cat "$@" --format jsonl | cmp - rows
}

check_indexes() {
    prints $'id\nname\nzone,kind\nstep' "$TCB_BUILD/tests/shared/stored_indexes" "$1" "${@:3}"
    prints "$(rows_with '{"id":15838,')" tcb get "$@" id=15838
    prints "$(rows_with '"step":1364,')" tcb get "$@" step=1364
    prints "$(rows_with '"name":"birch_fjord_1",')" tcb get "$@" name=birch_fjord_1
    local row zone kind
    row=$(grep -m1 '"kind":"' <(tail -n 3000 rows))
    zone=$(grep -o '"zone":[0-9]*' <<<"$row")
    kind=$(grep -o '"kind":"[^"]*' <<<"$row")
    prints "$(rows_with "$zone," "$kind\"")" tcb get "$@" "zone=${zone#*:}" "kind=${kind##*\"}"
    fails 1 '' tcb get "$@" id=1
}

for name in fast small-107 raw; do
    check_table "$release/$name.tcb"
done
read_files good "$release"/{fast,small-107,raw}.tcb
check_indexes "$release/fast.tcb"
check_indexes "$release/small-107.tcb"

tcb verify "$release/pack.tcb" >/dev/null
check_table "$release/pack.tcb" --table rows
check_indexes "$release/pack.tcb" --table rows
tcb cat "$release/pack.tcb" --table planes | cmp - <(tcb cat "$shared/data/planes.tcb")

if has_openssl; then
    TCB_KEY=$(printf '1%.0s' {1..64}) TCB_MAC_KEY=$(printf '2%.0s' {1..64}) \
        check_table "$release/sealed.tcb"
fi
