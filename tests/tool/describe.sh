#!/bin/bash
# info, stats, and both forms of --schema.
# shellcheck source=tests/tool/lib.sh
. "$(dirname "$0")/lib.sh"

worked_file >Worked.tcb
mentions $'version     106\nrows        4' tcb info Worked.tcb
mentions '  1  c1    int             3   3.4%  DELTA_RLE' tcb info Worked.tcb
mentions '{"version":106,"rows":4,"bytes":88,' tcb info Worked.tcb --json
mentions '{"tag":2,"name":"c2","type":"string?[3]","bytes":25,' tcb info Worked.tcb --json
later_format_file >later.tcb
mentions unknown tcb info later.tcb
fails 1 'column 2' tcb stats later.tcb
mentions '"sum":6' cat stdout

printf '\xef\xbb\xbfid INT\r\n"a,b"\tstring?[3]\r\n' >worked.schema
prints '{"a,b":["a","b","c"],"id":1}' tcb cat Worked.tcb --schema worked.schema --rows :1 --columns a,b,id
fails 1 'id' tcb cat Worked.tcb --schema <(echo 'id double')
fails 1 'no columns' tcb cat Worked.tcb --schema /dev/null
fails 1 'line 2' tcb cat Worked.tcb --schema <(printf 'id int\nb text')

baseline() {
    echo '{"Tables": {"Worked": {"1": {"Name": "Id", "Element": '"$1"', "Kind": 0},
        "2": {"Name": "Tags", "Element": 6, "Kind": 1, "Retired": false},
        "3": {"Name": "Gone", "Element": 2, "Kind": 0, "Retired": true}}}}'
}
baseline 2 >baseline.json
prints $'Id@1 int\nTags@2 string?[3]' tcb info Worked.tcb --schema baseline.json --print-schema
worked_file | mentions '"Id":4' tcb cat - --schema baseline.json --table Worked
fails 1 'no table "later"; name one with --table' tcb cat later.tcb --schema baseline.json
fails 1 'is double in the baseline and int in the file' tcb cat Worked.tcb --schema <(baseline 5)
fails 1 'needs a valid' tcb cat Worked.tcb --schema <(baseline 99)
fails 1 'nothing to choose' tcb cat Worked.tcb --table Other

names='{"{":1,"a b":1,"#":1,"@2":1,"\"q\"\\":1,"x\ny":1,"검":1}'
tcb import - names.tcb --format jsonl <<<"$names"
tcb convert names.tcb bare.tcb --bare
prints "$names" tcb cat bare.tcb --schema <(tcb info names.tcb --print-schema)

items_file items.tcb
prints 'name,tag,type,present,absent,min,max,sum,where_absent
id,1,int,4,0,9,29,76,
name,2,string?,3,1,Bow,검,,···█
price,3,double?,3,1,-2.0,1.5,-0.25,·█··' tcb stats items.tcb --format csv --columns id,name,price
printf '{"up":9223372036854775807,"down":-9223372036854775808,"a":[%s]}\n' 1,2 3,null '' 4 |
    tcb import - sums.tcb --format jsonl
mentions '"sum":36893488147419103228,' tcb stats sums.tcb --columns up
mentions '"sum":-36893488147419103232,' tcb stats sums.tcb --columns down
mentions '"present":4,"absent":0,"min":1,"max":4,"sum":10,' tcb stats sums.tcb --columns a
counting_file | mentions '"max":2147483646,"sum":2305843005992468481,' tcb stats -
