#!/bin/bash
# verify and pack, on files, folders, manifests and packs.
# shellcheck source=tests/tool/lib.sh
. "$(dirname "$0")/lib.sh"

mkdir data empty
items_file data/Item.tcb
worked_file >data/Worked.bytes
prints 'file,status,checked
data/Item.tcb,ok,"structure, checksums"
data/Worked.bytes,ok,structure' tcb verify data --format csv
fails 1 'no tables' tcb verify empty
later_format_file >later.tcb
fails 1 'later.tcb: column' tcb verify later.tcb data/Item.tcb
mentions '"file":"data/Item.tcb","status":"ok"' cat stdout

cp later.tcb data/Later.tcb
tcb pack data game.tcb
rm data/Later.tcb
mentions '{"table":"Later","version":106,"rows":3,"columns":2,' tcb info game.tcb --json
fails 1 'game.tcb:Later' tcb verify game.tcb
tcb pack data game.tcb
mentions '"file":"game.tcb","status":"ok"' tcb verify game.tcb
for place in game.tcb data; do
    prints '{"name":"Sword"}' tcb get $place --table Item id=9 --columns name
    fails 1 'with --table' tcb cat $place
    fails 1 'no table "Nope"' tcb cat $place --table Nope
done
fails 1 'with --table' tcb convert game.tcb out.tcb
fails 1 'this is a pack' tcb convert game.tcb game.tcb --table Item
fails 1 'this is a pack' tcb import - game.tcb <<<id
fails 1 'a pack' tcb cat - <game.tcb
tcb convert game.tcb - --table Worked --bare --layout small | cmp - data/Worked.bytes
damage game.tcb -1
fails 1 game.tcb tcb verify game.tcb

cp -r data broken
damage broken/Item.tcb -1
fails 1 'broken/Item.tcb' tcb verify broken
fails 1 'nothing was packed' tcb pack broken new.tcb
[[ ! -e new.tcb ]] || fail "a broken folder was packed"

# manifest NAME SIZE HASH
manifest() {
    printf '\xef\xbb\xbf{"Items": [{"Name": "%s", "Size": %s, "Hash": "%s"}]}' "$@" \
        >data/manifest-binary.json
}
read -r hash _ < <(md5sum data/Worked.bytes)
manifest Worked.tcb 89 "$hash"
fails 1 'its size is 88 bytes' tcb verify data
manifest Gone.tcb 88 "$hash"
fails 1 'data/Gone.tcb' tcb verify data
manifest ../later.tcb 88 "$hash"
fails 1 'outside the folder' tcb verify data
manifest Worked.tcb '"88"' "$hash"
fails 1 'item 1 needs' tcb verify data
manifest Worked.tcb , "$hash"
fails 1 'manifest-binary.json: line 1' tcb pack data new.tcb
printf '{\0}\0' >data/manifest-binary.json
fails 1 'save the file as UTF-8' tcb verify data
manifest Worked.tcb 88 "${hash^^}"
if has_openssl; then
    fails 0 'Item.tcb is not listed' tcb verify data
    manifest Worked.bytes 88 "${hash//?/0}"
    fails 1 "its MD5 hash is $hash" tcb verify data
else
    fails 1 'built without OpenSSL' tcb verify data
fi
