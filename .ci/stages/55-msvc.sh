# shellcheck shell=bash
# The library compiles for Microsoft's ABI, with MinGW's headers standing in for the SDK.
# shellcheck source=.ci/ports.sh
. .ci/ports.sh
need_packages clang mingw-w64-x86-64-dev
need_main_build

# MinGW's headers erase __attribute__ unless the compiler claims to be a GCC.
clang=(clang --target=x86_64-pc-windows-msvc -fgnuc-version=4.2.1
    -isystem "$(clang -print-resource-dir)/include" -isystem /usr/x86_64-w64-mingw32/include)
compile_library "$work/msvc" "${clang[@]}"
compile_dropped_in build "${clang[@]}"

# The branches for cl.exe, as far as Clang's imitation of that compiler can check them.
"${clang[@]}" -Wall -Werror -Wno-unused-function -fsyntax-only -Iinclude -Ilib -x c - <<'EOF'
#define _INC_SETJMP /* MinGW declares another _setjmp than Clang does */
typedef int jmp_buf[1];
#include <intrin.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#undef __forceinline
#undef __GNUC__
#undef __clang__
#undef __SIZEOF_INT128__
#include "base/compiler.h"
#include "tcbmap/read.h"
EOF
