#!/usr/bin/env bash
# Uses an installation as a stranger would. `make installcheck` says where it is and what it holds.
: "${bindir:?} ${libdir:?} ${includedir:?} ${pkgconfigdir:?} ${mandir:?} ${completiondir:?}"
: "${shared:?} ${static:?} ${crypto:?} ${versioned:?}"
export TCB=$bindir/tcb PKG_CONFIG_PATH=$pkgconfigdir${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
# shellcheck source=tests/tool/lib.sh
. "$TCB_SOURCE/tests/tool/lib.sh"
export LC_ALL=C
shopt -s extglob

read -ra cc <<<"$CC"
read -ra cxx <<<"${CXX:-c++}"
version=$(pkg-config --modversion tcbmap)

headers_compile_alone() {
    local header strict=(-Wall -Wextra -Wpedantic -Werror -fsyntax-only -I"$includedir")
    for header in "$TCB_SOURCE"/include/{,tcbmap/}*.h; do
        echo "#include <${header#"$TCB_SOURCE"/include/}>" >alone.c
        "${cc[@]}" -std=c11 "${strict[@]}" alone.c
        "${cxx[@]}" -std=c++11 "${strict[@]}" -x c++ alone.c
    done
    "${cxx[@]}" -std=c++17 -pedantic-errors "${strict[@]}" -x c++ "$includedir"/tcbmap/*.h
    "${cc[@]}" -Wconversion -Wdeclaration-after-statement "${strict[@]}" -x c "$includedir/tcbmap.h"
}

# Or a program of two such files would define each inline function twice.
gnu89_inlines_are_not_exported() {
    echo '#include <tcbmap.h>' >gnu89.c
    "${cc[@]}" -fgnu89-inline -I"$includedir" -c gnu89.c
    [[ $(nm -g gnu89.o) != *tcb_* ]] || fail "-fgnu89-inline exports the inline functions"
}

# declarations HEADER...: every function, whether or not it is marked for export.
declarations() {
    sed -nE '/^(static|template|typedef) /d; s/^([A-Za-z][^(]*[ *])?(tcb_[a-z0-9_]+)\(.*/\2/p' "$@"
}

# Those that macros spell out too.
inline_functions() {
    "${cc[@]}" -E -P "$includedir/tcbmap.h" | sed -nE 's/.*\binline [^(]*\b(tcb_[a-z0-9_]+)\(.*/\1/p'
}

# exports_match LIBRARY HEADER...
exports_match() {
    {
        declarations "${@:2}"
        [[ $1 != libtcbmap ]] || inline_functions
    } | sed 's/$/@@VERSION/' | sort -u >declared
    nm -D --defined-only --with-symbol-versions "$libdir/$1.so" | awk '$2 != "A" { print $3 }' |
        sed -E 's/@@TCBMAP_[0-9.]+$/@@VERSION/' | sort >exported
    [[ -s declared ]] || fail "no declaration was found for $1"
    diff declared exported || fail "$1 does not export just what its headers declare"
}

# build_consumer shared|static PACKAGE SOURCE COMPILER...
build_consumer() {
    local flags link=("-Wl,-rpath,$libdir") query=(--cflags --libs)
    [[ $1 == shared ]] || link=(-static) query+=(--static)
    read -ra flags <<<"$(pkg-config "${query[@]}" "$2")"
    "${@:4}" -o consumer "$3" "${flags[@]}" "${link[@]}" 2>messages || fail "$(<messages)"
    [[ $1 == static ]] || mentions "[lib$2.so.1]" readelf -d consumer
}

# consumers_run shared|static
consumers_run() {
    build_consumer "$1" tcbmap "$TCB_BUILD/tests/package/readme.c" "${cc[@]}"
    bash "$TCB_SOURCE/tests/package/readme.sh" "$PWD/consumer"
    build_consumer "$1" tcbmap "$TCB_BUILD/tests/package/readme.c" "${cxx[@]}" -x c++
    bash "$TCB_SOURCE/tests/package/readme.sh" "$PWD/consumer"
    if [[ $crypto == yes ]]; then
        build_consumer "$1" tcbmap-crypto "$TCB_SOURCE/tests/package/uses_crypto.c" "${cc[@]}"
        prints "$version 900150983cd24fb0d6963f7d28e17f72" ./consumer
    fi
}

cmake_finds_it() {
    cmake -S "$TCB_SOURCE/tests/package/consumer" -B project -Dtcbmap_DIR="$libdir/cmake/tcbmap" \
        -DMAIN="$TCB_BUILD/tests/package/readme.c" >/dev/null
    cmake --build project >/dev/null
    bash "$TCB_SOURCE/tests/package/readme.sh" "$PWD/project/consumer"
    if [[ $crypto == yes ]]; then
        cmake project -DMAIN="$TCB_SOURCE/tests/package/uses_crypto.c" \
            -DMORE_LIBRARIES=tcbmap::crypto >/dev/null
        cmake --build project >/dev/null
        prints "$version 900150983cd24fb0d6963f7d28e17f72" project/consumer
    fi
}

mentions "$version" tcb --version
cmp "$TCB_SOURCE/docs/tcb.1" "$mandir/man1/tcb.1"
# shellcheck source=tools/completion/tcb
(. "$completiondir/tcb" && complete -p tcb >/dev/null) || fail "the completion is not installed"
headers_compile_alone
gnu89_inlines_are_not_exported
[[ $static == no ]] || consumers_run static
[[ $shared == no ]] || consumers_run shared
! command -v cmake >/dev/null || cmake_finds_it

if [[ $shared == yes && $versioned == yes ]]; then
    exports_match libtcbmap "$includedir"/tcbmap/!(crypto).h
    [[ $crypto != yes ]] || exports_match libtcbmap-crypto "$includedir/tcbmap/crypto.h"
    [[ $(readelf -d "$libdir/libtcbmap.so") != *crypto* ]] || fail "the core library loads OpenSSL"
fi
echo "The installation in $libdir works."
