#!/bin/bash
# A scan and each sort of index give the same rows.
# shellcheck source=tests/tool/lib.sh
. "$(dirname "$0")/lib.sh"

for indexes in '' '--index id' '--index id,kind --index name --index price' '--index kind,id'; do
    read -ra options <<<"$indexes"
    items_file items.tcb "${options[@]}"
    prints $'name\n검\nBow' tcb get items.tcb id=19 --columns name --format csv
    prints '{"id":19,"name":"Bow","price":0.25,"kind":"a"}' tcb get items.tcb kind=a id=19
    prints '{"id":29}' tcb get items.tcb price=-2 --columns id
    prints '{"kind":"b"}' tcb get items.tcb name=검 --columns kind
    for pairs in id=10 id=4294967305 name= price=0 'id=9 id=19'; do
        read -ra words <<<"$pairs"
        fails 1 'no row matches' tcb get items.tcb "${words[@]}"
        prints '' cat stdout
    done
done
for indexes in '' '--index id --index name --index price' '--index kind,id --index id,kind'; do
    read -ra options <<<"$indexes"
    items_file items.tcb "${options[@]}"
    nearest() { tcb get items.tcb --nearest --columns id --format csv "$@" | paste -sd' '; }
    prints 'id 19 19' nearest 'id<=28'
    prints 'id 19 19' nearest 'id>=19'
    prints 'id 29' nearest 'id<=4294967305'
    prints 'id 9' nearest 'id>=-5'
    prints 'id 19' nearest 'id<=99' kind=a
    prints 'id 29' nearest kind=b 'id>=20'
    prints 'id 9' nearest 'name>=C'
    prints 'id 29' nearest 'price<=0'
    prints 'id 9' nearest 'price>=0.3'
    fails 1 'no row matches' nearest 'id<=8'
    fails 1 'no row matches' nearest 'id>=20' kind=a
done
fails 2 'need --nearest' tcb get items.tcb 'id<=9'
fails 2 'needs one COL<=VALUE' tcb get items.tcb id=9 --nearest
fails 2 'nearest to NaN' tcb get items.tcb 'price<=NaN' --nearest
fails 2 'no column "ID"' tcb get items.tcb 'ID>=9' --nearest
fails 2 'COL=VALUE' tcb get items.tcb id
fails 2 'column id: "x"' tcb get items.tcb id=x
fails 2 'no column "ID"' tcb get items.tcb ID=9

tcb import - odd.tcb --format jsonl <<<'{"a=b":"c=d","list":[1],"z":-0.0,"at":"2024-02-29T13:05:09Z"}'
prints '{"list":[1]}' tcb get odd.tcb a=b=c=d z=0 at=2024-02-29T13:05:09Z --columns list
fails 2 'cannot be a key' tcb get odd.tcb list=1

seq 20000 | awk 'BEGIN { print "n,m" } { print $1 "," $1 % 3 }' >many.csv
tcb import many.csv many.tcb
tcb convert many.tcb indexed.tcb --index m
for file in many.tcb indexed.tcb; do
    tcb get "$file" m=2 --format csv | cmp - <(grep ',[m2]' many.csv)
done
counting_file | prints '{"c1":2000000000}' tcb get - c1=2000000000
