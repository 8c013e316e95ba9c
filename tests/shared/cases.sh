#!/bin/bash
# The files of make_cases.py behave as it says.
# shellcheck source=tests/shared/lib.sh
. "$(dirname "$0")/lib.sh"
python3 -B "$shared/tools/make_cases.py" . "${TCB_TEST_SEED:-1}"

read_files good good/*.tcb
read_files bad bad/*.tcb skip/*.tcb

tcb verify good >/dev/null
for file in good/*.tcb; do
    tcb cat "$file" >"$file.printed"
    tcb info "$file" --print-schema >"$file.schema"
    printf '%s\t%s\t%s\n' "$file.printed" "${file%.tcb}.jsonl" "$file.schema"
done | same_rows

for file in bad/*.tcb skip/*.tcb; do
    fails 1 "$file" tcb verify "$file"
    fails 1 "$file" tcb cat "$file"
    [[ $file == */version-102.tcb ]] || fails 1 "$file" tcb convert "$file" out.tcb
done
for file in skip/*.tcb; do
    prints $'c1\n1\n2\n3' tcb cat "$file" --columns c1 --format csv
done

# The limit on processor time only ends a walk that expands a run; none comes near it.
for file in huge/*.tcb; do
    for command in info stats verify; do
        if [[ $file == */@(front-coded|segments).tcb ]]; then
            fails 1 "memory limit" within 1572864 5 $command "$file"
        else
            within 1572864 5 $command "$file" >/dev/null
        fi
    done
done
mentions '"min":7,"max":7,"sum":15032385529,' tcb stats huge/one-run.tcb
mentions '"min":0,"max":2147483646,"sum":2305843005992468481,' tcb stats huge/counting.tcb
mentions '"present":0,"absent":2147483647,' tcb stats huge/absent-rows.tcb
mentions '"sum":15032385529,' tcb stats huge/one-long-array.tcb
mentions '"min":0,"max":0,"sum":0,' tcb stats huge/packed-runs.tcb
prints '{"c1":2147483646}' within 8192 5 cat huge/counting.tcb --rows -1:
prints '' within 8192 5 cat huge/absent-rows.tcb --present c1
prints 2 wc -l < <(within 131072 9 cat huge/many-columns.tcb --rows -2:)
prints 100000000 wc -c < <(within 8192 30 cat huge/one-long-array.tcb | head -c 100000000)

has_openssl || exit 0
key=(--key-file sealed/key.hex)
mac=(--mac-key-file sealed/mac-key.hex)
tcb cat sealed/encrypted.tcb "${key[@]}" | cmp - sealed/clear.jsonl
tcb cat sealed/signed.tcb "${mac[@]}" | cmp - sealed/clear.jsonl
tcb cat sealed/both.tcb "${key[@]}" "${mac[@]}" | cmp - sealed/clear.jsonl
fails 1 MAC tcb cat sealed/encrypted.tcb "${key[@]}" "${mac[@]}"
