# shellcheck shell=bash
# What the stages for other platforms share.
: "${cores:?}" "${work:?}" "${source_dir:?}"

# A cross compiler is shown xxhash.h and nothing else of this system's.
need_build_packages
mkdir -p "$work/xxhash"
cp -u /usr/include/xxhash.h "$work/xxhash"

# configure_port FOLDER [CONFIGURE_ARGUMENT...]: the core library alone.
configure_port() {
    configure_in "$1" --enable-werror --disable-tool --without-openssl \
        CPPFLAGS="-isystem $work/xxhash" CFLAGS=-O2 "${@:2}"
}

# run_api_tests FOLDER WORDS COMMAND...: runs them in FOLDER, emptied first. Their first line must
# hold WORDS, so that they cannot pass on other kernels or pages than were meant.
run_api_tests() {
    rm -rf "$1"
    mkdir "$1"
    (cd "$1" && "${@:3}") | tee "$1.log"
    head -n 1 "$1.log" | grep -qF -- "$2"
}

# same_bytes_as_here FOLDER: the API tests wrote the same files there as they do on this machine.
same_bytes_as_here() {
    need_main_build
    make_in build tests/ports/api
    run_api_tests "$1-native" kernels "$source_dir/build/tests/ports/api" >/dev/null
    diff -r "$1-native/layouts" "$1/layouts"
}

# compile_dropped_in BUILD_FOLDER COMPILER [FLAG...]: compiles the amalgamation in
# BUILD_FOLDER/dropped, where there is nothing else but xxhash.h.
compile_dropped_in() {
    make_in "$1" amalgamation
    rm -rf "$1/dropped"
    mkdir "$1/dropped"
    cp "$1"/amalgamation/tcbmap.[ch] /usr/include/xxhash.h "$1/dropped"
    (cd "$1/dropped" && "${@:2}" -Wall -Wextra -Werror -c tcbmap.c)
}

# compile_library FOLDER COMPILER [FLAG...]: every file of the core library, for a target that
# configure cannot link for.
compile_library() {
    local flags
    mapfile -t flags < <(grep -E '^-(std|D_)' compile_flags.txt)
    rm -rf "$1"
    mkdir "$1"
    project_files 'lib/*.c' ':!lib/crypto' | awk -v to="$1" '{ print $0, "-o", to "/" NR ".o" }' |
        xargs -L 1 -P "$cores" "${@:2}" "${flags[@]}" -Iinclude -Ilib -isystem "$work/xxhash" \
            -Wall -Wextra -Werror -c
}

best_x86_kernels() {
    if grep -qw avx512_vbmi2 /proc/cpuinfo; then
        echo avx512
    elif grep -qw avx2 /proc/cpuinfo; then
        echo avx2
    else
        echo portable
    fi
}
