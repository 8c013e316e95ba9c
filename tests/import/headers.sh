#!/bin/bash
# Finding the header, and tables whose rows do not line up with it.
# shellcheck source=tests/import/common.bash
. "$TCB_SOURCE/tests/import/common.bash"

# A blank row does not make titles of the rows above it.
gives 'k,v,\na,b,\nc,d,\n,,\ne,f,see\ng,h,\n' \
    '{"k":"a","v":"b","c3":null}{"k":"c","v":"d","c3":null}{"k":"e","v":"f","c3":"see"}{"k":"g","v":"h","c3":null}'
import 'k,v,,\na,b,,\nc,d,,\ne,f,,\ng,h,,\ni,j,,\n,,,\nk,l,m,n\no,p,1,2\nq,r,3,4\n' --header-line 1
same "$(tcb cat out.tcb | wc -l)" 8
for doubtful in 'k,v,,\na,b,,\nc,d,,\ne,f,,\ng,h,,\ni,j,,\n,,,\nk,l,m,n\no,p,1,2\nq,r,3,4\n' \
    'who,,\nann,Oslo,NO\nbob,Rome,IT\n' '# who,town\nann,Oslo\nbob,Rome\n' \
    'who,,\n,,\nann,Oslo,NO\nbob,Rome,IT\n' \
    'who\nLee, Ann\nRay, Bob\n' 'Made on Monday, at noon, by me\nx,y\n1,2\n3,4\n' \
    'who,n\nann,1\nbob,2\n\nx,y,z\n1,2,3\n4,5,6\n7,8,9\n' \
    'k,v,,\na,b,,\n,,,\nc,d,see,also\ne,f,1,2\n' 'who,\nann,\n,\nbob,late\ncy,5\ndi,6\n' \
    '# id,n\nA,unknown\nB,5\nC,6\n' 'a,b\n1,2\n\nx,y,z\n1,2,3\n4,5,6\n7,8,9\n' \
    'Sales, May\nx,y\n1,2\n3,4\n' ',Q1,,Q2,\nwho,a,b,c,d\nann,1,2,3,4\n'; do
    refused "$doubtful"
    said --header-line
done
for title in 'Towns\n\n' '# towns\n' '#a\n#b,c,d\n'; do
    gives "$title"'who,town\nann,Oslo\n' '{"who":"ann","town":"Oslo"}'
done
import 'k,v,,\na,b,,\nc,d,,\n,,,\ne,f,see,also\ng,h,,\n'
same "$(tcb cat out.tcb | wc -l)" 4
import "k,\n$(seq -f 'a%g,' 12)\n,\nb,see\nc,also\n"
same "$(tcb cat out.tcb | wc -l)" 14
gives '# towns\n# by size, in May\na,b\n1,2\n' '{"a":1,"b":2}'
for title in 'Towns,,,\nMade by,me,,\n,,,\n' 'Made,2020-01-01,,\n,,,\n'; do
    gives "$title"'a,b,c,d\n1,2,3,4\n' '{"a":1,"b":2,"c":3,"d":4}'
done
gives 'Our towns,,\n,,\na,b,c\nx,y,z\n' '{"a":"x","b":"y","c":"z"}'
gives 'id,,\n1,a,b\n2,c,d\n' '{"id":1,"c2":"a","c3":"b"}{"id":2,"c2":"c","c3":"d"}'
gives ',town\nann,Oslo\nbob,Rome\n' '{"c1":"ann","town":"Oslo"}{"c1":"bob","town":"Rome"}'

for headless in 'x,1\ny,2\n' '5\n6\n' '1,2,3\n' 'a,2024-01-01\nb,2024-01-02\n' 'a,up\nb,down\nc,up\n' \
    'a;1,5\nb;2,5\n' 'a,NA,3\nb,1,4\nc,2,5\n' 'a,true\nb,false\n' '007,x\n008,y\n' \
    'a\t03/04/2020\nb\t05/04/2020\n'; do
    refused "$headless"
    said --no-header '--header-line 1'
done
gives '1,2\n3,4\n' '{"1":3,"2":4}' --header-line 1
gives 'id,1,2\n3,4,5\n' '{"id":3,"1":4,"2":5}'
gives 'at,1999,2000\nx,4,5\n' '{"at":"x","1999":4,"2000":5}'
gives ',0,1\n0,4,5\n' '{"c1":0,"0":4,"1":5}'
gives 'at,2020-01-01\nx,4\n' '{"at":"x","2020-01-01":4}'
import 'ann,1990\nbob,1985\n'
said --no-header

gives '\nx,,1\ny,,2\n' '{"c1":"x","c2":null,"c3":1}{"c1":"y","c2":null,"c3":2}' --no-header
gives 'Title\n1;2\n' '{"c1":1,"c2":"2"}' --no-header --header-line 2 --type c2=string
schema 'b int' 'a string?'
gives '1,b\n2,\n' '{"b":1,"a":"b"}{"b":2,"a":null}' --no-header --schema schema
refused '1,b,c\n' --no-header --schema schema
said 'too many fields'

gives 'a,a,a_2,a\n1,2,3,4\n' '{"a":1,"a_3":2,"a_2":3,"a_4":4}'
gives 'a,b\n1,2,\n3,,\n' '{"a":1,"b":2}{"a":3,"b":null}'
refused 'a,b\n1,2\nx, y,\n'
said 'line 3' 'too many fields'
refused "a,b\n$(seq -f '%g,1,' 100)\n1,2,3\n"
said 'line 102' 'too many fields'

gives '"x"\t"y"\n"r1"\t1\tNA\n"r2"\t2\t3\n' '{"c1":"r1","x":1,"y":null}{"c1":"r2","x":2,"y":3}' --null NA
said 'row names'
gives 'x,y\nr1,1,2\nr2,3,4\n' '{"c1":"r1","x":1,"y":2}{"c1":"r2","x":3,"y":4}'
for unquoted in 'who,n\nLee, Ann,1\nRay, Bob,2\n' 'who,n\nLee,Ann,1\nLee,Bob,2\n' 'a,b\n1,2,3\n' \
    'a,b\nx,1,\ny,2,\nz,3,4\n'; do
    refused "$unquoted"
    said 'too many fields'
done
refused "x\ty\n$(seq -f 'r%g\t1\t2' 100)\n1\t2\n"
said 'line 102' 'too few'

for cut in 'a,b,c\n1,2,3\n4,5' 'a,b,c\r\n1,2,3\r\n4' 'a,b\n1,2,\n3,4' 'a\tb\n1\t"x"\n2\t"y'; do
    refused "$cut"
    said 'line 3'
done
gives 'a,b\n1,2\n3,' '{"a":1,"b":2}{"a":3,"b":null}'

for end in '' '\n' '\r\n'; do
    gives 'a,b\r\n1,2\r\n\r\n"Total,2'"$end" '{"a":1,"b":2}' --skip-footer 2
done
import "a\n$(seq 200000)\n" --skip-footer 150000
same "$(tcb cat out.tcb --rows -1:)" '{"a":50000}'
import 'a,b\n1,2\n3,4\nTotal,6\n'
said --skip-footer

refused 'PAR1\x15\x04\x15\x00'
said Parquet 'CSV, TSV, JSON' 'tcbmap.write(' read_table
refused 'SQLite format 3\0\x10'
said SQLite 'CSV, TSV, JSON'
refused 'PK\x03\x04\x14\0'
said xlsx 'CSV, TSV, JSON'
gives 'PAR1,PAR2\n1,2\n' '{"PAR1":1,"PAR2":2}'

# Quoted lines are not rows, so the sample goes on past a text that fills the first window.
text=$(seq -f 'line %g, with a comma' 3200)
for separator in ',' ';'; do
    import "Report\nid${separator}text\n$(printf "%s$separator\"$text\"\n" 1 2 3)\n"
    typed 'int string'
done
