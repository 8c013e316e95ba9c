#!/bin/bash
# A folder of text tables as one pack, with its keys and references checked.
# shellcheck source=tests/import/common.bash
. "$TCB_SOURCE/tests/import/common.bash"

mkdir -p data/notes.csv
printf 'id,name\n1,axe\n2,"long\nbow"\n3,club\n' >data/items.csv
printf 'id int\nname string\n@unique id\n' >data/items.schema
printf '[{"id": 1, "drops": [1, 2]},\n\n {"id": 2,\n  "drops": []}]' >data/mobs.json
printf 'id int\ndrops int[]\n@unique id\n@ref drops items.id\n' >data/mobs.schema
printf 'a\tb\n1\tx\n' >data/plain.TSV
echo junk | tee data/.hidden.csv "data/~\$items.csv" >data/readme.txt

tcb import data game.tcb 2>said
same "$(<said)" ''
prints '{"id":3,"name":"club"}' tcb get game.tcb --table items id=3
prints '{"a":1,"b":"x"}' tcb cat game.tcb --table plain
mentions '@ref drops items.id' tcb info game.tcb --table mobs --print-schema
tcb verify game.tcb >/dev/null
cp game.tcb first.tcb
tcb import data/ game.tcb
cmp game.tcb first.tcb

tcb import data bare.tcb --bare
prints '{"id":2,"drops":[]}' tcb get bare.tcb --table mobs id=2
prints '{"a":1,"b":"x"}' tcb cat bare.tcb --table plain
printf '[plain]\na double\nb string\n' >all.schema
tcb import data other.tcb --schema all.schema
prints '{"a":1.0,"b":"x"}' tcb cat other.tcb --table plain
if has_openssl; then
    tcb keygen key
    tcb import data sealed.tcb --encrypt-with key
    prints '{"a":1,"b":"x"}' tcb cat sealed.tcb --table plain --key-file key
    fails 1 encrypt tcb import data sealed.tcb
fi

# Every fault comes in one run, and the old pack stays.
printf '2,pike\n\n1,dart\n' >>data/items.csv
printf '[{"id": 1, "drops": [7]},\n\n {"id": 1,\n  "drops": [3, 8]}]' >data/mobs.json
printf 'a,b\n1,2\n1,2,3\n' >data/broken.csv
printf 'a\n1\n' >data/quests.csv
printf 'a int\n@ref a broken.a\n@ref a gone.id\n' >data/quests.schema
touch data/qests.schema
for layout in '' --bare; do
    tcb import data game.tcb $layout 2>said && fail 'the faults were passed over'
    said 'items.csv: line 6: id 2 is repeated from line 3' 'items.csv: line 8: id 1 is repeated from line 2' \
        'mobs.json: line 3: id 1 is repeated from line 1' 'mobs.json: line 1: drops 7 is not in items.id' \
        'mobs.json: line 3: drops 8 is not in items.id' 'broken.csv: line 3' 'quests.csv: a refers to gone.id' \
        'qests.schema: note' 'skipped 1 blank row'
    same "$(wc -l <said)" 10
    cmp game.tcb first.tcb
done

touch data/items.json
fails 1 'would be the table items' tcb import data game.tcb
fails 1 'no .csv' tcb import data/notes.csv game.tcb
fails 2 'one table' tcb import data game.tcb --index id
fails 1 pack tcb import data/items.csv game.tcb
