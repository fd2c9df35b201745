# The user's own command lines go to the session's history file. history.go has its format.
__tb_number=0 __tb_noting='' __tb_before='' __tb_entry='' __tb_from='' __tb_forgets='' __tb_offered=''
__tb_control=${__tb_control-} __tb_loosened=${__tb_loosened-} # an earlier loading may still owe HISTCONTROL its value

__tb_history_add() {
  [[ ! -f $__tb_dir/history ]] || builtin printf '%s\0' "$1" "$__tb_hook" "${@:2}" $'\n' >>"$__tb_dir/history" || :
}

# Only bash's own history has a line's text. This reads the newest entry through a file, which takes no fork.
__tb_history_read() {
  builtin local _file="$__tb_dir/history.entry"
  __tb_entry=''
  [[ -f $_file ]] || return 0
  { HISTTIMEFORMAT='%s;' builtin history 1; builtin printf '\0'; } 1<>"$_file" || return 0
  IFS='' builtin read -rd '' __tb_entry <"$_file" || :
  # A line that starts with a space must not stay on the disk.
  [[ ${__tb_entry#*;} != ' '* ]] || builtin printf '%*s' $((4 * ${#__tb_entry})) '' 1<>"$_file" || :
}

# A line that adds no entry is not kept. Under ignoredups a repeated command would add none, so
# that option is lifted while the user has the prompt, and __tb_history_end does its work.
__tb_history_ready() {
  __tb_history_read
  __tb_before=$__tb_entry __tb_noting=1 __tb_from=${PWD-} __tb_number=$((__tb_number + 1))
  [[ $__tb_entry && ${HISTCONTROL-} == *ignore[bd]* ]] || return 0
  __tb_control=$HISTCONTROL __tb_loosened=${HISTCONTROL//ignoreboth/ignorespace}
  __tb_loosened=${__tb_loosened//ignoredups/}
  builtin printf -v HISTCONTROL %s "$__tb_loosened" || __tb_control=''
}

__tb_history_return() {
  [[ -z $__tb_control || ${HISTCONTROL-x} != "$__tb_loosened" ]] || HISTCONTROL=$__tb_control
  __tb_control=''
}

# Tells whether the agent's command is to stay in bash's own history.
__tb_history_keeps() {
  builtin local _kept=''
  [[ -f $__tb_dir/history.keep ]] && IFS='' builtin read -rd '' _kept <"$__tb_dir/history.keep" && [[ $_kept == "$__tb_token" ]]
}

# Readies the history for the agent's command, whose mode is its caller's _mode. One that runs at once is never
# entered. But the text of the others is known only from the history, and that is also where bash-preexec looks.
__tb_history_load() {
  [[ $_mode == keys && ${HISTCONTROL-} != *erasedups* ]] || __tb_history_return
  [[ $_mode != run ]] || __tb_noting=''
  if [[ $_mode != keys ]] && __tb_history_keeps; then
    :
  elif [[ $_mode == run && -z ${__bp_preexec_interactive_mode+set} ]]; then
    __tb_history_ignore
  else
    __tb_forgets=$_mode __tb_undo+="__tb_forgets='';"
    [[ ${HISTCONTROL-} != *erasedups* ]] || __tb_lend HISTCONTROL "${HISTCONTROL//erasedups/}" # or the user's like line would go
  fi
}

# The command may add patterns of its own, and a shell that it starts must not inherit ours.
__tb_history_ignore() {
  builtin local _back='HISTIGNORE=${HISTIGNORE-}; HISTIGNORE=${HISTIGNORE/"*?*:"/};'
  if [[ -z ${HISTIGNORE+set} ]]; then
    _back+='[[ $HISTIGNORE ]] || builtin unset HISTIGNORE;'
  elif [[ ${HISTIGNORE@a} == *x* ]]; then
    _back+='builtin export HISTIGNORE;'
  fi
  builtin printf -v HISTIGNORE '*?*:%s' "${HISTIGNORE-}" || return 0
  builtin export -n HISTIGNORE
  __tb_undo+=$_back
}

# Takes out the agent's line once it has run. One that the user has changed is theirs.
__tb_history_forget() {
  builtin local _before="${__tb_before#"${__tb_before%%[0-9]*}"}" _text
  __tb_history_read
  _text=${__tb_entry#*;}
  [[ $__tb_forgets != confirm || ${_text%%$'\n'*} == "$__tb_offered" ]] && ! __tb_history_keeps || return 0
  [[ ! $__tb_entry =~ ^\ *$((${_before%%[^0-9]*} + 1))\  ]] || __tb_history_drop '*'
}

# Deletes the newest entry, if it matches a pattern.
__tb_history_drop() {
  builtin local _number
  __tb_history_read
  [[ $__tb_entry && $__tb_entry == $1 ]] || return 0
  _number=${__tb_entry#"${__tb_entry%%[0-9]*}"}
  builtin history -d "${_number%%[^0-9]*}" || :
}

# Sets its caller's _text.
__tb_history_text() {
  __tb_history_read
  _text=${__tb_entry#*;}
  [[ $__tb_entry != "$__tb_before" && ${__tb_entry%%;*} != *[^0-9\ \*]* && $_text != [\ #]* ]] || _text=''
}

# PS0 runs this in a subshell.
__tb_history_start() {
  builtin local _text
  [[ $__tb_noting ]] || return 0
  __tb_intact || { __tb_history_lost; return 0; }
  # erasedups can leave the same entry as before, within a second. If bash keeps every line, it is this one's.
  [[ ${HISTCONTROL-} != *erasedups* || $HISTCONTROL == *ignore* || ${HISTIGNORE-} || ! -o history ]] || __tb_before=''
  __tb_history_text
  __tb_history_add start "$__tb_number" "$__tb_token" "${EPOCHREALTIME-}" "${_text:+$__tb_from}" "${_text:0:5000}"
  [[ $_text ]] || __tb_number=0
  [[ -z $__tb_nonce || $__tb_token ]] || __tb_report "user;$__tb_number"
}

# A line of the user's has replaced PROMPT_COMMAND, so its end went unseen.
__tb_history_lost() {
  __tb_noting=''
  __tb_history_add lost
  [[ -z $__tb_nonce ]] || __tb_report 'user;0' || :
}

__tb_history_end() {
  builtin local _text _now="${EPOCHREALTIME-}"
  __tb_noting=''
  __tb_history_text
  # The reminder below a tall command is an entry of its own, and hides the command's.
  [[ ${__tb_entry#*;} != '# termbridge: '* ]] || { __tb_history_drop '*' && __tb_history_text; }
  # There is no PS0 before bash 4.4, nor for a line with a syntax error.
  ((__tb_begun)) || [[ -z $_text ]] || __tb_history_add start "$__tb_number" "$__tb_token" '' "$__tb_from" "${_text:0:5000}"
  ((!__tb_begun)) && [[ -z $_text ]] || __tb_history_add end "$__tb_number" "$1" "$_now" ''
  if [[ $__tb_control && $__tb_control != *erasedups* && $__tb_entry != "$__tb_before" && ${__tb_entry#*;} == "${__tb_before#*;}" ]]; then
    __tb_history_drop '*'
  elif [[ $__tb_entry == *'; { _tb '* ]]; then # it asked for the status of a command between marks
    __tb_history_drop '*'
  fi
  __tb_history_return
}
