# Bash completion for gpuspec. The candidates come from `gpuspec __complete`.

_gpuspec() {
    local rest=${COMP_LINE:0:COMP_POINT} words=() piece gap
    # Bash cuts words at `=` and `:`. Join the pieces that no space separates, up to the cursor.
    for piece in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
        gap=${rest%%[![:space:]]*}
        rest=${rest#"$gap"}
        piece=${rest:0:${#piece}}
        rest=${rest:${#piece}}
        if [[ -z $gap && ${#words[@]} -gt 0 ]]; then
            words[${#words[@]} - 1]+=$piece
        else
            words+=("$piece")
        fi
    done
    words=("${words[@]//[\"\'\\]/}")
    words=("${words[@]/#\~\//$HOME/}")

    local current=${words[${#words[@]} - 1]}
    if [[ $current == --*=* ]]; then
        words[${#words[@]} - 1]=${current%%=*}
        current=${current#*=}
        words+=("$current")
    fi

    # Readline replaces only $2, the part of the word after its last cut.
    local kept=${current%"$2"} value
    COMPREPLY=()
    while IFS=$'\t' read -r value _; do
        if [[ $value == :files ]]; then
            compopt -o default
        else
            COMPREPLY+=("${value:${#kept}}")
        fi
    done < <("${words[0]}" __complete "${words[@]:1}" 2>/dev/null)
}

complete -F _gpuspec gpuspec
