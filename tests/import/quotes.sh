#!/bin/bash
# Quotes that are text, and backslash escapes.
# shellcheck source=tests/import/common.bash
. "$TCB_SOURCE/tests/import/common.bash"

gives 'a\tb\n"x\t1\n"y"\t2\nz"\t3\n' '{"a":"\"x","b":1}{"a":"\"y\"","b":2}{"a":"z\"","b":3}'
said 'quotes were read as text'
gives 'a\tb\n"x\t1\ny\t2\nz"\t3\n' '{"a":"x\t1\ny\t2\nz","b":3}' --quote double
gives 'a\tb\n"x\ty"\n' '{"a":"\"x","b":"y\""}'
gives 'a\t"b\nx\t1\n' '{"a":"x","\"b":1}'
gives '"a"\t"b"\n"x ""y"""\t1\n' '{"a":"x \"y\"","b":1}'
gives 'a\tb\n1\t"x\ny"\n2\t"p\tq"\n' '{"a":1,"b":"x\ny"}{"a":2,"b":"p\tq"}'
gives 'a,b\n"x",y"\n' '{"a":"\"x\"","b":"y\""}' --quote none
refused 'a,b\n"x,1\ny,2\n'
said '--quote none'
for header in 'a,"5" b,c' 'a;"b;c' '"a"|"5" b"|"c"'; do
    refused "$header"'\n1,2,3\n'
    said 'line 1' quote
done

# What decides may come many windows later, in a pipe, a file or another encoding.
rows=$(seq -f '%g\tsome text' 40000)
late() {
    printf %b "n\tt\n$rows\n0\t\"x\"\n$rows\n$1\n$rows\n" >late.tsv
    tcb import late.tsv file.tcb 2>said
    tcb import late.tsv converted.tcb --encoding latin1 2>said
    tcb import <(cat late.tsv) out.tcb 2>said
    cmp file.tcb out.tcb && cmp converted.tcb out.tcb
    same "$(tcb cat out.tcb --rows 40000:40001) $(tcb cat out.tcb | wc -l)" "$2"
}
late '0\t"open' '{"n":0,"t":"\"x\""} 120002'
late '0\t"two\nlines"' '{"n":0,"t":"x"} 120002'

refused 'a,b\n1,"5\\" disc"\n'
said '--escape backslash'
gives 'a,b\n"\\"x\\"\\\\",p\\,q\n"\\N",\\N\n' '{"a":"\"x\"\\","b":"p,q"}{"a":"\\N","b":null}' \
    --escape backslash
gives 'a\tb\nx\\ty\\r\\n\t1\\\n2\nC:\\dir\\\\\t\\\t\n' \
    '{"a":"x\ty\r\n","b":"1\n2"}{"a":"C:\\dir\\","b":"\t"}' --escape backslash
refused 'a,b\nx\\\r\ny,1\r\n1,2,3\r\n' --escape backslash
said 'line 4'
import 'a\tb\n1\t\\N\n2\t3\n4\t5\n'
said '--escape backslash'
