#!/bin/bash
# Wrong usage; and the man page, the manual and the completion agree with --help.
top=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/tool/lib.sh
. "$top/tests/tool/lib.sh"

fails 2 "Try 'tcb --help'" tcb
fails 2 'unknown command "dog"' tcb dog
fails 2 "Try 'tcb cat --help'" tcb cat
fails 2 'got 2 operands' tcb cat a b
fails 2 'unknown option --bare' tcb cat a --bare
fails 2 'unknown option -x' tcb cat a -x
fails 2 '--rows needs a value' tcb cat a --rows
fails 2 '--exact takes no value' tcb cat a --exact=no
fails 2 'takes table|jsonl|json|csv, not "xml"' tcb cat a --format xml
fails 2 'given twice' tcb cat a --schema x --schema y
fails 2 'whole number' tcb cat a --memory-limit -1
fails 2 'whole number' tcb cat a --memory-limit 99999999999G
fails 1 '--help: cannot open' tcb cat -- --help
worked_file >worked.tcb
fails 1 'limit of 100 bytes; --memory-limit' tcb cat worked.tcb --memory-limit 100
mentions c1 tcb cat worked.tcb --memory-limit 1MiB
mentions 'tcb 0.' tcb --version

# shellcheck source=tools/completion/tcb
. "$top/tools/completion/tcb"
completions() {
    COMP_WORDS=("$TCB" "$@")
    COMP_CWORD=$#
    _tcb
    printf '%s\n' "${COMPREPLY[@]}"
}
options_in() { grep -oE -- '--[a-z][a-z0-9-]+' | sort -u; }

commands=$(tcb --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
prints 11 wc -l <<<"$commands"
prints "$commands" completions ''
sed 's/\\-/-/g' "$top/docs/tcb.1" >manual.txt
prints "$commands" sed -n 's/^\.SS tcb \([a-z]*\).*/\1/p' manual.txt
for command in $commands; do
    tcb "$command" --help >>all-help
    listed=$(tcb help "$command" | grep -oE '^  --[a-z0-9-]+' | options_in)
    prints "$listed" sort <(completions "$command" --)
    grep -q "tcb $command" "$top/docs/tool.md" || fail "docs/tool.md lacks $command"
done
echo '  --version' >>all-help
# Each option has an entry in the man page, with the same value.
prints "$(grep -oE '^  --[a-z0-9-]+( [^ ]+)?' all-help | cut -c3- | sort -u)" \
    sort -u <(sed -n 's/^\.BI\{0,1\} \(--.*\)/\1/p' manual.txt | tr -d '"' | tr -s ' ')
prints '' comm -3 <(options_in <all-help) <(cat "$top"/docs/{tool,import}.md | options_in)
prints '' awk 'length > 79' all-help

items_file items.tcb
prints $'jsonl\njson' completions cat --format j
prints 'small' completions convert --layout = s
prints 'id,price' completions cat items.tcb --columns id,p
prints 'name=' completions get items.tcb n
