# shellcheck shell=bash
# Checks against the shared folder, which need Python and are skipped without the folder.
here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
shared=$(realpath -m "${TCB_SHARED:-$here/../../../shared}")
# shellcheck source=tests/tool/lib.sh
. "$here/../tool/lib.sh"
[[ -d $shared/corpus ]] || skip "there is no shared folder at $shared"

# Takes pairs of JSON Lines files on standard input: what was printed, and what is right.
same_rows() { python3 -B "$here/same_rows.py"; }

# read_files good|bad FILE...
read_files() { "$TCB_BUILD/tests/shared/read_files" "$@"; }
