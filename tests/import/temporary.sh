#!/bin/bash
# What an import keeps in temporary files is encrypted if its table is.
# shellcheck source=tests/import/common.bash
. "$TCB_SOURCE/tests/import/common.bash"
[[ -d /proc/self/fd ]] || skip "open files cannot be listed"
has_openssl || skip "no OpenSSL"
export TMPDIR=$scratch
tcb keygen key
mkfifo pipe

# rows FIRST-CELL: 3 MB. In TSV from a pipe, a quote makes the import keep a copy of the text.
rows() {
    awk -v first="$1" 'BEGIN {
        print "text\tid\n" first "\t0"
        for (i = 1; i < 30000; i++) printf "secret%090d\t%d\n", i, i
    }'
}

# temporary_files FIRST-CELL OUT OPTION...: copies them to `held` while the import waits for more.
temporary_files() {
    "$TCB" import - "${@:2}" --format tsv --memory-limit 1M <pipe &
    {
        rows "$1"
        find /proc/$!/fd -lname "$scratch/*(deleted)" -exec cat {} + >held
    } >pipe
    wait $!
    (($(wc -c <held) > 1000000)) || fail "little was kept in temporary files"
}

for first in plain '"quoted"'; do
    temporary_files "$first" open.tcb
    grep -qa secret held || fail "the rows were not seen without a key"
    temporary_files "$first" sealed.tcb --encrypt-with key
    ! grep -qa secret held || fail "a temporary file is not encrypted"
    prints '' tcb diff open.tcb sealed.tcb --key-file key
done
