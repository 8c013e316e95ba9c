#!/bin/bash
# The known answers for flights, with the kernels that this processor should get and without.
# shellcheck source=tests/shared/lib.sh
. "$(dirname "$0")/lib.sh"

flights() { tcb "$1" "$shared/data/flights.tcb" --schema "$shared/data/flights.schema" "${@:2}"; }

unset TCB_KERNELS
! grep -qw avx2 /proc/cpuinfo || mentions avx tcb --version
for kernels in '' portable; do
    export TCB_KERNELS=$kernels
    flights stats >"stats$kernels"
    mentions '"absent":8255,"min":-43,"max":1301,"sum":4152200,' grep '"dep_delay"' "stats$kernels"
    mentions '"absent":2512,' grep '"tailnum"' "stats$kernels"
    mentions '"absent":9430,' grep '"arr_delay"' "stats$kernels"
    prints 8255 wc -l < <(flights cat --absent dep_delay)
    flights cat --format csv | cmp - <(xz -dc "$shared/data/flights.csv.xz")
done
cmp stats statsportable
