#!/bin/bash
# What tcb cat prints imports as the same bytes, for random tables of awkward values.
# shellcheck source=tests/import/common.bash
. "$TCB_SOURCE/tests/import/common.bash"

cat >values <<'END'
enum 0 -2147483648 7
bool true false
int 0 -1 2147483647
bigint 9007199254740993 -9223372036854775808
float -0.0 1e-45 3.4028235e+38 7.038531e-26 "NaN" "-Infinity" 1.234
double -0.0 5e-324 1.7976931348623157e+308 0.30000000000000004 "Infinity" 1.234
string "" "\u0020" "\t" "=1" "'=1" "'" "-(x" "a,b" "a;b" "a|b" "\"" "\r\n" "\u0000" "\ufeff" "007" "[1]" "null" "```" "k" "sep=;"
uuid "00000000-0000-0000-0000-000000000000" "7b7d9f6a-1e2c-4c1a-9a5f-2b6d0c3e4f51"
datetime "0001-01-01T00:00:00" "+020000-02-29T23:59:59.9999999" "-000001-12-31T00:00:00"
datetime_utc "2020-01-01T00:00:00Z"
timespan "00:00:00" "-10675199.02:48:05.4775808"
END

# Writes the files "schema" and "rows".
make_table() {
    awk -v seed="$1" '
        function pick(count) { return 1 + int(rand() * count) }
        function value(c,    words, count) {
            count = split(lines[kind[c]], words, " ")
            return words[1 + pick(count - 1)]
        }
        function cell(c,    text, i, count) {
            if (shape[c] ~ /\?$/ && rand() < 0.5) return "null"
            if (shape[c] !~ /\[/) return value(c)
            count = shape[c] ~ /2/ ? 2 : pick(4) - 1
            for (i = 0; i < count; i++)
                text = text (i ? "," : "") (shape[c] ~ /^\?/ && rand() < 0.3 ? "null" : value(c))
            return "[" text "]"
        }
        { lines[NR] = $0; types[NR] = $1; if ($1 == "string") strings = NR }
        END {
            srand(seed)
            shape_count = split("-:?:?:?:[]:[]?:?[]:?[]?:[2]:?[2]?", shapes, ":")
            name_count = split("k:K:=x:a,b: c :a;b:1:[]:{}:a.b:a:# x:sep=;", names, ":")
            columns = pick(seed % 2 ? 2 : 9)
            first = pick(name_count)
            for (c = 1; c <= columns; c++) {
                kind[c] = rand() < 0.3 ? strings : pick(NR)
                shape[c] = shapes[pick(shape_count)]
                sub(/-/, "", shape[c])
                name[c] = "\"" names[1 + (first + c) % name_count] "\""
                print name[c] "@" 3 * c, types[kind[c]] shape[c] >"schema"
            }
            printf "" >"rows"
            for (rows = seed % 10 ? pick(40) : 0; rows > 0; rows--)
                for (c = 1; c <= columns; c++)
                    printf "%s%s:%s%s", c == 1 ? "{" : ",", name[c], cell(c), c == columns ? "}\n" : "" >"rows"
        }' values
}

first=$((${TCB_TEST_SEED:-1} * 1000))
for ((seed = first; seed < first + 60; seed++)); do
    make_table "$seed"
    tcb import rows first.tcb --schema schema --format jsonl || fail "seed $seed"
    tcb info first.tcb --print-schema >printed
    for format in csv json jsonl; do
        tcb cat first.tcb --format "$format" >"text.$format"
        tcb import "text.$format" again.tcb --schema printed || fail "seed $seed, $format"
        cmp first.tcb again.tcb || fail "seed $seed, $format"
    done
done
