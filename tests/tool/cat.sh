#!/bin/bash
# Choosing rows and columns, the formats, and what happens when input or output goes wrong.
# shellcheck source=tests/tool/lib.sh
. "$(dirname "$0")/lib.sh"

worked_file >worked.tcb
prints '{"c1":1,"c2":["a","b","c"]}
{"c1":2,"c2":["a",null,"c"]}
{"c1":3,"c2":[null,"b","c"]}
{"c1":4,"c2":["a","","c"]}' tcb cat worked.tcb
prints 'c2,c1
"[""a"",null,""c""]",2' tcb cat worked.tcb --rows 1:2 --columns c2,c1 --format csv
prints $'[\n{"c1":3},\n{"c1":4}\n]' tcb cat worked.tcb --rows -2: --columns c1 --format json
prints '[]' tcb cat worked.tcb --rows 9:12 --format json
prints '{"c1":1}' tcb cat - --rows :1 --columns c1 <worked.tcb
worked_file | prints '{"c1":1}' tcb cat - --rows :1 --columns c1
fails 2 'FIRST:END' tcb cat worked.tcb --rows 3
fails 2 'ends before it starts' tcb cat worked.tcb --rows 3:1
fails 2 'no column "id"; the table has c1, c2' tcb cat worked.tcb --columns id
fails 2 twice tcb cat worked.tcb --columns c1,c1
fails 1 'missing.tcb: cannot open' tcb cat missing.tcb

items_file items.tcb
prints $'id\n9\n19' tcb cat items.tcb --present price --present name --columns id --format csv
prints '{"id":29}' tcb cat items.tcb --absent name --present price --columns id
prints '' tcb cat items.tcb --absent name --rows 0:3
prints 'id  name   price  kind
--  -----  -----  ----
 9  Sword    1.5  a
19  검      null  b
19  Bow     0.25  a
29  null    -2.0  b' env LC_ALL=C "$TCB" cat items.tcb --format table

# Every type's text is what import read.
printf '%s\n' 'b bool' 'i bigint' 'f float?[]' 'd double' 'u uuid' 't datetime' 'z datetime_utc' \
    's timespan' >types.schema
row='{"b":true,"i":-9223372036854775808,"f":[0.1,null,"NaN","-Infinity"],"d":-0.0,'
row+='"u":"00112233-4455-6677-8899-aabbccddeeff","t":"2024-02-29T13:05:09.0000001",'
row+='"z":"0001-01-01T00:00:00Z","s":"-1.02:03:04.5000000"}'
tcb import - types.tcb --schema types.schema --format jsonl <<<"$row"
prints "$row" tcb cat types.tcb

# Strings stay text in a spreadsheet, and absent stays apart from empty.
printf '{"s":%s}\n' null '""' '"=1+1"' "\"'=a\"" '" @f(x)"' '"+5% attack"' '"-a|b"' '"a\"b,\n"' |
    tcb import - text.tcb --format jsonl
prints "s

\"\"
'=1+1
''=a
\"' @f(x)\"
+5% attack
\"'-a|b\"
\"a\"\"b,
\"" tcb cat text.tcb --format csv
prints $'s\n=1+1' tcb cat text.tcb --format csv --rows 2:3 --exact

# Batches, element windows and table pages all turn over.
seq 70000 | awk '{ printf "{\"n\":%d,\"a\":[%d,%d],\"m\":%s}\n", $1, $1, -$1, $1 % 100 ? "null" : 1 }' \
    >long.jsonl
tcb import long.jsonl long.tcb
tcb cat long.tcb | cmp - long.jsonl
tcb cat long.tcb --present m | cmp - <(grep -v null long.jsonl)
tcb cat long.tcb --absent m | cmp - <(grep null long.jsonl)
prints 70000 grep -c '\]' <(tcb cat long.tcb --format table)

counting_file >counting.tcb
prints '{"c1":2147483646}' tcb cat counting.tcb --rows -1:
table_106 02 02  02 22 09 00 0d000000  03 00 feffffff0f feffffff0f 0e >long-array.tcb
prints '{"c1":[7,7,7' head -c 12 <(tcb cat long-array.tcb)
mentions '7,7,…' tcb cat long-array.tcb --format table

later_format_file >later.tcb
fails 1 '--columns' tcb cat later.tcb
prints $'c1\n1\n2\n3' tcb cat later.tcb --columns c1 --format csv
table_106 00 02  02 02 01 02 01000000  00 >no-rows-but-a-byte.tcb
fails 1 'at byte' tcb cat no-rows-but-a-byte.tcb
bytes 66000000 00  02 02  02 02 01 02 01000000  0e >old.scb
fails 1 'table format version 102 is not supported (expected 103)' tcb cat old.scb
prints 1 grep -c . <(tcb cat old.scb 2>&1 | grep -o -- --accept-102)
prints '{"c1":7}' tcb cat old.scb --accept-102

tcb cat counting.tcb 2>stderr | head -1 >/dev/null
[[ ! -s stderr ]] || fail "a closed pipe was not quiet"
to_full_disk() { "$@" >/dev/full; }
[[ ! -w /dev/full ]] || fails 1 'No space left' to_full_disk tcb cat worked.tcb
