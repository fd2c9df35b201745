# The traps of an agent's command end with it, as a script's do. termbridge puts a command that plainly
# sets one in a subshell. This is for a trap that a function or a sourced file sets.
__tb_traps='' __tb_traps_lent='' __tb_errtrace=''

# Sets its caller's _traps. Reading them back through a file takes no fork.
__tb_list_traps() {
  builtin local _file="$__tb_dir/history.entry"
  if [[ -f $_file ]] && { builtin trap -p "$@"; builtin printf '\0'; } 1<>"$_file"; then
    IFS='' builtin read -rd '' _traps <"$_file" || :
  else
    _traps=$(builtin trap -p "$@")
  fi
}

# The ERR trap runs just before set -e would end the shell. Ours is set only if the user has none, and
# not for a subshell with traps of its own, where it would change the status of a bare exit. $1 is the command.
__tb_lend_traps() {
  __tb_traps_lent=1
  [[ $1 != '('*trap*')' && $1 != '( . '*/long-command* ]] || return 0
  [[ $__tb_traps != *"' ERR"* || $__tb_traps == *__tb_failed* ]] || return 0
  if [[ -o verbose || $1 == *'set -'*v* ]]; then
    builtin trap -- "{ __tb_failed \$? '$__tb_echo_start' \"\$_\"; } 4>&2 2>/dev/null" ERR
  else
    builtin trap -- '{ __tb_failed "$_"; } 2>/dev/null' ERR
  fi
  builtin set -E
}

# Runs an EXIT trap that the command has set, with descriptor 3 for its output. It changes its caller's _status.
__tb_run_exit_trap() {
  builtin local _traps=''
  __tb_list_traps EXIT
  [[ $__tb_traps != "$_traps"* ]] || return 0
  builtin trap - EXIT
  (builtin set +ex && builtin trap - ERR && builtin eval "$_traps" && builtin exit "$_status") >&3 2>&3 3>&- && _status=0 || _status=$?
}

# A function sees the ERR trap only if it is called under set -E. So each prompt calls this, and then __tb_note_traps.
__tb_show_traps() {
  __tb_errtrace=$-
  builtin set -E
}

# Notes the user's traps, or puts them back after a command of the agent's.
__tb_note_traps() {
  builtin local _traps='' _words _i
  [[ -z $__tb_traps_lent ]] || builtin trap - ERR
  __tb_list_traps
  if [[ -z $__tb_traps_lent ]]; then
    __tb_traps=$_traps
  elif [[ $_traps != "$__tb_traps" ]]; then
    builtin eval "_words=($_traps)" # each is four words: trap -- ACTION SIGNAL
    for ((_i = 3; _i < ${#_words[@]}; _i += 4)); do
      [[ ${_words[_i]} == DEBUG ]] || builtin trap - "${_words[_i]}" # prompt themes are built on DEBUG
    done
    builtin eval "$__tb_traps"
  fi
  __tb_traps_lent=''
  [[ $__tb_errtrace == *E* ]] || builtin set +E
}
