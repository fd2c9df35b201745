# The rest of a greeting, in a far bash. _tq names the shell, _th is the hook, and _tm the function for
# marks. _tp starts with any keys that the user pressed meanwhile.
_tu=$(HISTTIMEFORMAT='' \builtin history 1)
_tu=${_tu#"${_tu%%[0-9]*}"}
[[ $_tu != *_tb=*@ID@* ]] || \builtin history -d "${_tu%%[^0-9]*}"
\builtin eval "$(\builtin printf %b "$_tq")"
_tp=${_tp%%_tq=*}
_tp=${_tp//[[:cntrl:]]/}
_tp=${_tp//\\/\\\\}
for _tq in emacs vi-insert; do \builtin bind -m $_tq "\"@KEY@\": \"${_tp//\"/\\\"}\""; done
__tb_bound=''
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 404)) || ! \builtin shopt -q promptvars || \builtin eval "$(\builtin printf %b "$_th")"
if [[ -z $__tb_bound ]]; then
  \builtin eval "$(\builtin printf %b "$_tm")"
  HISTIGNORE="*_tb_@ID@*${HISTIGNORE:+:$HISTIGNORE}"
  \builtin printf '\033[2m[@ID@ no hook]\033[m\n'
fi
