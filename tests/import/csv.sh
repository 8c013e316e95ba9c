#!/bin/bash
# CSV as people save it, and its faults.
# shellcheck source=tests/import/common.bash
. "$TCB_SOURCE/tests/import/common.bash"

import 'id,name,size\n1,Bé,1.5\n2,"a, b",2\n'
same "$(<said)" ''
mv out.tcb clean.tcb
is_clean() {
    import "$@"
    cmp out.tcb clean.tcb || fail "another table from $1"
}
is_clean '\xEF\xBB\xBFid,name,size\r\n1,Bé,1.5\r\n2,"a, b",2'
is_clean 'id\tname\tsize\r1\tBé\t1.5\r2\ta, b\t2\r'
is_clean 'id;name;size\n1;Bé;1,5\n2;a, b;2\n'
is_clean 'sep=:\nid:name:size\n1:Bé:1.5\n2:a, b:2\n'
is_clean 'id~name~size\n1~Bé~1.5\n2~a, b~2\n' --separator '~'
is_clean '"id","name","size",\n"1","Bé","1.5",\n"2","a, b","2",\n'
is_clean 'id, name, size\n1, Bé, 1.5\n2, "a, b", 2\n'
is_clean '\nid,name,size\n\n1,Bé,1.5\n  \n2,"a, b",2\n,,\n'
said '3 blank rows, from line 3'
for title in 'Stock\n' 'Stock,,\n,,\n' 'Stock, May\n\n' '# a, b, c, d\n' 'By,me\nOn,2020-01-01\n\n'; do
    is_clean "$title"'id,name,size\n1,Bé,1.5\n2,"a, b",2\n'
    said 'skipped'
done
is_clean 'Stock, May\nid;name;size\n1;Bé;1,5\n2;a, b;2\n'
is_clean '"odd" a,b,c\nid,name,size\n1,Bé,1.5\n2,"a, b",2\n' --header-line 2
is_clean 'id,name,size\n1,B\xE9,1.5\n2,"a, b",2\n' --encoding windows-1252

gives 'a,b\n' ''
gives ',a\n0, x \n' '{"c1":0,"a":" x "}'
import ',a\n1,1\nx,2\n'
said 'column c1 holds strings'
gives 'a,b\n5" pipe\n' '{"a":"5\" pipe","b":null}'
said 'too few fields' 'line 2'
# shellcheck disable=SC2016
gives '```csv\na,b\n1,2\n```\n' '{"a":1,"b":2}'
said 'code fence on line 4'
gives 'a\tb\n"Weird" Al\t1\n' '{"a":"\"Weird\" Al","b":1}'
gives 'tags\na;b\nc;d\n' '{"tags":"a;b"}{"tags":"c;d"}'
said --separator
gives 'a\n\n1\n\n' '{"a":null}{"a":1}{"a":null}'
schema 'a int?' 'b int?'
gives 'a,b\n,\n\n' '{"a":null,"b":null}{"a":null,"b":null}' --schema schema
gives "'=a\n'=1+1\n''@x(\n'tis\n" "{\"=a\":\"=1+1\"}{\"=a\":\"'@x(\"}{\"=a\":\"'tis\"}"
gives "a\n'=1+1\n" "{\"a\":\"'=1+1\"}" --exact

refused 'a,b\n"x\ny",1\n2,"open\n3,4\n'
said 'line 4' '"b"' open 'not closed'
refused 'a,b\n1,"open\n2,"shut"\n'
said 'line 2' '"b"' 'not closed'
refused 'a,b\n1,2,3\n4,5\n'
said 'line 2' 'column 3' '"3"' 'too many fields'
refused 'a,b\nx,y,z\nx,v,w\n'
said 'too many fields'
refused 'a\n1,5\n2,5\n'
said 'too many fields'
refused 'a,b\n1,caf\xE9\n'
said 'line 2' '"b"' --encoding
refused '\xFF\xFEa\0\n\0'
said --encoding
gives '\xFF\xFEa\0\n\0x\0' '{"a":"x"}' --encoding utf-16
refused '\xFF\xFEa\0\n' --encoding utf-16
said 'byte 4'
refused 'a\n' --encoding no-such-thing
said no-such-thing
refused '' --format csv
said empty
refused "$(seq -s, 131073)"
said limit

printf 'a\n1\n2\n3\n\nx\n' >parts.csv
tcb import parts.csv part.tcb --split-rows 2 --index a 2>said
same "$(echo part.tcb.*.part | wc -w)" 3
same "$(tcb convert part.tcb - | tcb cat - | tr -d '\n')" '{"a":"1"}{"a":"2"}{"a":"3"}{"a":null}{"a":"x"}'
tcb import parts.csv part.tcb --split-rows 3 2>said
same "$(echo part.tcb.*.part | wc -w)" 2

# Appended rows take the table's types, in any order of columns.
import 'a,b\n007,1.5\n' --type a=string
import 'b,a\n2,8\n' --append --type a=string
fails 1 'line 2, column "b"' tcb import - out.tcb --append <<<$'a,b\nx,y'
fails 1 'no such column' tcb import - out.tcb --append <<<$'a,b,c\nx,1,2'
prints $'{"a":"007","b":1.5}\n{"a":"8","b":2.0}' sort <(for part in out.tcb.*.part; do tcb cat "$part"; done)

# A value that holds the schema's names between other separators is not the header.
schema 'a string' 'b string'
gives 'a,b\nx,"\ta\ta\ta\t"\n' '{"a":"x","b":"\ta\ta\ta\t"}' --schema schema
gives 'a,b\nx,"\na;b\na;b\na;b\n"\n' '{"a":"x","b":"\na;b\na;b\na;b\n"}' --schema schema

# A column's name is not printed as the line that names the separator.
import '{"sep=~": 1}'
gives "$(tcb cat out.tcb --format csv)" '{"sep=~":1}'

# A column without a name does not take another's.
gives ',c1,c1_\n0,1,2\n' '{"c1__":0,"c1":1,"c1_":2}'
schema '@1 int' 'c1 int'
refused 'c1\n1\n' --schema schema
said 'name c1' unnamed
