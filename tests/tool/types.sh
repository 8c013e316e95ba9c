#!/bin/bash
# The logical types and constraints, through each output format, get, info and verify.
# shellcheck source=tests/tool/lib.sh
. "$(dirname "$0")/lib.sh"

cat >t.schema <<'END'
day@1 date
a,b@2 decimal(9,2)?
hash@3 uint64
blob@4 bytes?
@unique hash
@index blob
@index "a,b",day
@ref day "v1.days".day
END
rows='{"day":"2024-02-29","a,b":-0.50,"hash":18446744073709551615,"blob":"+A/A"}
{"day":"0001-01-01","a,b":null,"hash":7,"blob":""}
{"day":"2024-03-01","a,b":1234567.89,"hash":9223372036854775808,"blob":null}'
tcb import - t.tcb --format jsonl --schema t.schema <<<"$rows"
prints "$rows" tcb cat t.tcb --format jsonl
mentions '-0.50  18446744073709551615  +A/A' tcb cat t.tcb --format table
mentions "2024-02-29,-0.50,18446744073709551615,+A/A" tcb cat t.tcb --format csv
for format in csv json; do
    tcb cat t.tcb --format $format | tcb import - copy.tcb --format $format --schema t.schema
    prints "$rows" tcb cat copy.tcb --format jsonl
done

prints "$(<t.schema)" tcb info t.tcb --print-schema
mentions 'constraint  @unique hash' tcb info t.tcb
mentions '{"kind":"ref","columns":["day"],"table":"v1.days","column":"day"}' tcb info t.tcb --json

tcb convert t.tcb bare.tcb --bare --layout small
tcb import - parts.tcb --format jsonl --schema t.schema --split-rows 1 <<<"$rows"
mentions 'parts       3' tcb info parts.tcb
for source in t.tcb 'bare.tcb --schema t.schema' parts.tcb; do
    read -ra words <<<"$source"
    day() { tcb get "${words[@]}" --columns day --format csv "$@" | tail -n +2; }
    prints 2024-02-29 day blob=+A/A
    prints 0001-01-01 day blob=
    prints 2024-02-29 day a,b=-0.5 day=2024-02-29
    prints 2024-03-01 day hash=9223372036854775808
    prints 2024-03-01 day 'hash<=18446744073709551614' --nearest
    prints 2024-03-01 day 'hash>=8' --nearest
    prints 2024-02-29 day 'blob>=AA==' --nearest
    prints 2024-02-29 day 'day>=1999-01-01' --nearest
done

mkdir game
cp t.tcb game/
fails 1 'day refers to v1.days.day: ' tcb verify game
printf 'day\n2024-02-29\n' | tcb import - game/v1.days.tcb --format csv
fails 1 'row 1: day "0001-01-01" is not in v1.days.day' tcb verify game
fails 1 'row 2: day "2024-03-01" is not in' tcb verify game
tcb verify game/t.tcb >/dev/null

printf 'id int\n@unique id\n' >unique.schema
printf 'id\n\n\n5\n5\n5\n' | tcb import - ids.tcb --format csv --type 'id=int?' --split-rows 2
printf 'id int?\n@unique id\n' >absent.schema
fails 1 'row 4: id 5 is repeated from row 2' tcb verify ids.tcb --schema absent.schema
for split in 9 2; do
    printf 'id\n5\n6\n5\n' | tcb import - ids.tcb --format csv --split-rows $split
    fails 1 'row 2: id 5 is repeated from row 0' tcb verify ids.tcb --schema unique.schema
done

# Stored bounds are signed, where a schema makes a uint64 of a bigint and where a bare file does not.
seq -10000 10000 | tcb import - signed.tcb --format csv --no-header --type c1=bigint
echo 'c1 uint64' >unsigned.schema
tcb convert signed.tcb parts.tcb --split-rows 4000
tcb convert signed.tcb bare.tcb --split-rows 4000 --bare --schema unsigned.schema
count() { tcb cat "$@" | grep -c .; }
for table in signed.tcb parts.tcb bare.tcb; do
    prints 11001 count $table --schema unsigned.schema --where 'c1>=9000'
    prints 6 count $table --schema unsigned.schema --where 'c1<=5'
    prints 2 count $table --schema unsigned.schema --where 'c1>=18446744073709551614'
    prints 1001 count $table --where 'c1>=9000'
    prints '{"c1":-9000}' tcb get $table c1=-9000
    tcb verify $table --schema unsigned.schema >/dev/null
done
