#!/bin/bash
# Text that only looks like a number, decimal marks, and --type.
# shellcheck source=tests/import/common.bash
. "$TCB_SOURCE/tests/import/common.bash"

column() { import "a\n$(printf '%s\n' "$@")\n"; }

for pair in '1.1 1.10' '2.500 2.50' '0.5 .5' '0.001 1e-3' '1e-3 1E-3' '1.5e-03 1.5e-3' '-0.10 -0.1'; do
    column "${pair% *}" 7 "${pair#* }"
    typed string
    said "\"${pair% *}\" and \"${pair#* }\"" --type
done
for numbers in '4 4.0 4.00 0.5' '1.10 2.50 1.10' '1000 1e3 0.5' '0.25 1e-05 1e-05' '1.0 1.25' '1e3 1e+3'; do
    # shellcheck disable=SC2086
    column $numbers
    typed double
    same "$(<said)" ''
done
column 9.99 12.5 4.50 -4.5
typed double
said '"4.50"' --type
import "a\n0.7\n$(seq -f '%g.50' 100000)\n77777.5\n"
typed string
same "$(tcb cat out.tcb --rows 77777:77778)" '{"a":"77777.50"}'
gives '{"a":1.1}{"a":1.10}{"a":1e3}' '{"a":1.1}{"a":1.1}{"a":1000.0}'

for codes in 1E03 '12 3e4 56' '1e3 NaN'; do
    # shellcheck disable=SC2086
    column $codes
    typed string
done
column 1e3 2.5 x 1 2
said '"x"'

gives 'a;b\nx;2.590\n' '{"a":"x","b":"2.590"}'
said --decimal
gives 'a;b\nx;2,590\n' '{"a":"x","b":"2,590"}'
gives 'a;b\n0,5;2,590\n' '{"a":0.5,"b":2.59}'
gives 'a;b\nx;2.590\ny;1234.567\n' '{"a":"x","b":2.59}{"a":"y","b":1234.567}'
gives 'a;b\n1,2;2,590\n1,2,3;7\n' '{"a":"1,2","b":"2,590"}{"a":"1,2,3","b":"7"}'
gives 'a;b\n1,2;2,590\n1,20;7\n' '{"a":"1,2","b":"2,590"}{"a":"1,20","b":"7"}'
refused 'a;b\nx;2.590\n' --type b=double
said --decimal
gives 'a;b;c\n1.234.567;-1.234,5;1.000\n2;2,590;1.5\n' \
    '{"a":1234567,"b":-1234.5,"c":"1.000"}{"a":2,"b":2.59,"c":"1.5"}' --decimal ,
gives 'a,b,c\n"12,000",1.000,"1,2"\n' '{"a":12000,"b":1,"c":"1,2"}' --decimal . --type b=int
gives 'a\n"1.234,50"\n' '{"a":1234.50}' --decimal , --type 'a=decimal(6,2)'
refused 'a\n1.5\n' --decimal , --type a=double
said --decimal

gives 'a,b=c,d\n1,007,2\n2,,3\n' '{"a":"1","b=c":7,"d":2}{"a":"2","b=c":null,"d":3}' \
    --type a=string --type b=c=bigint --type 'd=int?'
typed 'string bigint? int?'
gives '{"a":{"x":1},"b":[{"y":1}]}{"b":[{"z":2}]}' \
    '{"a":"{\"x\":1}","b.y":[1],"b.z":[null]}{"a":null,"b.y":[null],"b.z":[2.0]}' \
    --type a=string --type 'b.z=float[]'
refused 'a\n1\n' --type b=int
said '"b"' --type
fails 2 COL=TYPE tcb import - out.tcb --type a
fails 2 twice tcb import - out.tcb --type a=int --type a=bool

gives 'a,b\n2024-02-29,2024-02-29\n,2024-02-29 13:05\n' \
    '{"a":"2024-02-29","b":"2024-02-29T00:00:00"}{"a":null,"b":"2024-02-29T13:05:00"}'
typed 'date? datetime'
gives 'a\n29.02.2024\n2024-03-01\n' '{"a":"2024-02-29"}{"a":"2024-03-01"}' --type a=date
refused 'a\n29.02.2024 9:05\n' --type a=date
said 'time of day'
refused 'a\n1\n0.125\n' --type 'a=decimal(5,2)'
said 'line 3' 'decimal places'
