# What the import tests add to the tool's. Inputs are printf %b texts.
# shellcheck source=tests/tool/lib.sh
. "$TCB_SOURCE/tests/tool/lib.sh"

same() {
    [[ $1 == "$2" ]] || fail "got $1, expected $2"
}

# import TEXT [OPTION...]: to out.tcb, through a pipe, with the messages in the file "said".
import() {
    printf %b "$1" | tcb import - out.tcb "${@:2}" 2>said || fail "refused: $(<said)"
}

said() {
    for words; do
        [[ $(<said) == *"$words"* ]] || fail "no \"$words\" in: $(<said)"
    done
}

# gives TEXT ROWS [OPTION...]: ROWS are JSON, without the outer brackets and line breaks.
gives() {
    import "$1" "${@:3}"
    same "$(tcb cat out.tcb --format jsonl | tr -d '\n')" "$2"
}

# typed TYPES: of the columns of out.tcb.
typed() {
    same "$(tcb info out.tcb --print-schema | awk '!/^#/ { print $NF }' | paste -sd ' ')" "$1"
}

# refused TEXT [OPTION...]: with status 1, and the output untouched.
refused() {
    local status=0
    echo old >out.tcb
    printf %b "$1" >refused.in
    tcb import - out.tcb "${@:2}" <refused.in 2>said || status=$?
    same "$status $(head -c 3 out.tcb)" "1 old"
}

schema() {
    printf '%s\n' "$@" >schema
}
