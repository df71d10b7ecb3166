# Completes sil and pil. The programs say what may follow; with no answer, files are offered.
function __silpil_candidates
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    $words[1] __complete $words[2..] "$word" 2>/dev/null | string match -r '.+'
    or __fish_complete_path "$word"
end
complete -c sil -c pil -f -a '(__silpil_candidates)'
