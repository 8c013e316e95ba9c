#!/bin/bash
# Writing far more than fits under a cap that the system enforces.
# shellcheck source=tests/tool/lib.sh
. "$(dirname "$0")/lib.sh"
[[ -z ${TCB_SANITIZER-} ]] || skip "a sanitizer needs more memory than the cap"
maps_files || skip "without mmap, the input is read whole"
export TMPDIR=$scratch

# 100 MB of text, in no order of `id`.
rows() {
    awk 'BEGIN {
        print "id,text"
        for (i = 0; i < 200000; i++) printf "%d,t%0500d\n", i * 7919 % 200003, i
    }'
}
seals=()
keys=()
if has_openssl; then
    tcb keygen key
    seals=(--encrypt-with key --sign-with key)
    keys=(--key-file key --mac-key-file key)
fi
options=(--sort-by id --unique text --threads 2 "${seals[@]}")

rows | tcb import - in.tcb --format csv
rows | within 32768 120 import - capped.tcb --memory-limit 32M --threads 2
cmp capped.tcb in.tcb
within 65536 120 convert in.tcb capped.tcb --memory-limit 32M "${options[@]}"
(($(wc -c <capped.tcb) > 100000000)) || fail "the table is smaller than its text"
tcb verify capped.tcb "${keys[@]}" >/dev/null
tcb convert in.tcb free.tcb "${options[@]}"
cmp capped.tcb free.tcb
fails 1 memory within 65536 120 convert in.tcb free.tcb "${options[@]}"

# The tables of a folder, which are more than the cap each and together.
mkdir folder
tcb cat in.tcb --rows :80000 --format csv | tee folder/a.csv >folder/b.csv
within 32768 120 import folder capped.pack --memory-limit 32M --threads 2
tcb import folder free.pack
cmp capped.pack free.pack
if has_openssl; then
    fails 1 'encrypted pack' tcb import folder capped.pack --memory-limit 32M --encrypt-with key
fi

# Keys of 32 KB each.
awk 'BEGIN {
    for (tail = "t"; length(tail) < 32000;) tail = tail tail
    print "id,text"
    for (i = 0; i < 1024; i++) print i "," i * 7919 % 1031 tail
}' | tcb import - long.tcb --format csv
within 49152 120 convert long.tcb capped.tcb --memory-limit 16M "${options[@]}"
tcb verify capped.tcb "${keys[@]}" >/dev/null

# Rows of 96 KB, sorted. Bytes get no dictionary.
awk 'BEGIN {
    for (tail = "AAAA"; length(tail) < 128000;) tail = tail tail
    print "id,text"
    for (i = 0; i < 300; i++) printf "%d,%04d%s\n", i * 7 % 300, i, tail
}' | tcb import - long.tcb --format csv --type text=bytes
within 28672 120 convert long.tcb capped.tcb --memory-limit 16M --sort-by id --threads 1 "${seals[@]}"

# Memory follows the cells that are present.
awk 'BEGIN { for (i = 0; i < 30000; i++) printf "{\"k%d\":%d.5}\n", i * 7919 % 1000, i }' >sparse.jsonl
within 65536 120 import sparse.jsonl sparse.tcb --threads 2
prints '{"k919":1.5}' tcb cat sparse.tcb --rows 1:2 --columns k919

# One array of 2^24 sevens, stored as a run.
table_106 02 02  02 22 09 00 0b000000  03 00 80808010 80808010 0e >array.tcb
within 32768 120 convert array.tcb copy.tcb --memory-limit 16M --threads 1
mentions '"sum":117440512,' tcb stats copy.tcb
