#!/bin/bash
# The last row of a huge table prints at once, in a few MB.
# shellcheck source=tests/tool/lib.sh
. "$(dirname "$0")/../tool/lib.sh"
[[ -z ${TCB_SANITIZER:-} ]] || skip "a sanitizer needs more memory than the limit"

counting_file >counting.tcb
prints '{"c1":2147483646}' within 8192 5 cat counting.tcb --rows -1:

maps_files || skip "this build maps no files"
[[ $(getconf LONG_BIT) == 64 ]] || skip "the address space is too small"
# Three RAW columns of 500 million ints, which are 6 GB of holes and a last byte of 1.
table_106 8094ebdc03 06  02 02 00 02 00943577  04 02 00 02 00943577  06 02 00 02 00943577 >sparse.tcb
truncate -s +5999999999 sparse.tcb
bytes 01 >>sparse.tcb
prints '{"c1":0,"c2":0,"c3":16777216}' within 8192 5 cat sparse.tcb --rows -1:
