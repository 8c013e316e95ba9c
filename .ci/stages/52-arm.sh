# shellcheck shell=bash
# The NEON kernels and the API tests under qemu, with three page sizes; big-endian is refused.
# shellcheck source=.ci/ports.sh
. .ci/ports.sh
need_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user

host=aarch64-linux-gnu
build=$work/arm
configure_port "$build" --host=$host --disable-shared PKG_CONFIG=false
make_in "$build" tests/ports/api tests/kernels/plain

# A phone's core, without SVE: with larger pages, qemu 7 faults on the C library's SVE stores to the
# thread-local data that the loader keeps at the end of its own last page.
export QEMU_CPU=cortex-a72 QEMU_LD_PREFIX=/usr/$host
qemu-aarch64 "$build/tests/kernels/plain" neon
for page in 4096 16384 65536; do
    run_api_tests "$build/run" "kernels neon, 64-bit, pages of $page" \
        qemu-aarch64 -p $page "$build/tests/ports/api"
done
same_bytes_as_here "$build/run"

compile_dropped_in "$build" $host-gcc
refusal=$(compile_dropped_in "$build" $host-gcc -mbig-endian 2>&1) && exit 1
grep 'error.*needs a little-endian target' <<<"$refusal"
