# Fish completion for gpuspec. The candidates come from `gpuspec __complete`.

function __gpuspec_candidates
    set -l typed (commandline -opc | string replace -r '^~/' $HOME/)
    set -l current (commandline -ct | string unescape)
    set -l flag (string match -r -- '^--[^=]+=' "$current")
    if test -n "$flag"
        set -a typed (string trim -r -c = -- $flag)
        set current (string replace -- $flag '' $current)
    end

    set -l lines ($typed[1] __complete $typed[2..] "$current" 2>/dev/null)
    if test "$lines" = :files
        set lines (__fish_complete_path "$current")
    end
    string join \n -- "$flag"$lines
end

complete -c gpuspec -f -a '(__gpuspec_candidates)'
