#!/bin/bash
# tcb diff on tables, folders and packs, alone and under git.
# shellcheck source=tests/tool/lib.sh
. "$(dirname "$0")/lib.sh"

# table OUT 'LINE LINE...' [OPTION...]
table() {
    tr ' ' '\n' <<<"$2" | tcb import - "$1" --format csv "${@:3}"
}

# differs TEXT ARGUMENT...
differs() {
    fails 1 '' tcb diff "${@:2}"
    prints "$1" cat stdout
}

table a.tcb 'id,name,price 1,Sword,120 2,Bow, 3,Key,5' --index id
table b.tcb 'id,name,price 4,Axe,7 2,Bow,95 1,Blade,' --index id
prints '' tcb diff a.tcb a.tcb
differs '- id=3, name="Key", price=5
+ id=4, name="Axe", price=7
~ id=2: price=null -> 95
~ id=1: name="Sword" -> "Blade", price=120 -> null' a.tcb b.tcb

# The layout, the order of columns and the order of rows under a key are no differences.
table moved.tcb 'price,name,id 5,Key,3 120,Sword,1 ,Bow,2' --index id --layout small
prints '' tcb diff a.tcb moved.tcb

table wider.tcb 'id,price,weight 1,120.0,1 2,,2 3,5.5,3'
differs '- column name: string
~ column price: int? -> double?
+ column weight: int
~ id=3: price=5 -> 5.5' a.tcb wider.tcb

# A declared key comes before an index that happens to be unique.
printf '%s\n' 'name string' 'id int' 'price int?' '@index name' '@unique id' >keyed.schema
table keyed.tcb 'id,name,price 1,Blade,120 2,Bow, 3,Key,5' --schema keyed.schema
differs '- @index name
- @unique id
~ id=1: name="Blade" -> "Sword"' keyed.tcb a.tcb

# Constraints go by the names of their columns, and not by their tags or their order.
printf '%s\n' 'id int' 'name string' 'price int?' '@ref id shop.id' '@unique id' '@index name,id' >other.schema
tcb cat keyed.tcb --format csv | tcb import - other.tcb --format csv --schema other.schema
differs $'- @index name\n+ @ref id shop.id\n+ @index name,id' keyed.tcb other.tcb

# Without a key: the leading columns that are unique, or else whole rows.
table c.tcb 'a,b,v 1,1,x 1,2,y 2,1,z'
table d.tcb 'a,b,v 1,2,w 1,1,x 2,1,z'
differs $'~ a=1, b=2: v="y" -> "w"\n~ the rows are in another order' c.tcb d.tcb
differs $'- a=1, b=2, v="y"\n+ a=1, b=2, v="w"' c.tcb d.tcb --by v
table twice.tcb 'a,b 1,x 1,x 2,y'
table thrice.tcb 'a,b 1,x 1,x 1,x'
differs $'- a=2, b="y"\n+ a=1, b="x"' twice.tcb thrice.tcb

echo '{"k":1,"t":[1,null],"s":""}' | tcb import - e.tcb --format jsonl
echo '{"k":1,"t":[1,null,0],"s":"\u001b"}' | tcb import - f.tcb --format jsonl
differs '~ k=1: t=[1,null] -> [1,null,0], s="" -> "\u001b"' e.tcb f.tcb

# Seeded edits of a table of several batches: each is found, and nothing else.
awk 'BEGIN { srand(15); print "id,v" >"old.csv"; print "id,v" >"new.csv"
    for (id = 1; id <= 5000; id++) {
        v = int(rand() * 1000); edit = int(rand() * 40)
        if (edit != 0) print id "," v >"old.csv"
        if (edit != 1) print id "," v + (edit == 2) >"new.csv"
        if (edit < 2) print (edit ? "-" : "+") " id=" id ", v=" v
        if (edit == 2) print "~ id=" id ": v=" v " -> " v + 1
    } }' | sort >edits
tcb import old.csv old.tcb && tcb import new.csv new.tcb
fails 1 '' tcb diff old.tcb new.tcb
prints "$(<edits)" sort stdout
tcb import new.csv parts.tcb --split-rows 700
fails 1 '' tcb diff old.tcb parts.tcb
prints "$(<edits)" sort stdout
prints '' tcb diff parts.tcb new.tcb

mkdir one two text
cp a.tcb one/Item.tcb && cp c.tcb one/Same.tcb && table one/Gone.tcb 'x 1'
cp wider.tcb two/Item.tcb && cp c.tcb two/Same.tcb && table two/Quest.tcb 'q 7'
tcb pack one one.pack && tcb pack two two.pack
changes='- Gone table
- Gone column x: int
- Gone x=1
- Item column name: string
~ Item column price: int? -> double?
+ Item column weight: int
~ Item id=3: price=5 -> 5.5
+ Quest table
+ Quest column q: int
+ Quest q=7'
differs "$changes" one two
differs "$changes" one.pack two.pack
prints '' tcb diff one one.pack
prints '' tcb diff one.pack two --table Same

# Trouble is status 2, never "they differ".
fails 2 'cannot open' tcb diff a.tcb nothing.tcb
fails 2 'cannot open' tcb diff one nothing.tcb
fails 2 'choose the other with --table' tcb diff one a.tcb
fails 2 'no tables' tcb diff text text
fails 2 'no column "z"' tcb diff a.tcb b.tcb --by z
fails 2 'got 1 operand' tcb diff a.tcb
LC_ALL=C sed 's/Sword/Swore/' a.tcb >damaged.tcb
fails 2 damaged.tcb tcb diff a.tcb damaged.tcb
counting_file >huge.tcb
fails 2 'memory limit' tcb diff huge.tcb huge.tcb
[[ ! -w /dev/full ]] || fails 2 'cannot write' sh -c "'$TCB' diff a.tcb b.tcb >/dev/full"

# The set-up of docs/tool.md, as it is written there.
command -v git >/dev/null || exit 0
mkdir bin && ln -s "$TCB" bin/tcb
export PATH=$PWD/bin:$PATH HOME=$PWD GIT_CONFIG_NOSYSTEM=1
git init -q repository 2>/dev/null && cd repository
git config user.name Tester && git config user.email tester@example.org
sed -n 's/^    \(git config diff\|echo .*\.gitattributes\)/\1/p' "$TCB_SOURCE/docs/tool.md" | bash
cp ../one.pack game.pack && git add . && git commit -qm one
cp ../two.pack game.pack
prints $'--- a/game.pack\n+++ b/game.pack\n'"$changes" git diff
cp ../a.tcb ./-new.tcb && git add .
mentions '+ id=1, name="Sword", price=120' git diff --cached
git commit -qm two
mentions '++ Quest q=7' git show
mentions '~ Item id=3: price=5 -> 5.5' git log -p --ext-diff
