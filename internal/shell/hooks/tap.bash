# The tap: for the length of an agent's command, stdout and stderr go to a pty that the pane's helper copies.
__tb_tapped='' __tb_lingering='' __tb_switch='' __tb_helper='' __tb_tty='' __tb_traced=''

# Makes a request of the helper, which repeats it once all that is in the tap has reached the terminal.
__tb_tap_ask() {
  builtin local _request="$1 ${__tb_tapped:-$__tb_lingering}" _reply=''
  [[ -p $__tb_dir/tap.requests ]] && builtin kill -0 "$__tb_helper" || return 1
  {
    builtin printf '%s\n' "$_request" 1<>"$__tb_dir/tap.requests"
    while [[ $_reply != *"$_request" ]] && IFS='' builtin read -rt 3 _reply; do :; done
  } <>"$__tb_dir/tap.replies"
  # bash saves the tty's modes when a program exits, which may have been before the helper restored them.
  [[ $_reply != "modes $_request" ]] || command sleep 0 || :
  [[ ${_reply#modes } == "$_request" ]]
}

# An alias or a function may hide a command that starts a shell, which must not get the tap.
__tb_tap_hidden() {
  builtin local _rest="$1 " _name _body _replaces=$'exec [^\n]*(sh|SHELL|\\$0)' _starts="[ /'](ba|z|fi)?sh( -[il]+)?'"
  while [[ $_rest == *' '* ]]; do
    _name=${_rest%% *} _rest=${_rest#* }
    [[ $_name ]] || continue
    builtin alias -- "$_name" >/dev/null || builtin declare -F -- "$_name" >/dev/null || continue
    { builtin alias -- "$_name" || builtin declare -f -- "$_name"; } >|"$__tb_dir/tap.hidden"
    IFS='' builtin read -rd '' _body <"$__tb_dir/tap.hidden" || :
    [[ ! $_body =~ $_replaces && ! $_body =~ $_starts ]] || return 0
  done
  return 1
}

# $1 is the command's token. Its start mark goes through the tap, and the helper starts there.
__tb_tap_take() {
  builtin local _offered _tap _names
  [[ -z $__tb_nonce$__tb_tapped$__tb_away && -t 1 ]] || return 0
  IFS=' ' builtin read -r _offered __tb_helper _tap __tb_tty _names <"$__tb_dir/tap.offer" || return 0
  [[ $_offered == "$1" ]] && ! __tb_tap_hidden "$_names" || return 0
  __tb_tapped=$_offered
  if __tb_tap_ask take; then __tb_switch=$_tap; else __tb_tapped=''; fi
}

__tb_tap_end() {
  if [[ $__tb_tapped ]]; then
    __tb_switch=$__tb_tty __tb_lingering=$__tb_tapped
    # Without the helper, its understudy copies, and cannot say when it has done.
    __tb_tap_ask end || { __tb_helper='' && command sleep 0.1; } || :
  elif [[ $__tb_lingering ]]; then
    __tb_tap_ask end || __tb_lingering=''
  fi
  # A job keeps the tap, and the user may bring it to the foreground.
  [[ -z $__tb_lingering ]] || builtin jobs -p %% >/dev/null || __tb_lingering=''
}

# bash would undo a switch at the end of the redirection that hides the hook's traces. So this
# fails when one is due, with tracing off, and __tb_tap_switch follows it outside that redirection.
__tb_tap_steady() {
  [[ $__tb_switch ]] || return 0
  [[ $- != *x* ]] || { __tb_traced=1 && builtin set +x; }
  return 1
}

__tb_tap_switch() {
  builtin local _to="$__tb_switch" _lost=''
  __tb_switch=''
  [[ ${FUNCNAME[1]-} ]] || __tb_resume_preexec
  if [[ $_to == "$__tb_tty" ]]; then
    [[ $__tb_helper ]] && __tb_tap_ask end 2>/dev/null || _lost=1
    __tb_tapped=''
  fi
  # What the user has sent to a file stays there. A tap that has hung up no longer counts as a terminal.
  # After "command exec" in a prompt command, bash 3.2 would exit.
  if [[ $_to ]] && [[ -t 1 || $_lost && ! -f /dev/fd/1 ]]; then exec 1<>"$_to" || :; fi
  if [[ $_to ]] && [[ -t 2 || $_lost && ! -f /dev/fd/2 ]]; then exec 2<>"$_to" || :; fi
  [[ ! -t 2 ]] || __tb_away='' # it was only the tap that had hung up
  [[ -z $__tb_traced ]] || { __tb_traced='' && builtin set -x; }
}
