#!/usr/bin/env bash
# Makes a table of a million game items and reads it with the tcb on PATH.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# The generator is spelt out because each awk has a rand() of its own.
items_csv() {
    awk 'function below(n) { seed = seed * 16807 % 2147483647; return seed % n }
    BEGIN {
        seed = 1
        split("Rusty Iron Silver Elven Cursed Royal", grades)
        split("sword bow shield helm ring potion", things)
        split("weapon weapon armour armour trinket supply", kinds)
        print "id,name,kind,level,price,weight"
        for (row = 0; row < 1000000; row++) {
            thing = 1 + below(6)
            level = 1 + int(row / 12500)
            price = below(80) < level - 40 ? "" : level * 10 + below(90)
            printf "%d,%s %s,%s,%d,%s,%.1f\n", 1 + row * 7919 % 1000000, grades[1 + below(6)],
                things[thing], kinds[thing], level, price, (1 + below(120)) / 10
        }
    }'
}

# show REMARK COMMAND...
show() {
    printf '\n# %s\n$ %s\n' "$1" "${*:2}"
    "${@:2}"
}

items_csv >items.csv
show "A million items, as CSV." head -n 4 items.csv
show "Infer the types, encode the columns and index the ids." \
    tcb import items.csv items.tcb --index id
du -h items.csv items.tcb
show "Opening maps the file. Each column has its own encoding." tcb info items.tcb
show "Statistics come straight from the encoded columns." \
    tcb stats items.tcb --columns id,kind,level,price --format table
show "The last rows are read without decoding those before them." \
    tcb cat items.tcb --rows -3: --format table
show "A lookup goes through the stored index." tcb get items.tcb id=424242 --format table
