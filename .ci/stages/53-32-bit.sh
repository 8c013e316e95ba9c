# shellcheck shell=bash
# The library's tests on 32-bit x86.
# shellcheck source=.ci/ports.sh
. .ci/ports.sh
need_packages gcc-i686-linux-gnu libc6-dev-i386-cross libc6-i386

# Debian's Check for i386 is unpacked here, since installing it would add an architecture to the
# whole system.
check=$work/check-i386
if [[ ! -e $check/usr/include/check.h ]]; then
    mkdir -p "$check/lists/partial"
    apt=(apt-get -qq -o APT::Architecture=i386 -o APT::Architectures=i386
        -o Dir::State::Status=/dev/null -o Dir::State::Lists="$check/lists" -o Dir::Cache="$check")
    (cd "$check" && "${apt[@]}" update && "${apt[@]}" download libsubunit-dev check)
    dpkg -x "$check"/libsubunit-dev_*.deb "$check"
    dpkg -x "$check"/check_*.deb "$check"
fi

build=$work/32-bit
configure_port "$build" --host=i686-linux-gnu --disable-shared \
    CHECK_CFLAGS="-isystem $check/usr/include" \
    CHECK_LIBS="-L$check/usr/lib/i386-linux-gnu -lcheck_pic -lsubunit"
make_in "$build" -k check VERBOSE=1
run_api_tests "$build/run" 32-bit "$build/tests/ports/api"
same_bytes_as_here "$build/run"
