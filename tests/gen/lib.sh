# shellcheck shell=bash
# The tests that the code of every language must pass. A language's script defines
#
#     compile SOURCE_FILE [PROGRAM]   checks the generated file, and links PROGRAM with it as ./tour
#     tour PACK [PATCH]               runs that program
#
# The program prints one transcript, and at an error its message with status 1.
# shellcheck source=tests/tool/lib.sh
. "$TCB_SOURCE/tests/tool/lib.sh"

# The folder of the library, and what links a program with it.
library=${TCB_LIBRARY:-$TCB_BUILD/.libs}
# shellcheck disable=SC2034
link=(-L"$library" "-Wl,-rpath,$library" -ltcbmap -lpthread)
# An instrumented library needs the same run-time support in the program.
for flag in ${TCB_CFLAGS:-}; do
    [[ $flag != --coverage && $flag != -fsanitize=* ]] || link+=("$flag")
done

# table FOLDER/NAME 'SCHEMA;LINES' JSON_ROW...
table() {
    mkdir -p "${1%/*}"
    tr ';' '\n' <<<"$2" >schema.txt
    printf '%s\n' "${@:3}" | tcb import - "$1.tcb" --format jsonl --schema schema.txt
}

hero_columns='name string;level int?;guild_id int;rival int?;gear int?[]?;tags string[]'
hero_keys='@unique id;@unique name;@unique guild_id,level;@ref guild_id Guild.id;@ref rival Hero.id'
hero_keys+=';@ref gear Hero.id'
heroes=(
    '{"id":7,"name":"Ann","level":3,"guild_id":1,"rival":9,"gear":[9,null],"tags":["a","b\u0000c"]}'
    '{"id":9,"name":"검","guild_id":2,"tags":[]}'
    '{"id":4,"name":"Cy","level":1,"guild_id":1,"gear":[],"tags":[]}')

# game FOLDER HERO_SCHEMA HERO_ROW...
game() {
    table "$1/Hero" "$2;$hero_keys" "${@:3}"
    table "$1/Guild" 'id int;town string;@unique id;@ref town Town.name' \
        '{"id":1,"town":"Ur"}' '{"id":2,"town":"Oz"}'
    table "$1/Town" 'name string;people bigint;@unique name' \
        '{"name":"Oz","people":5}' '{"name":"Ur","people":5000000000}'
    table "$1/Types" 'flag bool;kind enum;ratio float;mass double;guid uuid;at datetime_utc;day date
        wait timespan;cost decimal(9,2);hash uint64;blob bytes;@unique flag,ratio,guid,at,day,wait,cost,hash,blob' \
        '{"flag":true,"kind":2,"ratio":0.5,"mass":-2.25,"guid":"00112233-4455-6677-8899-aabbccddeeff","at":"1970-01-01T00:01:00Z","day":"1970-01-03","wait":"00:00:02","cost":"-12.34","hash":18446744073709551615,"blob":"/wA="}'
    tcb pack "$1" "$1.pack"
}

transcript='7 Ann level=3 town=Ur/5000000000 rival=검 gear=[검,-,] tags=[1,3,]
9 검 level=- town=Oz/5 rival=- gear=- tags=[]
4 Cy level=1 town=Ur/5000000000 rival=- gear=[] tags=[]
found 검 9 Cy, not 8; guild 1: Cy Ann
1 2 0.5 -2.25 51 60 2 2 -1234 18446744073709551615 2:255 found'

test_reading() {
    game v1 "id int;$hero_columns" "${heroes[@]}"
    tcb gen v1.pack --lang "$1" --name Game >"data.$2"
    tcb gen v1 --lang "$1" --name Game | cmp - "data.$2"
    compile "data.$2" "$TCB_SOURCE/tests/gen/programs/tour.$3"
    prints "$transcript" tour v1.pack
    prints "$transcript" tour v1

    game reordered "added double?;$hero_columns;id int" "${heroes[@]}"
    prints "$transcript" tour reordered.pack
    table patch/Town 'name string;people bigint' '{"name":"Oz","people":6}' '{"name":"Ur","people":5000000000}'
    prints "${transcript/Oz\/5/Oz/6}" tour v1.pack patch

    game retyped "id bigint;$hero_columns" "${heroes[@]}"
    fails 1 'Hero: column 1 (id)' tour retyped.pack
    fails 1 'built for int, but the table holds bigint' tour retyped.pack
    prints '' cat stdout
    game nullable "id int;${hero_columns/name string/name string?}" "${heroes[@]}"
    fails 1 'built for string, but the table holds string?' tour nullable.pack
    table patch/Town 'name string;folk bigint' '{"name":"Oz","folk":6}'
    fails 1 'the table lacks it' tour v1.pack patch
    table patch/Town 'name string;people bigint' '{"name":"Oz","people":6}'
    fails 1 'leads to no row' tour v1.pack patch
    fails 1 'No such file' tour nothing.pack
    LC_ALL=C sed -i 's/Ann/Anm/' v1/Hero.tcb
    fails 1 checksum tour v1
}

# Whatever the names, the code compiles, and none of them is in it as code.
# shellcheck disable=SC1003,SC2016
test_names() {
    local names=(class int 'a b' a_b a-b A_B a_b_2 aB 2d '' _ __x NULL errno EOF row_index RowIndex ToString
        System tags_count 이름 имя é 😀 ก '*/ PWNED /*' '\"); PWNED(\"' '\\' '??/' '\nPWNED' '\u2028PWNED'
        '$(name)' '%s%n' data found Cells hostile_row min std "$(printf 'x%.0s' {1..600})")
    local schema='tags int[];' name
    for name in "${names[@]}"; do
        schema+="\"${name//;/\\u003b}\" int?;"
    done
    table names/hostile "$schema"'@unique data,found,class;@index "a b";@index a-b;@ref class hostile.int;@unique int' '{"tags":[]}'
    for name in class Hostile 'hostile row' data open 3 '"*' 표 $'a\nPWNED' hostile_tags; do
        table "names/$name" 'count int' '{"count":1}'
    done
    tcb gen names --lang "$1" >"names.$2"
    compile "names.$2"
    if sed 's/"\([^"\\]\|\\.\)*"//g' "names.$2" | grep PWNED; then
        fail "a name became code"
    fi

    worked_file >bare.tcb
    tcb gen bare.tcb --lang "$1" >"bare.$2"
    compile "bare.$2"
    fails 2 'takes an identifier' tcb gen bare.tcb --lang "$1" --name 'a;b'
}
