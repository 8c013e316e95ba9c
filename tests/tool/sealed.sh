#!/bin/bash
# Keys, and files that are encrypted or signed.
# shellcheck source=tests/tool/lib.sh
. "$(dirname "$0")/lib.sh"

items_file clear.tcb
if ! has_openssl; then
    fails 1 'built without OpenSSL' tcb keygen key
    fails 1 'built without OpenSSL' tcb convert clear.tcb out.tcb --sign-with <(printf %064d 1)
    fails 1 'built without OpenSSL' env TCB_MAC_KEY="$(printf %064d 1)" "$TCB" cat clear.tcb
    exit 0
fi

(umask 0 && prints '' tcb keygen key)
tcb keygen mac
prints 600 stat -c %a key
secret=$(<key)
[[ $secret =~ ^[0-9a-f]{64}$ && $secret != "$(<mac)" ]] || fail "the keys are not two keys"
fails 1 'never overwritten' tcb keygen key
fails 2 'would replace' tcb convert clear.tcb key --encrypt-with key
prints "$secret" cat key

rows=$(tcb cat clear.tcb)
keys=(--key-file key --mac-key-file mac)
tcb convert clear.tcb both.tcb --encrypt-with key --sign-with mac
grep -q Sword both.tcb && fail "the file is not encrypted"
prints "$rows" tcb cat both.tcb "${keys[@]}"
prints "$rows" env TCB_KEY="$secret" TCB_MAC_KEY="$(<mac)" "$TCB" cat both.tcb
prints "$rows" tcb cat both.tcb --key-file <(printf '\xef\xbb\xbf%s\r\n' "${secret^^}")
mentions 'not the MAC' tcb verify both.tcb --key-file key
fails 1 '--key-file' tcb cat both.tcb
fails 1 'wrong key' tcb cat both.tcb --key-file mac
fails 1 MAC tcb cat both.tcb --key-file key --mac-key-file key
fails 1 MAC tcb cat clear.tcb --mac-key-file mac
fails 1 TCB_MAC_KEY env TCB_MAC_KEY= "$TCB" cat clear.tcb
for mistake in "--key-file=$secret" "--key=$secret" "--key-file=/dev/stdin"; do
    message=$(tcb cat both.tcb "$mistake" 2>&1 <<<"${secret}0") && fail "$mistake was taken"
    [[ $message != *"${secret:0:16}"* ]] || fail "a key was printed: $message"
done

seals() {
    rm -f out.tcb
    tcb convert both.tcb out.tcb "$@"
    tcb info out.tcb --json --key-file key | grep -o '"encrypted":[a-z]*,"signed":[a-z]*'
}
prints '"encrypted":true,"signed":true' seals "${keys[@]}" --layout raw
prints "$rows" tcb cat out.tcb "${keys[@]}"
prints '"encrypted":false,"signed":true' seals "${keys[@]}" --no-encrypt
prints '"encrypted":true,"signed":false' seals --key-file key --no-sign
fails 1 '--no-sign' tcb convert both.tcb out.tcb --key-file key
fails 1 '--no-encrypt' tcb convert both.tcb out.tcb "${keys[@]}" --format-version 103
tcb convert both.tcb out.tcb "${keys[@]}" --encrypt-with mac
prints "$rows" tcb cat out.tcb --key-file mac --mac-key-file mac

fails 1 '--no-encrypt' items_file out.tcb
fails 1 '--no-sign' items_file out.tcb --no-encrypt
fails 1 '--no-encrypt' tcb convert clear.tcb out.tcb --sign-with mac
prints "$rows" tcb cat out.tcb --key-file mac --mac-key-file mac
items_file out.tcb --no-encrypt --no-sign
cmp clear.tcb out.tcb

# Without the key, the nonce confirms no guess at the contents.
nonce() { tcb convert clear.tcb - "$@" | od -An -j10 -N12 -tx1; }
[[ $(nonce --encrypt-with key) != "$(nonce --encrypt-with mac)" ]] || fail "the nonce has no key"
prints "$(nonce --encrypt-with key --bare)" nonce --encrypt-with mac --bare

# A name of a part tells nothing either, and no part stays behind under an old key.
items_file parts.tcb --split-rows 3 --encrypt-with key --sign-with mac
grep -q Sword parts.tcb* && fail "a part or its bounds are not encrypted"
fails 1 'exactly as' items_file parts.tcb --append --encrypt-with key --no-sign
old=(parts.tcb.*.part)
tcb convert parts.tcb parts.tcb "${keys[@]}" --split-rows 3 --encrypt-with mac
[[ ! -e ${old[0]} && ! -e ${old[1]} ]] || fail "old parts were left"
tcb convert parts.tcb - --key-file mac --no-encrypt --no-sign | cmp - clear.tcb

mkdir folder
cp both.tcb folder/Item.tcb
tcb pack folder all.tcb
prints "$rows" tcb cat all.tcb --table Item "${keys[@]}"
mentions ', MAC' tcb verify all.tcb "${keys[@]}"
