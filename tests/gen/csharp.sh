#!/bin/bash
# tcb gen --lang csharp
# shellcheck source=tests/gen/lib.sh
. "$TCB_SOURCE/tests/gen/lib.sh"
command -v mcs >/dev/null || skip "there is no Mono"
[[ -e $library/libtcbmap.so ]] || skip "there is no shared library"

compile() {
    if [[ -n ${2:-} ]]; then
        mcs -warnaserror -out:tour.exe "$@"
    else
        mcs -warnaserror -target:library "$1"
    fi
}

tour() { LC_ALL=C.UTF-8 LD_LIBRARY_PATH=$library mono tour.exe "$@"; }

test_reading csharp cs cs
test_names csharp cs
