# The rest of a greeting, in a far zsh. _tq names the shell, and _th is the hook. _tp starts with any keys
# that the user pressed meanwhile, which have left as many of ours unread.
# zsh cannot take a line out of its history, but can leave it unsaved.
[[ ${HISTORY_IGNORE-} == *_tb=* ]] || HISTORY_IGNORE="(${HISTORY_IGNORE:+$HISTORY_IGNORE|}*_tb=*|*_tb\(\)*)"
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
