#!/bin/bash
# What a pack keeps of its tables' schemas, and sealing it as a whole.
# shellcheck source=tests/tool/lib.sh
. "$(dirname "$0")/lib.sh"

first_row() { tcb cat "$1" --table "$2" --rows :1 "${@:3}"; }

mkdir data
worked_file >data/A.bytes
worked_file >data/B.bytes
echo 'beside int' >data/A.schema
tcb pack data game.pack
mentions '{"beside":1,' first_row game.pack A
mentions '{"c1":1,' first_row game.pack B

printf '%s\n' '[B]' 'listed int' '@unique listed' >all.schema
tcb pack data game.pack --schema all.schema
mentions '{"beside":1,' first_row game.pack A
mentions '{"listed":1,' first_row game.pack B
mentions '{"listed":1,' first_row data/B.bytes B --schema all.schema
fails 1 'no schema below [A]' tcb cat data/A.bytes --schema all.schema
fails 2 'nothing to choose' tcb pack data game.pack --table A

column() { printf '"%s": {"1": {"Name": "%s", "Element": %s, "Kind": 0}}' "$@"; }
echo "{\"Tables\": {$(column A Alpha 2), $(column B Beta 2)}}" >baseline.json
tcb pack data game.pack --schema baseline.json
mentions '{"Beta":1,' first_row game.pack B
echo "{\"Tables\": {$(column A Alpha 2), $(column B Beta 6)}}" >baseline.json
fails 1 'nothing was packed' tcb pack data game.pack --schema baseline.json

has_openssl || exit 0
tcb keygen secret.key
tcb keygen mac.key
keys=(--key-file secret.key --mac-key-file mac.key)
tcb pack data game.pack --encrypt-with secret.key --sign-with mac.key
! grep -q beside game.pack || fail "a name can be read in an encrypted pack"
mentions '{"beside":1,' first_row game.pack A "${keys[@]}"
mentions 'game.pack,ok,"structure, checksums, MAC"' tcb verify game.pack "${keys[@]}" --format csv
fails 1 'missing key' first_row game.pack A
fails 1 'wrong MAC' first_row game.pack A --key-file secret.key --mac-key-file secret.key
fails 1 'this is a pack' tcb import - game.pack --encrypt-with secret.key --sign-with mac.key <<<id

# A table that is taken out of a sealed pack stays sealed.
fails 1 --no-sign tcb convert game.pack A.tcb --table A --key-file secret.key
tcb convert game.pack A.tcb --table A "${keys[@]}"
fails 1 'missing key' tcb cat A.tcb
mentions MAC tcb verify A.tcb "${keys[@]}"

fails 1 --no-encrypt tcb pack data game.pack
tcb pack data game.pack --no-encrypt --no-sign
fails 1 'missing MAC' tcb verify game.pack "${keys[@]}"

# Replacing a pack does not unseal a table that was sealed on its own.
mkdir sealed
cp data/A.bytes sealed/
cp A.tcb sealed/B.tcb
tcb pack sealed each.pack 2>/dev/null
tcb pack sealed each.pack 2>/dev/null
fails 1 'B: the table there is encrypted' tcb pack data each.pack
fails 1 'B: the table there is signed' tcb pack data each.pack --no-encrypt
tcb pack data each.pack --no-encrypt --no-sign
