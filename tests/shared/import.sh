#!/bin/bash
# The exporter's files from their rows, small files as people bring them, and real CSV files with no options.
[[ -d $TCB_SHARED/corpus ]] || exit 77
# shellcheck source=tests/import/common.bash
. "$TCB_SOURCE/tests/import/common.bash"

for version in 103 106 107; do
    for rows in "$TCB_SHARED/corpus/v$version"/*.jsonl; do
        tcb import "$rows" out.tcb --schema "${rows%.jsonl}.schema" --layout small --bare \
            --format-version "$version"
        cmp out.tcb "${rows%.jsonl}.tcb"
    done
done

python3 -B "$TCB_SOURCE/tests/shared/imports.py" "$TCB" "$TCB_SHARED/imports"

mkdir game
tar -xJf "$TCB_SHARED/data/game-csv.tar.xz" -C game
for name in flights weather planes; do
    xz -dc "$TCB_SHARED/data/$name.csv.xz" >"$name.csv"
done
for csv in *.csv game/*.csv; do
    known=$TCB_SHARED/data/${csv%.csv}
    tcb import "$csv" out.tcb
    tcb cat out.tcb --format csv >printed
    tcb cat "$known.tcb" --schema "$known.schema" --format csv | cmp - printed || fail "$csv"
done
