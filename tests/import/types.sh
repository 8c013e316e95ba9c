#!/bin/bash
# Inferred and declared types.
# shellcheck source=tests/import/common.bash
. "$TCB_SOURCE/tests/import/common.bash"

for word in 0870 NA Y 1/4 ' 45' +49 5. 18446744073709551616 0.12345678901234567890 9007199254740993.0 \
    1e999 1e-999 2023-02-29 2020-01-01T10:00:00+02:00 Nan 10:30:00; do
    gives "a\n$word\n" "{\"a\":\"$word\"}"
done
gives 'a\nNA\n"NA"\n' '{"a":null}{"a":"NA"}' --null NA
gives 'a\n"1"\n""\n' '{"a":"1"}{"a":""}'
said "--null ''"
gives 'a\n"1"\n""\n' '{"a":1}{"a":null}' --null ''
gives 'a\n""\nx\n' '{"a":""}{"a":"x"}'
same "$(<said)" ''
import "a\n$(seq -f x%g 100)\n7\n'=1\n5\n\n" --null 7
prints '{"a":null}{"a":"=1"}{"a":"5"}{"a":null}' tr -d '\n' < <(tcb cat out.tcb --rows 100:)
gives 'a\n1\n-999\nn/a\n' '{"a":1}{"a":null}{"a":null}' --null -999 --null n/a
gives 'a,b\n9007199254740993,2147483647\n1,-2147483648\n' \
    '{"a":9007199254740993,"b":2147483647}{"a":1,"b":-2147483648}'
typed 'bigint int'
gives 'a\n9007199254740993\n1.50\n' '{"a":"9007199254740993"}{"a":"1.50"}'
said 'holds strings because of "1.50" on line 3'
gives 'a\n1e3\n-0\n2\nNaN\n' '{"a":1000.0}{"a":-0.0}{"a":2.0}{"a":"NaN"}'
gives 'a,b\n,""\nTRUE,x\nfalse,\n' '{"a":null,"b":""}{"a":true,"b":"x"}{"a":false,"b":null}'
typed 'bool? string?'
gives 'a,b\n2020-03-04,2020-03-04 05:06:07.5+00:00\n' \
    '{"a":"2020-03-04","b":"2020-03-04T05:06:07.5000000Z"}'
typed 'date datetime_utc'
gives 'a\n2020-03-04 05:06\n2020-03-04T05:06Z\n' '{"a":"2020-03-04 05:06"}{"a":"2020-03-04T05:06Z"}'
gives 'a\n7B7D9F6A-1E2C-4C1A-9A5F-2B6D0C3E4F51\n' '{"a":"7b7d9f6a-1e2c-4c1a-9a5f-2b6d0c3e4f51"}'
typed uuid
gives 'a,b,c\n"[1, null]",[1.50],"[1,""x""]"\n,x,[]\n[2.5],[],[]\n' \
    '{"a":[1.0,null],"b":"[1.50]","c":"[1,\"x\"]"}{"a":null,"b":"x","c":"[]"}{"a":[2.5],"b":"[]","c":"[]"}'
typed 'double?[]? string string'

for late in '1.5 double' 'X7 string' ' int?'; do
    import "a\n$(seq 100000)\n${late% *}\n"
    typed "${late#* }"
    same "$(tcb cat out.tcb --format csv --rows 99999:100000 | sed 's/\.0$//')" $'a\n100000'
done

schema 'id@7 int' 'size float?' 'tags string?[2]?'
gives 'Size,id\n"",0870\n' '{"id":870,"size":null,"tags":null}' --schema schema
said 'lacks the schema'\''s column "tags"'
same "$(tcb info out.tcb --print-schema | grep -c '^id@7 ')" 1
refused 'id\n1\n3000000000\n' --schema schema
said 'line 3' '"id"' '"3000000000"' '32 bits'
refused 'id,size\n,1\n' --schema schema
said 'line 2' '"id"' 'int?'
refused 'size\n1\n' --schema schema
said '"id"'
refused 'id,more\n1,x\n' --schema schema
said '"more"' '"x"'
refused 'id,tags\n1,[1]\n' --schema schema
said 'string?[2]?'

schema 'a datetime'
refused 'a\n01/01/2020\n03/04/2020\n' --schema schema
said 'line 3' '"03/04/2020"' --date-order
gives 'a\n03/04/2020\n' '{"a":"2020-04-03T00:00:00"}' --schema schema --date-order dmy
gives 'a\n03/04/2020\n3/14/2020 1:05 PM\n' '{"a":"2020-03-04T00:00:00"}{"a":"2020-03-14T13:05:00"}' \
    --schema schema
gives 'a\n03.04.2020\n14.03.2020\n2020/03/04\n' \
    '{"a":"2020-04-03T00:00:00"}{"a":"2020-03-14T00:00:00"}{"a":"2020-03-04T00:00:00"}' --schema schema
gives 'a\n03-Apr-2020\n"May 3, 2020"\n' '{"a":"2020-04-03T00:00:00"}{"a":"2020-05-03T00:00:00"}' \
    --schema schema
refused 'a\n14/03/2020\n03/14/2020\n' --schema schema
said 'line 3' 'month first'

gives 'a;b\n1,5;1.234\n2,250;7\n' '{"a":1.5,"b":"1.234"}{"a":2.25,"b":"7"}'
said 'thousands'
gives 'a;b\n1.5;1.234\n' '{"a":1.5,"b":1.234}'
gives 'a,b\n"1,5",x\n' '{"a":"1,5","b":"x"}'
schema 'a double' 'b double'
gives 'a;b\n1,5;1,234\n' '{"a":1.5,"b":1.234}' --schema schema
refused 'a;b\n1,5;1.234\n' --schema schema
said 'line 2' '"1.234"' thousands
gives 'a\tb\n1,5\t1.234\n' '{"a":"1,5","b":1.234}'
said 'plain numbers'
gives 'a\tb\n1,5\t2\n1,234\t3\n' '{"a":1.5,"b":2.0}{"a":1.234,"b":3.0}' --schema schema
refused 'a\tb\n1,234\t2\n' --schema schema
said '"1,234"' thousands

# The readers of a second-version baseline take format 107 and no other.
schema '{"BaselineVersion": 2, "Tables": {"out": {"1": {"Name": "a", "Element": 2, "Kind": 0}}}}'
version() { od -An -tu1 -j4 -N1 out.tcb | tr -d ' '; }
import 'a\n1\n' --schema schema
same "$(version)" 107
import 'a\n1\n' --schema schema --format-version 106
same "$(version)" 106
schema '{"Tables": {"out": {"1": {"Retired": true}, "1": {"Retired": true}}}}'
refused 'a\n1\n' --schema schema
said repeats
