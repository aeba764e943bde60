# Completion for linesight, on bash-completion. src/cli/complete.h describes the program's answer.
# shellcheck shell=bash

# The index in COMP_WORDS, where = and : also part words, of the word at this index in `words`.
_linesight_index() {
    local before index=0
    printf -v before %s "${words[@]:0:$1}"
    while [[ $before ]]; do
        before=${before:${#COMP_WORDS[index++]}}
    done
    echo "$index"
}

_linesight() {
    # shellcheck disable=SC2034 # _init_completion sets them all.
    local cur prev words cword
    _init_completion -n =: || return
    local program=${words[0]/#\~\//$HOME/} answer kind number
    mapfile -t answer < <("$program" --complete "${words[@]:1:cword-1}" "$cur" 2>/dev/null)
    read -r kind number <<<"${answer[0]-}"

    # bash replaces only $2, the part of the word after its last = or :.
    local kept=${cur:0:number} fixed=${cur%"$2"}
    case $kind in
    command)
        _command_offset "$(_linesight_index $((cword + 1 - number)))"
        return
        ;;
    files) cur=${cur:number} && _filedir ;;
    folders) cur=${cur:number} && _filedir -d ;;
    *)
        COMPREPLY=("${answer[@]:1}")
        COMPREPLY=("${COMPREPLY[@]%%$'\t'*}")
        [[ $kind != items ]] || compopt -o nospace
        ;;
    esac
    COMPREPLY=("${COMPREPLY[@]/#/"$kept"}")
    COMPREPLY=("${COMPREPLY[@]#"$fixed"}")
}

complete -F _linesight linesight
