#!/usr/bin/env bash
# Enforces the layout of docs/architecture.md: which folder may include what.
set -euo pipefail
cd "${TCB_SOURCE:-$(dirname "$0")/../..}"

# What each folder of lib/ may include, besides itself and the public headers.
foundation='base os kernels format schema'
declare -A may_include=(
    [arrow]="$foundation codec table column"
    [writer]="$foundation codec table keys catalog"
    [catalog]="$foundation keys scan table"
    [verify]="$foundation codec table column keys scan"
    [record]="$foundation column"
    [keys]="$foundation codec table column"
    [scan]="$foundation codec column"
    [column]="$foundation codec table"
    [table]="$foundation codec"
    [codec]='base os kernels format'
    [schema]='base os kernels format'
    [format]='base os kernels'
    [kernels]='base os'
    [os]='base'
    [base]=''
    [crypto]=''
)

include='^\s*#\s*include\s*'
conditional='^\s*#\s*(el)?if'
status=0

# sources_with PATTERN FOLDER...: prints each match as FILE:LINE:TEXT.
sources_with() {
    grep -rnE --include='*.[ch]' "$@" || (($? == 1))
}

# forbid RULE MATCHES [EXCEPTION_PATTERN]
forbid() {
    local breaches
    breaches=$(grep -vE "${3:-^$}" <<<"$2" | grep .) || return 0
    printf '%s:\n%s\n\n' "$1" "$breaches"
    status=1
}

any_of() {
    local IFS='|'
    echo "($*)"
}

mapfile -t folders < <(basename -a lib/*/)
for folder in "${folders[@]}"; do
    read -ra allowed <<<"$folder ${may_include[$folder]?is a new folder that needs a rule here}"
    forbid "lib/$folder may include only ${allowed[*]} and the public headers" \
        "$(sources_with "$include(\"|<$(any_of "${folders[@]}")/)" "lib/$folder")" \
        "include \"($(any_of tcbmap "${allowed[@]}")/[a-z0-9_/]+|tcbmap)\.h\""
done

forbid "Above lib/codec, only its boundary may be used for reading" \
    "$(sources_with "$include\"codec/" lib/{table,column,scan,keys,record,verify,catalog})" \
    '"codec/(values|bitmap|block|decoder|convert|seek_store|encoder/[a-z_]+)\.h"'

users=(include tools python/native examples)
product=(lib "${users[@]}")

# The tool reaches tables only through the public API, and shares these foundations.
shared='(base/(arith|compiler|counter|escape|hash|utf8)|format/types|kernels/kernels|'
shared+='os/(path|source|spill_file|write))\.h'
forbid "Outside lib/, only the public headers may be used, and in the tool $shared" \
    "$(sources_with "${include}[\"<](\.\.|lib|$(any_of "${folders[@]}"))/" "${users[@]}")" \
    "^tools/(windows/|.*\"$shared\")"

# The public headers have to mark what is exported and what must be checked.
extensions='__(builtin_|attribute|declspec|asm|int128|typeof|extension)|_Pragma|^\s*#\s*pragma'
forbid "Builtins, attributes and pragmas belong in lib/base/compiler.h" \
    "$(sources_with "$extensions" "${product[@]}")" '^(lib/base/compiler.h|include/tcbmap/status.h)'

forbid "Intrinsics belong in lib/kernels" \
    "$(sources_with "${include}<([a-z0-9]*intrin|arm_[a-z]+|cpuid)\.h>|\b_mm[0-9]*_|__builtin_ia32" \
        "${product[@]}")" '^lib/(kernels/|base/compiler.h)'

# The public headers have to say how a DLL exports a function.
systems='_WIN(32|64)|TCB_(WINDOWS|POSIX)\b|'
systems+='__(MINGW(32|64)|CYGWIN|APPLE|MACH|ANDROID|EMSCRIPTEN|linux|unix|[A-Za-z]+BSD)__'
forbid "Conditions on the operating system belong in lib/os" \
    "$(sources_with "$conditional.*($systems)" "${product[@]}")" '^(lib/os/|lib/base/compiler.h|include/tcbmap/status.h)'

forbid "In the library, the operating system's headers belong in lib/os" \
    "$(sources_with "$include<(sys/.*|unistd|fcntl|dirent|pthread|sched|windows|io)\.h>" lib include)" \
    '^lib/os/'

forbid "Only lib/base/hash.h includes xxhash.h" \
    "$(sources_with "$include.xxh" "${product[@]}")" '^lib/base/hash.h'

forbid "Only lib/crypto includes OpenSSL" \
    "$(sources_with "$include.openssl/" "${product[@]}")" '^lib/crypto/'

exit "$status"
