#!/bin/bash
# The exporter's own files print their rows, and convert back to the same bytes.
# shellcheck source=tests/shared/lib.sh
. "$(dirname "$0")/lib.sh"

for file in "$shared"/corpus/v*/*.{tcb,scb}; do
    stem=${file%.*}
    printed=$(mktemp -p .)
    tcb cat "$file" --schema "$stem.schema" --format jsonl --accept-102 >"$printed"
    printf '%s\t%s\t%s\n' "$printed" "$stem.jsonl" "$stem.schema"
    tcb convert "$file" - --schema "$stem.schema" | tcb cat - | cmp - "$printed" >&2
    [[ $file == *.scb ]] || tcb convert "$file" - --bare --layout small | cmp - "$file" >&2
done | same_rows

read_files good "$shared"/corpus/v*/*.{tcb,scb} "$shared"/data/*.tcb "$shared"/data/game/*.tcb
read_files bad "$shared"/corpus/malformed/*
tcb verify --accept-102 "$shared"/corpus/v* >/dev/null
for file in "$shared"/corpus/malformed/*; do
    fails 1 "$file" tcb verify "$file"
    fails 1 "$file" tcb cat "$file"
done
for table in Character Stage; do
    mentions '{"Id":' tcb cat "$shared/corpus/v107/sprout-$table.tcb" --rows :1 \
        --schema "$shared/corpus/baseline.json" --table $table
done
