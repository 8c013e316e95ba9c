# shellcheck shell=bash
# The exporter's corpus and real tables, if ../shared is there.
[[ -d ${TCB_SHARED:-../shared}/corpus ]] || skip "there is no ../shared"
need_main_build
need_packages python3 xz-utils
make_in build check-shared VERBOSE=1
