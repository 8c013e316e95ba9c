#!/bin/bash
# --where, for cat and stats.
# shellcheck source=tests/tool/lib.sh
. "$(dirname "$0")/../tool/lib.sh"

cat >t.jsonl <<'END'
{"id":1,"name":"Sword","f":0.1,"price":1.25,"big":0,"day":"2024-02-28","tags":[1,2],"a<b":true,"raw":"AP8="}
{"id":2,"name":" Bow","f":2.5,"price":-0.01,"big":18446744073709551615,"day":"2024-02-29","tags":[],"a<b":false,"raw":"AA=="}
{"id":3,"f":-1,"big":9223372036854775808,"day":"2024-03-01","tags":[2,3],"a<b":true,"raw":""}
{"id":4,"name":"","price":-1.26,"big":7,"a<b":false,"raw":"/w=="}
END
printf '%s\n' 'id int' 'name string?' 'f float?' 'price decimal(5,2)?' 'big uint64' 'day date?' \
    'tags int[]?' '"a<b" bool' 'raw bytes' >t.schema
tcb import t.jsonl whole.tcb --schema t.schema
tcb import t.jsonl parts.tcb --schema t.schema --split-rows 3

# ids CONDITION...
ids() {
    local condition options=()
    for condition; do options+=(--where "$condition"); done
    tcb cat "$table" --columns id --format csv "${options[@]}" | tail -n +2 | xargs
}

for table in whole.tcb parts.tcb; do
    prints '2' ids 'id = 2'
    prints '2' ids 'id==2'
    prints '1 3 4' ids 'id != 2'
    prints '2 3' ids 'id >= 2' 'id <= 3'
    prints '' ids 'id > 4'

    # Numbers that the column cannot hold.
    prints '1 2' ids 'id < 2.5'
    prints '' ids 'id = 2.000000000000000000000001'
    prints '3 4' ids 'id > 0.02e2'
    prints '1 2 3 4' ids 'id < 1e400' 'id > -99999999999999999999' 'id < inf' 'id > 1e-400'
    prints '2 4' ids 'price < 0'
    prints '4' ids 'price < -0.011'
    prints '1 2' ids 'price >= -1.259'
    prints '1' ids 'price = 1.250'
    prints '2 3' ids 'big > 9223372036854775807'
    prints '1 2 3 4' ids 'big > -0.5' 'big < 18446744073709551616'
    prints '1' ids 'big = -0'
    prints '1' ids 'f = 0.1'
    prints '1 2' ids 'f > 1e-99' 'f < 1e99'
    prints '1 2' ids 'day < 2024-02-29T00:00:01'
    prints '' ids 'day = 2024-02-29T12:00'

    # An absent name is not unequal, and quotes keep spaces.
    prints '2 4' ids 'name <> Sword'
    prints '1' ids "name = 'Sword'"
    prints '2' ids 'name ^= " B"'
    prints '4' ids 'name ='
    prints '1 3' ids 'tags = 2'
    prints '2 4' ids 'a<b = false'
    prints '1 2' ids 'raw ^= AA=='
    prints $'id\n3' tcb cat "$table" --where 'id > 1' --absent price --rows :-1 --columns id --format csv

    stats=(tcb stats "$table" --format csv)
    mentions 'price,4,"decimal(5,2)?",3,1,-1.26,1.25,-0.02,··█·' "${stats[@]}"
    mentions 'big,5,uint64,4,0,0,18446744073709551615,27670116110564327430,' "${stats[@]}"
    mentions 'raw,9,bytes,4,0,"",/w==,,' "${stats[@]}"
    mentions 'day,6,date?,2,1,2024-02-29,2024-03-01,,·' "${stats[@]}" --rows 1:
    mentions $'\ntags,7,int[]?,2,1,2,3,5,\n' "${stats[@]}" --where 'id > 1'
    mentions $'\nid,1,int,0,0,,,0,\n' "${stats[@]}" --where 'id > 9'
done

fails 2 'there is no column "nmae"' tcb cat whole.tcb --where 'nmae = x'
fails 2 'is not COL OP VALUE' tcb stats whole.tcb --where 'name'
fails 2 'column id: "two" is not a plain number' tcb cat whole.tcb --where 'id = two'
fails 2 'column id: "1,5" is not a plain number' tcb cat whole.tcb --where 'id < 1,5'
fails 2 'column day: "today" is not a date' tcb cat whole.tcb --where 'day < today'
fails 2 'column id is int, and ^= is for strings' tcb cat whole.tcb --where 'id ^= 1'
fails 2 'takes only =' tcb cat whole.tcb --where 'tags > 1'

# More rows than one batch, and more matches than one list.
counting_file >counting.tcb
table=counting.tcb
prints $'c1\n1048575\n1048576' tcb cat "$table" --rows 3:2000000 --where 'c1 > 1048574' \
    --where 'c1 < 1048577' --format csv
prints "$(echo c1 && seq 5 9999)" tcb cat "$table" --rows :20000 --where 'c1>4' --where 'c1<1e4' --format csv
mentions ',1999990,0,10,1999999,1999998999955,' tcb stats "$table" --rows 1:2000000 --where 'c1 >= 10' --format csv

# A stored index serves a filter only if it has every row, and orders a uint64 as unsigned.
awk 'BEGIN { print "a,b,c"; for (i = 0; i < 200000; i++) print i * 7919 % 200003 "," (i % 2 ? i : "") ",1" }' |
    tcb import - keyed.tcb --format csv --type a=uint64 --index a,b --index a,c
prints '{"a":15838,"b":null,"c":1}' tcb cat keyed.tcb --where 'a = 15838'
prints '{"a":0,"b":null,"c":1}' tcb cat keyed.tcb --where 'a < 1'
