#!/usr/bin/env bash
# Input that never ends is refused, by its first bytes or by the memory limit.
# shellcheck source=tests/tool/lib.sh
. "$(dirname "$0")/../tool/lib.sh"

endless_table() {
    worked_file
    cat /dev/zero
}

fails 1 'not a TCB file' tcb info /dev/zero
fails 1 'not a TCB file' tcb info - < <(yes)
fails 1 'version 108 is not supported' tcb info - < <(bytes 54434200 6c000000 && yes)
fails 1 'memory limit of 1000000 bytes' tcb info - --memory-limit 1000000 < <(endless_table)
# A sanitizer would need several times the memory.
[[ -n ${TCB_SANITIZER:-} ]] || fails 1 'memory limit of 1073741824 bytes' tcb info - < <(endless_table)
