# termbridge's hook for bash 3.2 and later. It reports each prompt, and from bash 4.4
# puts the agent's commands on the line. It must survive set -eux and aliases over builtins.
# Locals start with an underscore, since bash cannot shadow a variable that the user made readonly.
if \builtin shopt -q expand_aliases; then __tb_aliases=-s; else __tb_aliases=-u; fi
\builtin shopt -u expand_aliases

__tb_report() {
  if [[ $__tb_nonce ]]; then
    builtin printf '\033]133;T;%s;%s\a' "$__tb_nonce" "$1" >/dev/tty
  else
    builtin printf '%s\n' "$1" >>"$__tb_dir/reports"
  fi
}

__tb_clock() {
  __tb_ms=${EPOCHREALTIME-${SECONDS}000000}
  __tb_ms=$((10#${__tb_ms//[^0-9]/} / 1000))
}

__tb_mark_start() { builtin printf %s "${__tb_begin[__tb_begun]-}" >/dev/tty; }

# It sets its caller's _took, from its caller's _status.
__tb_mark_end() {
  builtin local _sign='✓'
  __tb_clock
  _took=$((__tb_ms - __tb_since))
  ((_status == 0)) || _sign='✗'
  builtin printf '\n\033[0;2m%s %d · %d.%ds · %s\033[0m\n' \
    "$_sign" "$_status" $((_took / 1000)) $((_took % 1000 / 100)) "$__tb_token" >/dev/tty
}

# Returns the status it was given, for the user's own prompt commands.
__tb_prompt() {
  builtin local _status="${1-$?}" _took='' _cwd="${PWD-}" _keys=0
  if [[ $_cwd == *[%[:cntrl:]]* ]]; then
    _cwd=${_cwd//\%/%25} _cwd=${_cwd//$'\n'/%0A} _cwd=${_cwd//$'\t'/%09} _cwd=${_cwd//[[:cntrl:]]/%3F}
  fi
  if [[ $__tb_token && -z $__tb_nonce ]] && ((__tb_begun)); then __tb_mark_end; fi
  if [[ $__tb_bound ]] && builtin shopt -q promptvars && [[ -o emacs || -o vi ]]; then _keys=1; fi
  if [[ $__tb_ready ]]; then
    __tb_report "prompt;$__tb_hook;bash;$_keys;$_status;$_took;$_cwd"
  else
    __tb_report "ready;$__tb_hook;bash;$_keys;$_cwd"
  fi
  __tb_ready=1 __tb_begun=0 __tb_more=0
  __tb_restore
  return "$_status"
}

# Our prompt commands go first, ahead of any that prints, and last, behind any theme.
__tb_surround() {
  builtin local _first='{ __tb_prompt && :; } &>/dev/null'$'\n' _last=$'\n''{ __tb_strings; } 3>&2 &>/dev/null' _i _end=0
  [[ ${PROMPT_COMMAND-} == "$_first"* ]] || PROMPT_COMMAND=$_first${PROMPT_COMMAND+${PROMPT_COMMAND//"$_first"/}}
  ((__tb_version < 501)) || for _i in "${!PROMPT_COMMAND[@]}"; do _end=$_i; done
  if ((_end > 0)); then
    [[ ${PROMPT_COMMAND[_end]} == *"$_last" ]] || PROMPT_COMMAND[_end]+=$_last
  else
    [[ $PROMPT_COMMAND == *"$_last" ]] || PROMPT_COMMAND=${PROMPT_COMMAND//"$_last"/}$_last
  fi
  __tb_surrounded=${PROMPT_COMMAND[*]}
}

# bash looks PS0 up before it shows the prompt, so a key binding must never set it.
__tb_strings() {
  [[ $__tb_bound ]] && builtin shopt -q promptvars || return 0
  # Subscripts are arithmetic, so a prompt string can count without a fork.
  # PS0 shows for each command of a line; only the first has a __tb_begin. It goes to
  # stderr, so once that is redirected, a subshell has to take the mark to the terminal.
  if [[ -t 3 ]]; then __tb_away=''; else __tb_away=1; fi
  builtin local _more='${__tb_none[__tb_more=1]-}' \
    _start='${__tb_confirm:+$(__tb_ran 2>/dev/null)}${__tb_away:+$(__tb_mark_start 2>/dev/null)}${__tb_begin[__tb_more=0,__tb_away+__tb_begun++]-}'
  [[ $__tb_nonce ]] || _start='$({ __tb_report start; } 2>/dev/null)'$_start
  [[ ${PS0-} == *"$_start" ]] || PS0=${PS0+${PS0//"$_start"/}}$_start
  [[ ${PS2-} == *"$_more"* ]] || PS2=${PS2-}$_more
}

__tb_intact() { [[ ${PROMPT_COMMAND[*]-} == *__tb_prompt* ]]; }

# __tb_then says what the second half of the key being handled does.
__tb_then() {
  builtin bind "\"\e[972~\": \"$1\""
  # bind changes the current keymap alone, so only the one for emacs keys is ever known to be disarmed.
  if [[ $1 || ! -o emacs ]]; then __tb_armed=1; else __tb_armed=''; fi
}

# __tb_lend sets a variable for the agent's command alone, unless that command changes it.
__tb_lend() {
  builtin local _back="builtin unset $1"
  [[ -z ${!1+set} ]] || builtin printf -v _back '%s=%q' "$1" "${!1}"
  builtin export "$1=$2" && __tb_undo+="[[ \${$1-} != '$2' ]] || $_back;"
  return 0
}

# Mostly no pager is set. Lending them together then spares the hook a third of its time.
__tb_lend_pagers() {
  builtin local _name
  if [[ ${PAGER+PAGER=$PAGER}${GIT_PAGER+GIT_PAGER=$GIT_PAGER}${MANPAGER+MANPAGER=$MANPAGER}${GH_PAGER+GH_PAGER=$GH_PAGER}${SYSTEMD_PAGER+SYSTEMD_PAGER=$SYSTEMD_PAGER}${AWS_PAGER+AWS_PAGER=$AWS_PAGER} ]]; then
    for _name in PAGER GIT_PAGER MANPAGER GH_PAGER SYSTEMD_PAGER AWS_PAGER; do __tb_lend "$_name" cat; done
  else
    builtin export "${__tb_cats[@]}" || :
    __tb_lent=${PAGER+PAGER=$PAGER}${GIT_PAGER+GIT_PAGER=$GIT_PAGER}${MANPAGER+MANPAGER=$MANPAGER}${GH_PAGER+GH_PAGER=$GH_PAGER}${SYSTEMD_PAGER+SYSTEMD_PAGER=$SYSTEMD_PAGER}${AWS_PAGER+AWS_PAGER=$AWS_PAGER} __tb_undo+='__tb_unset_pagers;'
  fi
}

__tb_unset_pagers() {
  builtin local _name
  if [[ ${PAGER+PAGER=$PAGER}${GIT_PAGER+GIT_PAGER=$GIT_PAGER}${MANPAGER+MANPAGER=$MANPAGER}${GH_PAGER+GH_PAGER=$GH_PAGER}${SYSTEMD_PAGER+SYSTEMD_PAGER=$SYSTEMD_PAGER}${AWS_PAGER+AWS_PAGER=$AWS_PAGER} == "$__tb_lent" ]]; then
    builtin unset PAGER GIT_PAGER MANPAGER GH_PAGER SYSTEMD_PAGER AWS_PAGER
  else
    for _name in PAGER GIT_PAGER MANPAGER GH_PAGER SYSTEMD_PAGER AWS_PAGER; do [[ ${!_name-} != cat ]] || builtin unset "$_name"; done
  fi
}

__tb_restore() {
  builtin eval "$__tb_undo"
  __tb_undo='' __tb_token='' __tb_begin='' __tb_confirm=''
  [[ -z $__tb_nonce ]] || __tb_begin=$'\033]133;T;'$__tb_nonce$';start\a'
}

# The user may edit a command that waits for their Enter, and only history has the result.
__tb_ran() {
  builtin local _entry
  _entry=$(HISTTIMEFORMAT='' builtin history 1)
  builtin printf '%s\n' "${_entry#*[0-9][ *] }" >>"$__tb_dir/ran"
}

__tb_watch_edits() {
  __tb_lend HISTCONTROL ''
  __tb_lend HISTIGNORE ''
  [[ -o history ]] || { builtin set -o history && __tb_undo+='builtin set +o history;'; }
  builtin shopt -q lithist || { builtin shopt -s lithist && __tb_undo+='builtin shopt -u lithist;'; }
  __tb_confirm=1
}

# A $(...) in here would cut the next line short in bash 5.2.
__tb_load() {
  builtin local _token _mode _text
  [[ -z $__tb_armed && -o emacs ]] || __tb_then ''
  { IFS=' ' builtin read -r _token _mode && IFS='' builtin read -rd '' _text; } <"$__tb_dir/command" || return 0
  [[ $_token && $_token != "$__tb_seen" ]] || return 0
  # Output that asked the terminal a question leaves the answer on the line. Nobody typed that.
  [[ ${READLINE_LINE-} != *[0-9]\;*[0-9\$][cRty] || $READLINE_LINE == *[^0-9\;\$cRty]* ]] || READLINE_LINE=''
  if [[ -z ${READLINE_LINE-} && $__tb_retried != "$_token" ]] && ! __tb_intact && ((!__tb_more)); then
    # The user's last command removed the hook. Put it back, get a fresh prompt, and try again.
    __tb_retried=$_token
    __tb_surround
    __tb_then '\e[973~\e[971~\e[972~'
    return 0
  fi
  __tb_seen=$_token
  if [[ ${READLINE_LINE-} ]] || ((__tb_more || __tb_begun)); then
    __tb_report "typing;$_token" || :
    return 0
  fi
  [[ -z $__tb_token ]] || __tb_restore
  [[ ${PROMPT_COMMAND[*]-} == "$__tb_surrounded" ]] || __tb_surround
  __tb_token=$_token
  if [[ -z $__tb_nonce ]]; then
    __tb_clock
    __tb_since=$__tb_ms __tb_begin=$'\033[0;2m▸ '$_token$'\033[0m\n'
  fi
  if [[ $_mode != keys ]]; then
    [[ ! -o histexpand ]] || { builtin set +H && __tb_undo+='builtin set -H;'; }
    builtin shopt -q interactive_comments ||
      { builtin shopt -s interactive_comments && __tb_undo+='builtin shopt -u interactive_comments;'; }
    __tb_lend_pagers
    # Before 5.1, bash runs the prompt commands between the lines.
    [[ $_text != *$'\n'* || $_text == $'{\n'*$'\n}' ]] || ((__tb_version >= 501)) || _text=$'{\n'$_text$'\n}'
    READLINE_LINE=$_text READLINE_POINT=${#_text}
  fi
  case $_mode in
  run) __tb_then '\e[973~\e[974~\e[972~' ;;
  confirm) __tb_watch_edits ;;
  esac
  __tb_report "load;$_token" || :
}

# The rest of a macro waits inside readline, out of any program's reach, so this runs at
# whatever prompt follows the agent's command, even if that command removed the hook.
__tb_after() {
  builtin local _status="$?"
  __tb_then ''
  if [[ -z $__tb_token ]]; then
    :
  elif ((__tb_more)); then
    __tb_report more || :
  elif ! __tb_intact; then
    __tb_prompt "$_status" || :
    __tb_surround
    __tb_then '\e[973~'
  fi
}

__tb_start() {
  __tb_dir=$1 __tb_nonce=$2 __tb_hook=$$.$RANDOM __tb_version=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))
  __tb_ready='' __tb_bound='' __tb_seen='' __tb_retried='' __tb_armed=1 __tb_undo='' __tb_away='' __tb_begun=0 __tb_more=0
  builtin export "TERMBRIDGE_HOOK=$__tb_hook"
  # Where the hook cannot work, it says so once, and commands are typed between marks.
  if [[ -o keyword ]] || ! (PROMPT_COMMAND='') 2>/dev/null; then
    __tb_report "ready;$__tb_hook;bash;0;${PWD//\%/%25}"
    return
  fi
  builtin local _map _entry
  __tb_cats=(PAGER GIT_PAGER MANPAGER GH_PAGER SYSTEMD_PAGER AWS_PAGER)
  __tb_cats=("${__tb_cats[@]/%/=cat}")
  if ((__tb_version >= 404)) && [[ -o emacs || -o vi ]]; then
    for _map in emacs vi-insert vi-command; do
      # A bind -x function cannot accept the line, so __tb_load decides what the key after it does.
      # Each is a simple command: braces here can crash bash 5.2 at a continuation prompt.
      builtin bind -m "$_map" '"\e[24;8~": "\e[971~\e[972~"'
      builtin bind -m "$_map" -x '"\e[971~": __tb_load "$_" 2>/dev/null'
      builtin bind -m "$_map" '"\e[972~": ""'
      builtin bind -m "$_map" '"\e[973~": accept-line'
      builtin bind -m "$_map" -x '"\e[974~": __tb_after "$_" 2>/dev/null'
    done
    __tb_bound=1
  fi
  # The line that loaded this file is plumbing.
  _entry=$(HISTTIMEFORMAT='' builtin history 1)
  if [[ $_entry == *'source '*"${1##*/}/hook.bash"* ]]; then
    _entry=${_entry#"${_entry%%[0-9]*}"}
    builtin history -d "${_entry%%[^0-9]*}"
  fi
  __tb_restore
  __tb_surround
}

# In an iTerm2 pane itself, not in another terminal that inherited its variables.
__tb_start_in_pane() {
  [[ $- == *i* && ${ITERM_SESSION_ID-} && -z ${TMUX-}${STY-} && ${TERM_PROGRAM:-iTerm.app} == iTerm.app ]] || return 0
  (builtin umask 077 && command mkdir -p "$1/${ITERM_SESSION_ID##*:}") && __tb_start "$1/${ITERM_SESSION_ID##*:}" ''
}

__tb_start @HOME@/.termbridge/state/sessions/main ZDB7TI2PSA2G6K23XQKBEURST5 || :
builtin shopt "$__tb_aliases" expand_aliases
