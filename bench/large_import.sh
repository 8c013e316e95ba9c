#!/bin/bash
# Imports generated CSV from a pipe twice: with no memory limit to speak of, and within one that the
# system enforces. Prints both times, and fails unless the tables are the same.
#
#     bench/large_import.sh TCB [MEGABYTES_OF_CSV [MEGABYTES_OF_MEMORY]]
#
# The defaults are 5000 and 256. TMPDIR needs room for about three times the CSV.
set -euo pipefail
tcb=$(realpath "${1:?usage: $0 TCB [MEGABYTES_OF_CSV [MEGABYTES_OF_MEMORY]]}")
megabytes=${2:-5000} memory=${3:-256}
work=$(mktemp -d "${TMPDIR:-/var/tmp}/tcb-large.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"

awk 'function word(size,  text) {
         while (size-- > 0) text = text substr("abcdefghijklmnopqrstuvwxyz", 1 + int(rand() * 26), 1)
         return text
     }
     BEGIN {
         srand(1)
         for (i = 0; i < 5000; i++) words[i] = word(3 + i % 7)
         for (i = 0; size < 25000000; i++) {
             line = sprintf("%d,2024-%02d-%02dT%02d:%02d:00,%s,%s,%.2f,%s,\"%s %s, %s %s\"", i, 1 + i % 12,
                 1 + i % 28, i % 24, i % 60, words[i % 40], word(12), rand() * 1000, i % 5 ? i % 300 : "",
                 words[int(rand() * 5000)], words[int(rand() * 5000)], words[int(rand() * 5000)],
                 words[int(rand() * 5000)])
             print line
             size += length(line) + 1
         }
     }' >block.csv

# The block again and again, each time with its letters shuffled so that its texts are new. This
# outruns the import, which generating every row would not.
csv() {
    echo id,time,kind,key,price,count,note
    for ((block = 0; block * 25 < megabytes; block++)); do
        tr abcdefghijklmnopqrstuvwxyz "$(awk -v seed=$block 'BEGIN {
            srand(seed)
            for (left = "abcdefghijklmnopqrstuvwxyz"; left; left = substr(left, 1, at - 1) substr(left, at + 1)) {
                at = 1 + int(rand() * length(left))
                printf "%s", substr(left, at, 1)
            }
        }')" <block.csv
    done
}

# import FOLDER DATA_LIMIT OPTION...: prints the milliseconds that it took.
import() {
    local start=${EPOCHREALTIME/[.,]/}
    mkdir "$1"
    csv | (ulimit -d "$2" && exec "$tcb" import - "$1/table.tcb" "${@:3}") || return
    echo $(((${EPOCHREALTIME/[.,]/} - start) / 1000))
}

free=$(import free unlimited --memory-limit 1T)
(cd free && cksum ./*) >free.sums
rm -r free
capped=$(import capped $((memory * 1024)) --memory-limit "${memory}M")
(cd capped && cksum ./*) | cmp - free.sums
"$tcb" verify capped/table.tcb
awk -v size="$megabytes" -v memory="$memory" -v free="$free" -v capped="$capped" 'BEGIN {
    printf "%d MB of CSV: %.1f s without a limit, %.1f s in %d MB (%.2f times as long)\n",
        size, free / 1000, capped / 1000, memory, capped / free
}'
