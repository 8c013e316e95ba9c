#!/bin/bash
# JSON and JSON Lines.
# shellcheck source=tests/import/common.bash
. "$TCB_SOURCE/tests/import/common.bash"

for text in '{"a":1}\n\n{"b":"2"}' '\xEF\xBB\xBF [\r\n{ "a" : 1 },\r\n{"b":"2","a":null}\r\n]\r\n'; do
    gives "$text" '{"a":1,"b":null}{"a":null,"b":"2"}'
done
gives '[]' ''
gives '{"a":-0,"b":9007199254740993,"c":"x\\u0000y","d":"2020-01-02","e":"true"}' \
    '{"a":-0.0,"b":9007199254740993,"c":"x\u0000y","d":"2020-01-02","e":"true"}'
gives '{"a":1.50,"b":1.5}{"a":"x","b":"NaN"}' '{"a":"1.50","b":1.5}{"a":"x","b":"NaN"}'
typed 'string double'
gives '{"a":NaN,"b":[-Infinity,1]}' '{"a":"NaN","b":["-Infinity",1.0]}'
typed 'double double[]'
gives '{"a":[1,null]}{"a":[]}{}' '{"a":[1,null]}{"a":[]}{"a":null}'
typed 'int?[]?'
gives '{"a":[[1, 2],[3]]}' '{"a":["[1, 2]","[3]"]}'
gives '{"a":null}{"a":{"b":1,"c":{"d":true}}}' '{"a.b":null,"a.c.d":null}{"a.b":1,"a.c.d":true}'
records='{"a":[]}{"a":[{"x":1},null]}{}{"a":[{"y":{"z":"s"}},{"x":2}]}'
members='{"a.x":[],"a.y.z":[]}{"a.x":[1,null],"a.y.z":[null,null]}{"a.x":null,"a.y.z":null}'
members+='{"a.x":[null,2],"a.y.z":["s",null]}'
gives "$records" "$members"
tcb info out.tcb --print-schema >schema
gives "$records" "$members" --schema schema

schema 'a float' 'b double?' 'c string?'
gives '{"a":7.038531e-26,"b":100000000000000000000,"c":{"k": [1]}}' \
    '{"a":7.038531e-26,"b":1e+20,"c":"{\"k\": [1]}"}' --schema schema
gives '' '' --schema schema
refused '{"a":1}\n{"b":1}' --schema schema
said 'line 2' '"a"' absent
refused '{"a":1,"z":2}' --schema schema
said '"z"' 'no such column'

wrapped='{"n":2,"a.b":{"x":[{"no":1}],"rows":[{"id":1},{"id":2},{"id":3}],"y":"]"},"z":null}'
refused "$wrapped"
said '--rows-at a.b.rows'
gives "$wrapped" '{"id":1}{"id":2}{"id":3}' --rows-at a.b.rows
gives '{"d":[{"id":1}]}\n{"d":[]}\n{"d":[{"id":2}]}' '{"id":1}{"id":2}' --rows-at d
gives '{"d":[{"id":1}]}' '{"d.id":[1]}' --format jsonl
refused "$wrapped" --rows-at a.b.none
said 'no member "none"'
refused "$wrapped" --rows-at n
said 'an array of rows'
refused '{"d":[{"id":1}],"z":' --rows-at d
said ends
refused '{"axe":{"id":1},"bow":{"id":2}}'
said 'object of objects'
refused '{"version":2,"data":{"axe":{"id":1},"bow":{"id":2}}}'
said 'object of objects'
gives '{"id":1,"a":{"b":{"x":2},"c":{"y":3}}}' '{"id":1,"a.b.x":2,"a.c.y":3}'
refused '{"data":[null,{"id":1}]}'
said --rows-at
refused '{"data":{"items":[{"id":1}]},"meta":{"page":1}}'
said '--rows-at data.items'
refused '{"a":[1,2],"b":[3,4]}' --format json
said 'object of arrays'
refused '{"d":[]}' --format json
said '--rows-at d'

refused '{"a":1}\n{"a":18446744073709551616}'
said 'line 2' '"a"' 18446744073709551616
refused '{"a":1,"a":2}'
said repeated
refused '{"a.b":1,"a":{"b":2}}'
said '"a.b"' repeated
refused '{"a":1}\n{"a":[1]}'
said 'line 2' arrays
refused '{"a":null,"a":1}'
said repeated
refused '{"caf\xE9":1}'
said --encoding
refused '[{"a":1},\n{"a":\n"open}]'
said 'line 3'
refused '[{"a":1}'
said 'ends'
refused '[[1,2]]'
said object
refused '{"a":"caf\xE9"}'
said --encoding
refused "$(seq -f '{"k%g":1}' 20000)"
said limit
