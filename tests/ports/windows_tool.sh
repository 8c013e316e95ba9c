#!/usr/bin/env bash
# Runs tcb.exe, which is the argument, under Wine, and expects all that the native tool gives.
exe=$(realpath "$1")
# shellcheck source=tests/tool/lib.sh
. "$TCB_SOURCE/tests/tool/lib.sh"

# same ARGUMENT...: both tools, each in its own folder, give one output and one status.
same() {
    local status=0 windows_status=0
    (cd native && tcb "$@" <../input >../expected 2>/dev/null) || status=$?
    # Through a pipe, since Wine cannot describe a file that it did not open itself.
    (cd windows && wine "$exe" "$@" < <(cat ../input) >../actual 2>../messages) || windows_status=$?
    [[ $status == "${expect:-0}" ]] || fail "the native tool's status is $status: $*"
    [[ $status == "$windows_status" ]] || fail "status $windows_status: $*: $(<messages)"
    cmp expected actual || fail "another output: $*"
}

content='기획 데이터'
long=$(printf 'folder-%s/' {1..40})
mkdir -p "native/$long"
cp -r "$TCB_SOURCE/examples/content" "native/$content"
printf 'id,name\r\n1,검\r\n2,"a\r\nb\032c"\r\n' >input
cp input native/표.csv
for encoding in CP949 UTF-16 UTF-16BE UTF-32LE; do
    iconv -t $encoding input >native/$encoding.csv
done
printf 'name\ncaf\351 \200\n' >native/windows-1252.csv
seq 300000 | awk 'BEGIN { print "id,x,word" } { print $1 "," $1 / 7 ",w" $1 % 97 }' >native/large.csv
cp -r native windows

same import 표.csv 표.tcb --index id
same import - "$long/piped.tcb" --format csv
same cat "$long/piped.tcb" --format csv
same cat 표.tcb --format table
same get 표.tcb name=검
for encoding in CP949 UTF-16 UTF-16BE UTF-32LE windows-1252; do
    same import $encoding.csv $encoding.tcb --encoding $encoding
done
expect=1 same import windows-1252.csv bad.tcb --encoding UTF-8
same import large.csv large.tcb --threads 4 --memory-limit 8M
same stats large.tcb
same cat large.tcb --rows -3:
same convert large.tcb large.tcb --layout small
same convert 표.tcb -
cp actual input
same info - --json

same import "$content" game.pack
same import "$content" spilled.pack --memory-limit 1
same import large.csv parts.tcb --split-rows 200000
same import large.csv parts.tcb --split-rows 100000
same verify game.pack
same gen game.pack --lang csharp
cp native/game.pack native/old.pack
cp native/game.pack windows/old.pack
sed -i s/120/95/ {native,windows}/"$content"/Item.csv
same import "$content" game.pack
expect=1 same diff old.pack game.pack
expect=1 same cat nothing.tcb
expect=2 same cat 표.tcb --no-such-option
diff -r native windows

# What only Windows has: backslashes, and wildcards that the program expands.
cd windows
mentions 'ItemRow' wine "$exe" gen '.\game.pack' --lang cpp
mentions 'namespace piped_db' wine "$exe" gen "${long//\//\\}piped.tcb" --lang cpp
mentions UTF-16BE.tcb wine "$exe" verify 'UTF*.tcb'
wine "$exe" cat large.tcb | head -n 1 >/dev/null
echo "The tool works under Wine."
