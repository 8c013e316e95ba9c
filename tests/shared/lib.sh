# shellcheck shell=bash
# Checks against the reference data in TCB_SHARED. They are skipped if it is missing.
here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
shared=$(realpath -m "${TCB_SHARED:-$here/../../../shared}")
# shellcheck source=tests/tool/lib.sh
. "$here/../tool/lib.sh"
[[ -d $shared/corpus ]] || skip "there is no reference data at $shared"

# Takes pairs of JSON Lines files on standard input: what was printed, and what is right.
same_rows() { python3 -B "$here/same_rows.py"; }

# read_files good|bad FILE...
read_files() { "$TCB_BUILD/tests/shared/read_files" "$@"; }
