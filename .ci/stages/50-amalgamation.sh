# shellcheck shell=bash
# The amalgamation: it compiles cleanly, needs nothing else and passes the API tests.
# shellcheck source=.ci/ports.sh
. .ci/ports.sh
need_main_build
need_packages clang g++

compile_dropped_in build gcc -std=c11 -DTCB_NO_MMAP
compile_dropped_in build clang
compile_dropped_in build gcc
make_in build generated/game_data.h
gcc -Ibuild/dropped -Ibuild/generated examples/game.c build/dropped/tcbmap.o -o build/dropped/game
g++ -Wall -Wextra -Werror -fsyntax-only -x c++ build/dropped/tcbmap.h

make_in build tests/ports/api_amalgamated
run_api_tests "$work/amalgamated-run" "kernels $(best_x86_kernels)" \
    "$source_dir/build/tests/ports/api_amalgamated"
