# shellcheck shell=bash
# The library links for macOS on ARM, and the amalgamation compiles for Intel, with zig.
# shellcheck source=.ci/ports.sh
. .ci/ports.sh
need_main_build
zig=${TCB_ZIG:-$work/zig}
[[ -e $zig/bin/zig ]] || make_conda_prefix "$zig" zig=0.15
export ZIG_GLOBAL_CACHE_DIR=$work/zig-cache ZIG_LOCAL_CACHE_DIR=$work/zig-cache

cc=("$zig/bin/zig" cc -fno-sanitize=undefined -g0)
compile_library "$work/macos" "${cc[@]}" -target aarch64-macos
"${cc[@]}" -target aarch64-macos -shared "$work"/macos/*.o -o "$work/macos/libtcbmap.dylib"
compile_dropped_in build "${cc[@]}" -target x86_64-macos
