# shellcheck shell=bash
# What every stage can use. A stage starts in the checkout and ends at its first failing command.

# shellcheck source=scripts/common.sh
. scripts/common.sh

# Stages keep their builds under this folder.
work=$source_dir/build-ci
mkdir -p "$work"

export PYTHONDONTWRITEBYTECODE=1

skip() {
    say "Skipped: $*"
    exit 77
}

# project_files PATTERN...: those that git tracks or would offer to, one a line.
project_files() {
    git ls-files --cached --others --exclude-standard -- "$@"
}

# Configures ./run's own folder, with warnings as errors. Stages share this optimised build.
need_main_build() {
    need_build_packages
    need_packages check acl rsync
    configure_in build --enable-werror --disable-shared
}

# Sets TCB_PEERS to a conda prefix with Python, its linters and the libraries that we work with.
# The linters are pinned, because each release has rules of its own.
need_peers() {
    [[ -z ${TCB_PEERS:-} ]] || return 0
    export TCB_PEERS=$work/peers
    [[ -e $TCB_PEERS/bin/python ]] ||
        make_conda_prefix "$TCB_PEERS" python=3.12 pip setuptools pytest ruff=0.16 mypy=1.20 \
            libarrow libarrow-compute libparquet pyarrow polars python-duckdb pandas dask-core \
            distributed
}

# Sets lint_flags, with which any one C file compiles and gives the build's warnings.
need_lint_flags() {
    local python_headers
    need_main_build
    need_packages libsqlite3-dev liblmdb-dev
    need_peers
    python_headers=$("$TCB_PEERS/bin/python" -c 'import sysconfig as s; print(s.get_path("include"))')
    read -ra lint_flags < <(sed -n 's/^WARNING_CFLAGS = //p' build/Makefile)
    mapfile -t -O "${#lint_flags[@]}" lint_flags <compile_flags.txt
    make_in build generated/game_data.h
    lint_flags+=(-isystem "$python_headers" -isystem build/generated)
}

# check_with_sanitizer NAME[,NAME]: with clang, whose warnings differ from gcc's. A report exits
# with a status that no test expects of the tool.
check_with_sanitizer() {
    local folder=$work/${1%%,*} options=halt_on_error=1:exitcode=99
    need_build_packages
    need_packages check clang libclang-rt-dev llvm
    configure_in "$folder" --enable-werror --disable-shared CC=clang \
        CFLAGS="-O1 -gline-tables-only -fsanitize=$1 -fno-sanitize-recover=all"
    TCB_SANITIZER=$1 ASAN_OPTIONS=$options TSAN_OPTIONS=$options \
        UBSAN_OPTIONS=$options:print_stacktrace=1 make_in "$folder" check VERBOSE=1
}
