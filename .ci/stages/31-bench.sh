# shellcheck shell=bash
# The benchmark on small tables: every side must give the same answers.
need_main_build
need_packages g++ libsqlite3-dev liblmdb-dev libflatbuffers-dev flatbuffers-compiler
need_peers
TCB_BENCH_BUILD=build ./run bench --quick
