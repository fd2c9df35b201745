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

# A command that waited for Enter is timed from there. PS0 runs this in a subshell, hence the file.
__tb_note_start() {
  [[ $__tb_token && -z $__tb_since ]] && ((!__tb_begun)) || return 0
  __tb_clock
  builtin printf '%s\n' "$__tb_ms" >|"$__tb_dir/since" || :
}

# It sets its caller's _took, from its caller's _status.
__tb_mark_end() {
  builtin local _sign='✓'
  __tb_clock
  [[ $__tb_since ]] || IFS='' builtin read -r __tb_since <"$__tb_dir/since" || __tb_since=$__tb_ms
  _took=$((__tb_ms - __tb_since))
  ((_status == 0)) || _sign='✗'
  builtin printf '\033\\\n\033[0;2m%s %d · %d.%ds · %s\033[0m\n' \
    "$_sign" "$_status" $((_took / 1000)) $((_took % 1000 / 100)) "$__tb_token" >/dev/tty
}

# bash erases the prompt's row for each key of ours, and with it any output that ended without a newline.
# A row's worth of spaces wraps only if there is such output, and the prompt then gets a row of its own.
__tb_finish_row() { builtin printf '%*s\r\033[K' "${COLUMNS:-0}" '' >/dev/tty; }

# Returns the status it was given, for the user's own prompt commands. Descriptors 3 and 4 are the shell's
# stdout and stderr. $2 is __tb_echo_start, where set -v may have echoed the call.
__tb_prompt() {
  builtin local _status="${1-$?}" _took='' _cwd="${PWD-}" _keys=0
  __tb_erase_echo "${2-}"
  [[ ! -o verbose ]] || { __tb_verbose=1 && builtin set +v; }
  [[ $__tb_reported != early ]] || { __tb_reported=1 && return "$_status"; }
  _status=${__tb_code:-$_status} __tb_reported=1
  [[ -z $__tb_protected ]] || __tb_run_exit_trap
  if [[ $_cwd == *[%[:cntrl:]]* ]]; then
    _cwd=${_cwd//\%/%25} _cwd=${_cwd//$'\n'/%0A} _cwd=${_cwd//$'\t'/%09} _cwd=${_cwd//[[:cntrl:]]/%3F}
  fi
  [[ -z $__tb_tapped$__tb_lingering ]] || __tb_tap_end
  [[ -z $__tb_noting ]] || __tb_history_end "$_status"
  [[ -z $__tb_forgets ]] || __tb_history_forget
  __tb_note_variables
  if [[ $__tb_token && -z $__tb_nonce ]] && ((__tb_begun)); then __tb_mark_end; fi
  if [[ $__tb_bound ]] && builtin shopt -q promptvars && [[ -o emacs || -o vi ]]; then _keys=1; fi
  if [[ $__tb_ready ]]; then
    __tb_report "prompt;$__tb_hook;bash;$_keys;$_status;$_took;$_cwd"
  else
    __tb_report "ready;$__tb_hook;bash;$_keys;$_cwd"
  fi
  ((!__tb_begun)) || __tb_finish_row
  __tb_ready=1 __tb_begun=0 __tb_more=0
  __tb_restore
  return "$_status"
}

# bash-preexec before 0.6, which iTerm2 3.6's shell integration holds, takes the first command after a prompt for
# the user's, and then stops watching. It passes over any that stands between semicolons in PROMPT_COMMAND.
# So each of ours that can come first is listed there, and calls __tb_resume_preexec.
__tb_plumbing='__tb_load "" "$_" 2> /dev/null;__tb_load "\\e" "$_" 2> /dev/null;__tb_after "$_" 2> /dev/null;__tb_tap_switch;__tb_tap_switch "$_"'
__tb_resume_preexec() { [[ -z ${__bp_preexec_interactive_mode+set} ]] || __bp_preexec_interactive_mode=on; }

__tb_may_surround() { builtin local PROMPT_COMMAND; } # which fails if it is readonly

# Under set -v, bash echoes our first prompt command and our trap before they can act. So their text holds
# this, which takes the cursor back over the 18 characters so far, makes room below, and saves the place.
__tb_echo_start=$'\033[18D\033D\033M\0337'

__tb_erase_echo() { [[ ! -o verbose || -z $1 ]] || builtin printf '\0338\033[J' >&4; }

# Sets its caller's _rest to the commands $1 without ours, those of an earlier release included.
__tb_without_ours() {
  builtin local _line _text="$1"$'\n' _kept='' _first='{ __tb_prompt *>/dev/null' _last='{ __tb_strings * __tb_tap_switch'
  while [[ $_text ]]; do
    _line=${_text%%$'\n'*} _text=${_text#*$'\n'}
    _line=${_line/$_first/:} _line=${_line/$_last/:}
    [[ $_line == : || -z $_line$_kept ]] || _kept+=$_line$'\n'
  done
  _rest=${_kept%$'\n'}
}

# Our prompt commands go first, ahead of any that prints, and last, behind any theme. But bash-preexec
# after 0.6 rewrites PROMPT_COMMAND, slowly, at each prompt where its own two lines are not outermost.
__tb_surround() {
  builtin local _i _end=0 _rest _lead='__bp_precmd_invoke_cmd "$_"' _tail=$'\n__bp_interactive_mode' \
    _first="{ __tb_prompt \$? '$__tb_echo_start' && :; } 3>&1 4>&2 &>/dev/null" \
    _last="{ __tb_strings ';$__tb_plumbing;'; __tb_note_traps; __tb_tap_steady; } 3>&2 &>/dev/null || __tb_tap_switch"
  __tb_join_preexec
  __tb_without_ours "${PROMPT_COMMAND-}"
  if [[ $_rest == "$_lead"* ]]; then _first=$_lead$'\n'$_first _rest=${_rest#"$_lead"} _rest=${_rest#$'\n'}; else _lead=''; fi
  PROMPT_COMMAND=$_first${_rest:+$'\n'$_rest}
  ((__tb_version < 501)) || for _i in "${!PROMPT_COMMAND[@]}"; do
    ((_i > 0)) && [[ -z $_lead || ${PROMPT_COMMAND[_i]} != __bp_interactive_mode ]] || continue
    __tb_without_ours "${PROMPT_COMMAND[_i]}"
    PROMPT_COMMAND[_i]=$_rest _end=$_i
  done
  if ((_end > 0)); then
    PROMPT_COMMAND[_end]+=${PROMPT_COMMAND[_end]:+$'\n'}$_last
  elif [[ $_lead && $PROMPT_COMMAND == *"$_tail" ]]; then
    PROMPT_COMMAND=${PROMPT_COMMAND%"$_tail"}$'\n'$_last$_tail
  else
    PROMPT_COMMAND+=$'\n'$_last
  fi
  __tb_surrounded=${PROMPT_COMMAND[*]}
}

# Where bash-preexec comes ahead of us, the first of its precmd functions does the work of __tb_prompt.
__tb_join_preexec() {
  builtin declare -F __bp_precmd_invoke_cmd >/dev/null && [[ ${precmd_functions[0]-} != __tb_precmd ]] || return 0
  precmd_functions=(__tb_precmd ${precmd_functions[@]+"${precmd_functions[@]}"})
}

__tb_precmd() {
  { [[ $__tb_reported ]] || __tb_prompt_early "$__bp_last_ret_value"; } 3>&1 &>/dev/null
}

__tb_prompt_early() {
  __tb_intact || return 0
  __tb_prompt "$1" || :
  __tb_reported=early
}

# bash looks PS0 up before it shows the prompt, so a key binding must never set it.
__tb_strings() {
  __tb_reported=''
  __tb_history_ready
  __tb_show_traps
  [[ -z $__tb_verbose ]] || { __tb_verbose='' && builtin set -v; }
  [[ $__tb_bound ]] && builtin shopt -q promptvars || return 0
  # Subscripts are arithmetic, so a prompt string can count without a fork.
  # PS0 shows for each command of a line; only the first has a __tb_begin. It goes to
  # stderr, so once that is redirected, a subshell has to take the mark to the terminal.
  if [[ -t 3 ]]; then __tb_away=''; else __tb_away=1; fi
  builtin local _ours _more='${__tb_none[__tb_more=1]-}' \
    _start='${__tb_confirm:+$({ __tb_ran; } 2>/dev/null)}${__tb_away:+$({ __tb_mark_start; } 2>/dev/null)}${__tb_begin[__tb_more=0,__tb_away+__tb_begun++]-}'
  if [[ $__tb_nonce ]]; then
    _start='${__tb_noting:+$({ __tb_history_start; } 2>/dev/null)}'$_start
  else
    _start='$({ __tb_history_start; __tb_note_start; __tb_report start; __tb_await_key; } 2>/dev/null)'$_start
  fi
  if [[ ${PS0-} != *"$_start" ]]; then
    PS0=${PS0-}
    for _ours in '${__tb_noting:+' '$({ __tb_history_start'; do _ours+='*__tb_begun++]-}' PS0=${PS0/$_ours/}; done
    PS0+=$_start
  fi
  [[ ${PS2-} == *"$_more"* ]] || PS2=${PS2-}$_more
}

# If the user's Enter comes just ahead of our key, their program must not get that key. So it starts once termbridge
# has seen the key land, taken it back and withdrawn its command. That takes under a second, unless it has died.
__tb_await_key() {
  builtin local _token _mode _text _try
  for ((_try = 0; _try < 50; _try++)); do
    __tb_read && [[ $_token && $_token != "$__tb_seen" ]] || return 0
    command sleep 0.02
  done
  builtin printf '\n\0' 1<>"$__tb_dir/command"
}

__tb_intact() { [[ ${PROMPT_COMMAND[*]-} == *__tb_prompt* ]]; }

# A bind -x function cannot accept the line, so each of ours is followed by a key whose meaning it decides.
# bind is slow, so each keeps its last meaning. $1 is the key's number.
__tb_then() {
  [[ ${__tb_meanings[$1]-unset} != "$2" ]] || return 0
  builtin local _map
  for _map in emacs vi-insert vi-command; do builtin bind -m "$_map" "\"\e[$1~\": \"$2\""; done
  __tb_meanings[$1]=$2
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
  if [[ @PAGER_VALUES@ ]]; then
    for _name in @PAGERS@; do __tb_lend "$_name" cat; done
  else
    builtin export "${__tb_cats[@]}" || :
    __tb_lent=@PAGER_VALUES@ __tb_undo+='__tb_unset_pagers;'
  fi
}

__tb_unset_pagers() {
  builtin local _name
  if [[ @PAGER_VALUES@ == "$__tb_lent" ]]; then
    builtin unset @PAGERS@
  else
    for _name in @PAGERS@; do [[ ${!_name-} != cat ]] || builtin unset "$_name"; done
  fi
}

# The shell is the user's, so the agent's command must not end it. termbridge puts a command that plainly
# could in a subshell. This is for an exit or a set -e inside a function or a sourced file.
__tb_protect() {
  __tb_options=:$SHELLOPTS: __tb_undo="__tb_unprotect;$__tb_undo" __tb_protected=1
  builtin set +e
  __tb_lend_traps "$1"
  if [[ "$1 " != exit[[:space:]\;]* && ! -o posix ]] && ! builtin declare -F exit >/dev/null; then
    exit() { { __tb_abort "${1-$?}" "$@"; } 2>/dev/null; }
    __tb_undo+='builtin unset -f exit;'
  fi
}

__tb_unprotect() {
  builtin local _option
  __tb_protected=''
  builtin set +E
  [[ :$SHELLOPTS: != "$__tb_options" ]] || return 0
  for _option in errexit nounset pipefail errtrace; do
    if [[ $__tb_options == *:$_option:* ]]; then builtin set -o "$_option"; else builtin set +o "$_option"; fi
  done
}

# bash 3.2 has no BASHPID.
__tb_in_subshell() { [[ ${BASHPID:-$(builtin exec /bin/sh -c 'echo $PPID')} != "$$" ]]; }

# An interrupt is the one way to drop the rest of a line. If the user traps it, the exit is a real one.
__tb_abort() {
  if [[ $1 != *[^0-9]* ]] && ! __tb_in_subshell; then
    __tb_code=$((10#$1 % 256))
    builtin set +o errexit
    builtin kill -INT $$
  fi
  __tb_return "$1" 2>/dev/null && :
  builtin exit "${@:2}" # without an argument, its status in an EXIT trap is not the last command's
}

__tb_return() { return "$1"; }

__tb_failed() {
  builtin local _status="$?"
  [[ $# -lt 3 ]] || __tb_erase_echo "$2"
  [[ -z $__tb_protected || ! -o errexit ]] || __tb_in_subshell || __tb_abort "$_status"
}

# A line that is typed between marks starts with this, in a bash that is too old for the load key.
# $1 is the command's token, and $2 is "exit" if that is all it does. A line that never
# reaches __tb_end_typed was interrupted, for which bash 3.2 would give the status 1.
__tb_typed=__tb_begin_typed
__tb_begin_typed() {
  { __tb_history_drop '*${__tb_typed-:}*'; __tb_intact && __tb_code=130 && __tb_protect "${2-}" && __tb_tap_take "$1"; __tb_tap_steady; } 2>/dev/null || __tb_tap_switch
}

# It calls this, with the status, before its end mark, which comes ahead of the prompt.
__tb_note=__tb_end_typed
__tb_end_typed() {
  builtin local _status="${1-0}"
  __tb_code=''
  [[ -z $__tb_protected ]] || __tb_run_exit_trap 3>&1
  __tb_note_variables
}

__tb_restore() {
  builtin eval "$__tb_undo"
  __tb_code='' __tb_undo='' __tb_token='' __tb_begin='' __tb_confirm=''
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

# Reads the next command into its caller's _token, _mode and _text.
__tb_read() {
  { IFS=' ' builtin read -r _token _mode && IFS='' builtin read -rd '' _text; } <"$__tb_dir/command"
}

# Erases the rows that set -v and set -x have printed for a key's command, whose last argument is $1.
__tb_erase_trace() {
  builtin local _rows=0
  [[ $- == *[vx]* && -z $__tb_away && ${COLUMNS-} ]] || return 0
  [[ $- != *v* ]] || _rows=$((50 / COLUMNS + 1))
  [[ $- != *x* || ${BASH_XTRACEFD-} ]] || _rows=$((_rows + (${#1} + 10) / COLUMNS + 1))
  ((_rows == 0)) || builtin printf '\033[%dA\r\033[J' "$_rows" >/dev/tty
}

# $1 is a key that the line editor was holding when ours came. A $(...) in here would cut the next line short in bash 5.2.
__tb_load() {
  builtin local _token='' _mode _text
  __tb_erase_trace "$2"
  __tb_resume_preexec
  [[ -z ${READLINE_LINE-} ]] || __tb_tidy_line
  __tb_read || _token=''
  if [[ -z $_token || $_token == "$__tb_seen" ]]; then
    __tb_then 972 ''
  elif [[ -z ${READLINE_LINE-} && $__tb_retried != "$_token" && ${PROMPT_COMMAND[*]-} != *__tb_prompt* ]] && ((!__tb_more)); then
    __tb_retry
  elif [[ ${READLINE_LINE-} ]] || ((__tb_more || __tb_begun)); then
    __tb_seen=$_token
    __tb_then 972 "$1"
    __tb_report "typing;$_token" || :
  else
    __tb_take
  fi
}

# Takes off the line what nobody typed: our first key, if it came after Ctrl-V, and the terminal's answer to some output.
__tb_tidy_line() {
  __tb_then 972 '' # first, since it may still mean Enter
  if [[ $READLINE_LINE == *$'\036'* ]]; then
    READLINE_LINE=${READLINE_LINE//$'\036'/} READLINE_POINT=$((READLINE_POINT - 1))
  fi
  [[ $READLINE_LINE != *[0-9]\;*[0-9\$][cRty] || $READLINE_LINE == *[^0-9\;\$cRty]* ]] || READLINE_LINE=''
}

# The user's last command removed the hook. This puts it back, gets a fresh prompt, and tries again.
__tb_retry() {
  __tb_retried=$_token
  __tb_history_lost
  __tb_history_add hook
  __tb_surround
  __tb_then 972 '\e[973~\e[971~\e[972~'
}

# Puts its caller's _text in braces if that has several lines. The comment behind a tall command stays outside.
__tb_group_lines() {
  builtin local _code="${_text%$'\n# termbridge: '*}"
  [[ $_mode == confirm && ${_text:${#_code}+1} != *$'\n'* ]] || _code=$_text
  [[ $_code != *$'\n'* || $_code == $'{\n'*$'\n}' ]] || _text=$'{\n'$_code$'\n}'${_text:${#_code}}
}

# Puts the command that __tb_load has read on the empty line.
__tb_take() {
  [[ -z $__tb_token ]] || __tb_restore
  [[ ${PROMPT_COMMAND[*]-} == "$__tb_surrounded" ]] || __tb_surround
  __tb_seen=$_token __tb_token=$_token
  if [[ $_mode == run ]]; then __tb_then 972 '\e[973~\e[974~\e[975~'; else __tb_then 972 ''; fi
  __tb_history_load
  if [[ $_mode != keys ]]; then
    [[ ! -o histexpand ]] || { builtin set +H && __tb_undo+='builtin set -H;'; }
    [[ -o interactive-comments ]] || { builtin shopt -s interactive_comments && __tb_undo+='builtin shopt -u interactive_comments;'; }
    __tb_lend_pagers
    __tb_protect "$_text"
    # Before 5.1, bash runs the prompt commands between the lines.
    ((__tb_version >= 501)) || __tb_group_lines
    __tb_offered=${_text%%$'\n'*} READLINE_LINE=$_text READLINE_POINT=${#_text}
  fi
  [[ $_mode != confirm ]] || { __tb_notice; __tb_watch_edits; }
  __tb_report "load;$_token" || :
  [[ -z $__tb_nonce ]] || return 0
  __tb_clock
  __tb_since=$__tb_ms __tb_begin=$'\033[0;2m▸ '$_token$'\033[0m\n'
  [[ $_mode == run ]] || __tb_since=''
  __tb_tap_take "$_token"
  __tb_tap_steady
}

# The rest of a macro waits inside readline, out of any program's reach, so this runs at
# whatever prompt follows the agent's command, even if that command removed the hook.
__tb_after() {
  builtin local _status="$?"
  __tb_erase_trace "$1"
  __tb_resume_preexec
  __tb_then 975 ''
  if [[ -z $__tb_token ]]; then
    :
  elif ((__tb_more)); then
    __tb_report more || :
  elif ! __tb_intact; then
    __tb_prompt "$_status" 3>&1 || :
    __tb_surround
    __tb_then 975 '\e[973~'
  fi
  __tb_tap_steady
}

__tb_start() {
  __tb_dir=$1 __tb_nonce=$2 __tb_hook=$$.$RANDOM.e __tb_version=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))
  __tb_ready='' __tb_bound='' __tb_seen='' __tb_retried='' __tb_undo='' __tb_code='' __tb_away='' __tb_begun=0 __tb_more=0
  builtin export "TERMBRIDGE_HOOK=$__tb_hook"
  # Where the hook cannot work, it says so once, and commands are typed between marks.
  if [[ -o keyword ]] || ! __tb_may_surround 2>/dev/null; then
    __tb_report "ready;$__tb_hook;bash;0;${PWD//\%/%25}"
    return
  fi
  __tb_history_add hook
  builtin local _map _key='\e[24;8~\177\177\177\177\177\177\177\177'
  __tb_cats=(@PAGERS@)
  __tb_cats=("${__tb_cats[@]/%/=cat}")
  if ((__tb_version >= 404)) && [[ -o emacs || -o vi ]]; then
    __tb_meanings=()
    __tb_then 972 ''
    __tb_then 975 ''
    for _map in emacs vi-insert vi-command; do
      builtin bind -m "$_map" '"\e[973~": accept-line'
      # Each is a simple command: braces here can crash bash 5.2 at a continuation prompt.
      # The keys are those of posix.loadKey, with and without the first, which a pending key uses up.
      builtin bind -m "$_map" "\"\036$_key\": \"\e[971~\e[972~\""
      builtin bind -m "$_map" "\"$_key\": \"\e[971~\e[972~\""
      builtin bind -m "$_map" -x '"\e[971~": __tb_load "" "$_" 2>/dev/null || __tb_tap_switch "$_"'
      builtin bind -m "$_map" -x '"\e[974~": __tb_after "$_" 2>/dev/null || __tb_tap_switch "$_"'
    done
    builtin bind -m emacs "\"\e\036$_key\": \"\e[970~\e[972~\""
    builtin bind -m emacs -x '"\e[970~": __tb_load "\\e" "$_" 2>/dev/null || __tb_tap_switch "$_"'
    __tb_bound=1
  fi
  __tb_restore
  __tb_surround
}

# Called by contact.bash, with the arguments of __tb_erase_contact. The key that follows its line types what was put aside.
__tb_contact() {
  builtin local _map _text="${__tb_aside//[$'\1\n']/}"
  builtin unset __tb_aside
  __tb_erase_contact "$@" || :
  _text=${_text//\\/\\\\} _text=${_text//\"/\\\"}
  if [[ -o emacs || -o vi ]]; then
    for _map in emacs vi-insert; do builtin bind -m "$_map" "\"\e[~\": \"$_text\""; done
  fi
  __tb_history_drop "*source *${__tb_dir##*/}/contact.bash*"
}

# Takes the prompt, the note that is to follow it, and the width of each line to erase. It uses its caller's _text.
__tb_erase_contact() {
  builtin local _width _rows=0
  [[ ${TERM:-dumb} != dumb && ${COLUMNS-} && $(builtin bind -v) != *'horizontal-scroll-mode on'* ]] || return 0
  for _width in "${@:3}"; do
    ((_width > 0)) || _width=${#_text} # the line that was put aside
    ((_width == 0)) || _rows=$((_rows + _width / COLUMNS + 1))
  done
  [[ ! -o verbose || $# -lt 4 ]] || _rows=$((_rows + 3 + ($4 + COLUMNS - 1) / COLUMNS))
  # Erasing from the screen's first cell would make tmux save it all to the scrollback, so that starts at the second.
  builtin printf '\033[%dA\r\033[K\033[C\033[J\r\033[0;2m%s%s\033[0m\n' "$_rows" "${1%"$_text"}" "$2" >/dev/tty
}

# In an iTerm2 pane itself, not in another terminal that inherited its variables.
__tb_start_in_pane() {
  [[ $- == *i* && ${ITERM_SESSION_ID-} && -z ${TMUX-}${STY-} && ${TERM_PROGRAM:-iTerm.app} == iTerm.app ]] || return 0
  builtin local _dir="$1/${ITERM_SESSION_ID##*:}"
  (builtin umask 077 && command mkdir -p "$_dir" && : >>"$_dir/history" && : >>"$_dir/history.entry" && : >>"$_dir/variables") && __tb_start "$_dir" ''
}

__tb_reported='' __tb_verbose='' __tb_token='' __tb_protected='' __tb_surrounded=''
@HISTORY@
@NOTICE@
@TRAPS@
@TAP@
@START@ || :
builtin shopt "$__tb_aliases" expand_aliases
