# shellcheck shell=bash
# The tests again, on the portable kernels.
need_main_build
export TCB_KERNELS=portable
make_in build check VERBOSE=1
build/tcb --version | grep portable
