#!/bin/bash
# The files of make_cases.py behave as it says.
# shellcheck source=tests/shared/lib.sh
. "$(dirname "$0")/lib.sh"
python3 -B "$shared/tools/make_cases.py" . "${TCB_TEST_SEED:-1}"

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

for file in huge/*.tcb; do
    for command in info stats verify; do
        within 1572864 1 $command "$file" >/dev/null 2>&1 ||
            fails 1 limit within 1572864 1 $command "$file"
    done
done
prints '{"c1":2147483646}' within 8192 1 cat huge/counting.tcb --rows -1:
prints '' within 8192 1 cat huge/absent-rows.tcb --present c1
prints 2 wc -l < <(within 131072 2 cat huge/many-columns.tcb --rows -2:)
prints 100000000 wc -c < <(within 8192 9 cat huge/one-long-array.tcb | head -c 100000000)

# Three RAW columns of 500 million ints, which are 6 GB of holes and a last byte of 1.
table_106 8094ebdc03 06  02 02 00 02 00943577  04 02 00 02 00943577  06 02 00 02 00943577 >sparse.tcb
truncate -s +5999999999 sparse.tcb
bytes 01 >>sparse.tcb
prints '{"c1":0,"c2":0,"c3":16777216}' within 8192 1 cat sparse.tcb --rows -1:

has_openssl || exit 0
key=(--key-file sealed/key.hex)
mac=(--mac-key-file sealed/mac-key.hex)
tcb cat sealed/encrypted.tcb "${key[@]}" | cmp - sealed/clear.jsonl
tcb cat sealed/signed.tcb "${mac[@]}" | cmp - sealed/clear.jsonl
tcb cat sealed/both.tcb "${key[@]}" "${mac[@]}" | cmp - sealed/clear.jsonl
fails 1 MAC tcb cat sealed/encrypted.tcb "${key[@]}" "${mac[@]}"
