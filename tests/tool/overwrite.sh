#!/bin/bash
# A file that is overwritten in place while cat prints it: old rows or an error, never other rows.
# shellcheck source=tests/tool/lib.sh
. "$(dirname "$0")/lib.sh"

rows() { seq 30000 | sed "s/.*/&,$1 &/; 1i id,name"; }
rows old >old.csv
tcb import old.csv old.tcb
rows new | tcb import - new.tcb --format csv

# The pipe holds cat early in the file until the writer is done.
cat_during() {
    rm -f live.tcb && cp old.tcb live.tcb && chmod a+r live.tcb
    "${@:2}" cat live.tcb --format csv 2>message | { read -r line && echo "$line" && eval "$1" && cat; } >printed
}

as_nobody() { setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }

overwrites=('cp new.tcb live.tcb' 'cat new.tcb 1<>live.tcb'
    'until truncate -s 70000 live.tcb 2>/dev/null; do sleep 0.01; done')
! command -v rsync >/dev/null || overwrites+=('rsync -I --inplace new.tcb live.tcb')

check_unleased() {
    if cat_during "$@"; then
        cmp printed old.csv
        ! maps_files || fail "$1 went unnoticed"
    else
        mentions 'live.tcb: ' cat message
        prints 1 grep -c overwritten message
        head -c "$(wc -c <printed)" old.csv | cmp - printed
    fi
}

# A lease makes truncate fail, which tells whether this system has them.
has_leases() { cat_during 'truncate -s +0 live.tcb 2>/dev/null || touch leased' tcb || :; [[ -e leased ]]; }

chmod a+rx .
for overwrite in "${overwrites[@]}"; do
    if has_leases; then
        cat_during "$overwrite" tcb
        cmp printed old.csv
    else
        check_unleased "$overwrite" tcb
    fi
    if as_nobody "$TCB" --version &>/dev/null; then
        check_unleased "$overwrite" as_nobody "$TCB"
    fi
done
