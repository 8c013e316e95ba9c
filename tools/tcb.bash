# shellcheck shell=bash
# Bash completion for tcb. Commands and options are read from --help, so they cannot drift.

# The columns of the first file on the line. Names that would need quoting are left out.
_tcb_columns() {
    local i option='' file=() schema=()
    for ((i = 2; i < COMP_CWORD; i++)); do
        case ${COMP_WORDS[i]} in
        =) continue ;;
        --*) option=${COMP_WORDS[i]} && continue ;;
        esac
        case $option in
        --schema | --table | --key-file) schema+=("$option" "${COMP_WORDS[i]}") ;;
        *) [[ -e ${COMP_WORDS[i]} ]] && file+=("${COMP_WORDS[i]}") ;;
        esac
        option=
    done
    "${COMP_WORDS[0]}" info --print-schema "${schema[@]}" -- "${file[0]-}" 2>/dev/null </dev/null |
        sed -n 's/^\([[:alnum:]_.-]*\)@.*/\1/p'
}

_tcb() {
    local program=${COMP_WORDS[0]} command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]}
    local before=${COMP_WORDS[COMP_CWORD - 1]} prefix='' suffix='' choices='' help value
    # Bash makes a word of the sign in --option=value.
    [[ $word == = ]] && word=
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}

    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        choices=$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
        [[ $word == -* ]] && choices='--help --version'
    else
        help=$("$program" help "$command" 2>/dev/null)
        value=$(awk -v option="$before" '/^  --[^ ]+ [^ ]/ && $1 == option { print $2 }' <<<"$help")
        if [[ $value == *'|'* ]]; then
            choices=${value//|/ }
        elif [[ $value == COL* ]]; then
            choices=$(_tcb_columns)
            prefix=${word%"${word##*,}"}
        elif [[ -z $value && $word == -* ]]; then
            choices=$(awk '/^  --/ { print $1 }' <<<"$help")
        elif [[ -z $value && $command == get && $before != "${COMP_WORDS[COMP_CWORD - 2]}" ]]; then
            choices=$(_tcb_columns)
            suffix='='
            [[ -z $choices ]] || compopt -o nospace 2>/dev/null || :
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -P "$prefix" -S "$suffix" -W "$choices" -- "${word#"$prefix"}")
}

complete -o default -F _tcb tcb
