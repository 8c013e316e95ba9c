# shellcheck shell=bash
# MinGW's DLL, kernels, amalgamation and tool, under Wine.
# shellcheck source=.ci/ports.sh
. .ci/ports.sh
need_packages gcc-mingw-w64-x86-64-win32 wine wine64

host=x86_64-w64-mingw32
build=$work/windows
configure_port "$build" --host=$host --enable-tool --disable-static PKG_CONFIG=false
make_in "$build" tcb.exe tests/ports/api.exe tests/ports/api_amalgamated.exe tests/kernels/plain.exe
compile_dropped_in "$build" $host-gcc

# The DLL exports the public functions and no others, and needs only Windows' own DLLs.
$host-objdump -p "$build"/.libs/libtcbmap-1.dll >"$build/dll.txt"
diff <(sort "$build/lib/exports.txt") <(sed -n 's/^\t\[ *[0-9]*\] \(\w*\)$/\1/p' "$build/dll.txt" | sort)
diff <(printf '%s.dll\n' ADVAPI32 KERNEL32 msvcrt) <(sed -n 's/.*DLL Name: //p' "$build/dll.txt" | sort)

# Wine may hide a misaligned spill, so look for the instructions that would fault on one.
$host-objdump -d "$build"/.libs/libtcbmap-1.dll >"$build/dll.s"
if grep -E 'vmov(dqa|ap[sd]) .*(%ymm.*\(|\(.*%ymm)' "$build/dll.s"; then
    say "The DLL has aligned AVX moves"
    exit 1
fi

# Wine stores names in the locale's encoding, and the tests themselves need libgcc's DLL.
libgcc=$(dirname "$($host-gcc -print-libgcc-file-name)")
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEPATH="$build/.libs;$libgcc" LC_ALL=C.UTF-8
trap 'wineserver --wait' EXIT
kernels=$(best_x86_kernels)
wine "$build/tests/kernels/.libs/plain.exe" "$kernels"
run_api_tests "$build/run" "kernels $kernels" wine "$build/tests/ports/.libs/api_amalgamated.exe"
run_api_tests "$build/run" "kernels $kernels" wine "$build/tests/ports/.libs/api.exe"
same_bytes_as_here "$build/run"

# The tool is one file, and passes no path to the C runtime, which would not take it as UTF-8.
$host-objdump -p "$build/tcb.exe" >"$build/tool.txt"
diff <(printf '%s.dll\n' ADVAPI32 KERNEL32 msvcrt) <(sed -n 's/.*DLL Name: //p' "$build/tool.txt" | sort)
if grep -E ' _?(fopen|s?open|stat[0-9i]*|access|unlink|remove|rename|mkdir|findfirst\w*)$' "$build/tool.txt"; then
    say "tools/windows has to supply these"
    exit 1
fi
make_in build tcb
TCB=build/tcb TCB_SOURCE=$source_dir bash tests/ports/windows_tool.sh "$build/tcb.exe"
