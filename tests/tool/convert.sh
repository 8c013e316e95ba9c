#!/bin/bash
# Converting keeps all that no option drops.
# shellcheck source=tests/tool/lib.sh
. "$(dirname "$0")/lib.sh"

items_file items.tcb --index id,kind --format-version 107
rows=$(tcb cat items.tcb)
tcb convert items.tcb items.tcb --layout raw --index name --index id,kind
mentions '"version":107' tcb info items.tcb --json
prints 2 grep -c '^index ' <(tcb info items.tcb)
for version in 103 106 107; do
    for layout in fast small raw; do
        tcb convert items.tcb out.tcb --format-version $version --layout $layout
        prints "$rows" tcb cat out.tcb
        mentions "version     $version" tcb info out.tcb
        mentions 'index       id,kind' tcb info out.tcb
    done
done
tcb convert items.tcb - --no-index | mentions '"indexes":[]' tcb info - --json
fails 2 '--bare' tcb convert items.tcb out.tcb --bare --index id
fails 2 'no column "x" for --index' tcb convert items.tcb out.tcb --index x

echo id | tee a.csv >b.CSV
fails 2 'NAME.tcb' tcb import a.csv b.CSV
fails 2 'prints text' tcb convert items.tcb b.CSV
fails 2 'NAME.tcb' tcb pack . b.CSV
prints id cat b.CSV
tcb import a.csv a.csv

worked_file >worked.tcb
tcb convert worked.tcb named.tcb --schema <(echo 'id int') --index id
prints $'id@1 int\nc2@2 string?[3]' tcb info named.tcb --print-schema
tcb convert named.tcb again.tcb --bare --layout small
cmp worked.tcb again.tcb
tcb convert worked.tcb out.tcb --format-version 107 --index c1
prints "$(tcb cat worked.tcb)" tcb cat out.tcb
fails 1 103 tcb convert worked.tcb again.tcb --format-version 103
cmp worked.tcb again.tcb

echo '{"BaselineVersion": 2, "Tables": {"worked": {"1": {"Name": "Id", "Element": 2, "Kind": 0}}}}' >b.json
tcb convert worked.tcb - --schema b.json | mentions '"version":107' tcb info - --json

tcb import - times.tcb --format csv <<<$'at\n2024-02-29T13:05:09Z'
tcb convert times.tcb - | prints 'at@1 datetime_utc' tcb info - --print-schema
table_106 0a 00 | tcb convert - - | mentions '"rows":5' tcb info - --json
bytes 66000000 00  02 02  02 02 01 02 01000000  0e >old.scb
tcb convert old.scb - | mentions '"version":106,"rows":1' tcb info - --json

later_format_file >later.tcb
fails 1 'leave it out with --columns' tcb convert later.tcb new.tcb
[[ ! -e new.tcb ]] || fail "a refused conversion left a file"
tcb convert later.tcb - --columns c1 | prints $'c1\n1\n2\n3' tcb cat - --format csv

tcb convert items.tcb sorted.tcb --sort-by kind,price --unique id,kind
prints $'name\nBow\nSword\n\n검' tcb cat sorted.tcb --columns name --format csv
tcb convert sorted.tcb - | mentions '@unique id,kind' tcb info - --print-schema
fails 1 'rows 1 and 2 have the same key' tcb convert items.tcb new.tcb --unique id
fails 2 'no column "x" for --sort-by' tcb convert items.tcb new.tcb --sort-by x

# A part is appended only in the form of the others. A bare one has neither names nor logical types.
printf 'day\n2024-02-29\n' | tcb import - day.tcb --format csv
tcb convert day.tcb days.tcb --bare
tcb convert day.tcb days.tcb --bare --append
prints "$(tcb convert day.tcb - --bare | tcb cat - | sed p)" tcb cat days.tcb
fails 1 'is bare, so a new part must be too' tcb convert day.tcb days.tcb --append
fails 1 'is not bare' tcb convert days.tcb day.tcb --bare --append

# Arrays that are copied in pieces, among short and absent ones.
long=$(seq -s, 140000)
printf '{"a":%s}\n' '[1]' "[$long,null]" null "[null,$long]" '[]' >arrays.jsonl
tcb import arrays.jsonl arrays.tcb
tcb convert arrays.tcb - | cmp - arrays.tcb

# Five columns of 2^31 - 1 sevens each.
run='feffffff0f 0e'
table_106 feffffff0f 0a {02,04,06,08,0a}' 02 03 02 06000000' "$run" "$run" "$run" "$run" "$run" >runs.tcb
fails 1 'expand to 10737418235 values, over the limit' tcb convert runs.tcb new.tcb
