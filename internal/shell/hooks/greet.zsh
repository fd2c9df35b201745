# The rest of a greeting, in a far zsh. _tq names the shell, and _th is the hook. _tp starts with any keys
# that the user pressed meanwhile, which have left as many of ours unread.
[[ ${HISTORY_IGNORE-} == *_tb=* ]] || HISTORY_IGNORE="(${HISTORY_IGNORE:+$HISTORY_IGNORE|}*_tb=*|*_tb\(\)*)"
# zsh can only drop its oldest lines from the history, so the others are read in again behind the greeting.
# Saving also takes the greeting out of the file, where it may be by now.
() {
  \builtin setopt local_options unset no_ksh_arrays no_sh_word_split
  \builtin local size=$HISTSIZE before=$HISTCMD line
  \builtin local -a lines
  [[ ! -o hist_ignore_space ]] || \builtin return 0
  if [[ -n $HISTFILE ]] && ((SAVEHIST)); then
    \builtin fc -AI && [[ -s $HISTFILE ]] || \builtin return 0
    HISTSIZE=1 HISTSIZE=$((size + 1))
    \builtin fc -R
  else
    for line in ${(kon)history}; do lines+=($history[$line]); done
    HISTSIZE=1 HISTSIZE=$((size + 1))
    for line in "${lines[@]:-}"; do \builtin print -rs -- "$line"; done
  fi
  HISTSIZE=$((HISTCMD - before)) HISTSIZE=$size
}
# eval reads all of its text before it runs any, so the hook's own first lines come too late for aliases.
[[ -o aliases ]] && _tm=aliases || _tm=no_aliases
\builtin setopt no_aliases
\builtin eval "$(\builtin printf %b "$_tq")"
_tp=${_tp%%_tq=*}
((!$#_tp)) || \builtin read -sk$#_tp _tu
_tp=${_tp//[[:cntrl:]]/}
[[ -z $_tp ]] || \builtin print -rz -- "$_tp"
if [[ -o zle ]]; then
  \builtin eval "$(\builtin printf %b "$_th")"
else
  \builtin printf '\033[2m[@ID@ no hook]\033[m\n'
fi
\builtin setopt $_tm
