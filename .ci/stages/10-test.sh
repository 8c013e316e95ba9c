# shellcheck shell=bash
# ./run test and ./run demo, with warnings as errors.
need_main_build
./run test
./run demo
