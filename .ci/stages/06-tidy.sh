# shellcheck shell=bash
# clang-tidy and clang's warnings on all C, with the NEON and Windows code too.
# clang finds a target's headers through its gcc.
need_packages clang clang-tidy gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-mingw-w64-x86-64-win32
need_lint_flags
passed=$work/tidy
mkdir -p "$passed"

# tidy FILE [FLAG...]: a file is not checked again until it or a header that it includes changes.
tidy() {
    local flags=("${lint_flags[@]}" "${@:2}") digest report
    digest=$({
        echo "${flags[*]}"
        cat .clang-tidy
        clang --version
        clang -E -frewrite-includes "${flags[@]}" "$1"
    } | sha256sum | cut -c -64)
    [[ ! -e $passed/$digest ]] || return 0
    report=$(clang-tidy --quiet "$1" -- "${flags[@]}" 2>&1) || {
        echo "$report"
        return 1
    }
    touch "$passed/$digest"
}

# Lines of arguments for tidy.
jobs_to_do() {
    project_files '*.c' ':!tools/windows' ':!tests/gen' | sed '/^python/s/$/ -Wno-pedantic/'
    project_files 'lib/kernels/simd/*.c' 'lib/kernels/arm/*.c' lib/kernels/choose.c |
        sed 's/$/ --target=aarch64-linux-gnu/'
    project_files 'lib/os/windows/*.c' 'tests/*windows.c' | sed 's/$/ --target=x86_64-w64-mingw32/'
    project_files 'tools/windows/*.c' |
        sed 's|$| --target=x86_64-w64-mingw32 -include tools/windows/posix.h|'
    echo lib/os/unmapped.c -DTCB_NO_MMAP
}

jobs_to_do | xargs -L 1 -P "$cores" bash -c "$(declare -p lint_flags passed; declare -f tidy)"'
    tidy "$@"' tidy
