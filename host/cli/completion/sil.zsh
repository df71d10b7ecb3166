#compdef sil pil
# The programs say what may follow; with no answer, files are offered.
_sil() {
  local -a candidates
  candidates=(${(f)"$($words[1] __complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#candidates )); then compadd -a candidates; else _files; fi
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _sil; else compdef _sil sil pil; fi
