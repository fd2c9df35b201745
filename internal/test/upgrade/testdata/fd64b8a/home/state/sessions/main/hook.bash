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
  builtin printf '\033\\\n\033[0;2m%s %d · %d.%ds · %s\033[0m\n' \
    "$_sign" "$_status" $((_took / 1000)) $((_took % 1000 / 100)) "$__tb_token" >/dev/tty
}

# Returns the status it was given, for the user's own prompt commands.
__tb_prompt() {
  builtin local _status="${1-$?}" _took='' _cwd="${PWD-}" _keys=0
  _status=${__tb_code:-$_status}
  if [[ $_cwd == *[%[:cntrl:]]* ]]; then
    _cwd=${_cwd//\%/%25} _cwd=${_cwd//$'\n'/%0A} _cwd=${_cwd//$'\t'/%09} _cwd=${_cwd//[[:cntrl:]]/%3F}
  fi
  [[ -z $__tb_tapped$__tb_lingering ]] || __tb_tap_end
  [[ -z $__tb_noting ]] || __tb_history_end "$_status"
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

# bash-preexec before 0.6, which iTerm2 3.6's shell integration holds, takes the first command after a prompt for
# the user's, and then stops watching. It passes over any that stands between semicolons in PROMPT_COMMAND.
# So each of ours that can come first is listed there, and calls __tb_resume_preexec.
__tb_plumbing='__tb_load "" "$_" 2> /dev/null;__tb_load "\\e" "$_" 2> /dev/null;__tb_after "$_" 2> /dev/null;__tb_tap_switch;__tb_tap_switch "$_"'
__tb_resume_preexec() { [[ -z ${__bp_preexec_interactive_mode+set} ]] || __bp_preexec_interactive_mode=on; }

__tb_may_surround() { builtin local PROMPT_COMMAND; } # which fails if it is readonly

# Our prompt commands go first, ahead of any that prints, and last, behind any theme.
__tb_surround() {
  builtin local _first='{ __tb_prompt && :; } &>/dev/null'$'\n' _i _end=0 \
    _last=$'\n'"{ __tb_strings ';$__tb_plumbing;'; __tb_tap_steady; } 3>&2 &>/dev/null || __tb_tap_switch"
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
  __tb_history_ready
  [[ $__tb_bound ]] && builtin shopt -q promptvars || return 0
  # Subscripts are arithmetic, so a prompt string can count without a fork.
  # PS0 shows for each command of a line; only the first has a __tb_begin. It goes to
  # stderr, so once that is redirected, a subshell has to take the mark to the terminal.
  if [[ -t 3 ]]; then __tb_away=''; else __tb_away=1; fi
  builtin local _more='${__tb_none[__tb_more=1]-}' \
    _start='${__tb_confirm:+$(__tb_ran 2>/dev/null)}${__tb_away:+$(__tb_mark_start 2>/dev/null)}${__tb_begin[__tb_more=0,__tb_away+__tb_begun++]-}'
  if [[ $__tb_nonce ]]; then
    _start='${__tb_noting:+$({ __tb_history_start; } 2>/dev/null)}'$_start
  else
    _start='$({ __tb_history_start; __tb_report start; } 2>/dev/null)'$_start
  fi
  [[ ${PS0-} == *"$_start" ]] || PS0=${PS0+${PS0//"$_start"/}}$_start
  [[ ${PS2-} == *"$_more"* ]] || PS2=${PS2-}$_more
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

# The shell is the user's, so the agent's command must not end it. termbridge puts a command that plainly
# could in a subshell. This is for an exit or a set -e inside a function or a sourced file.
__tb_protect() {
  __tb_options=:$SHELLOPTS: __tb_undo="__tb_unprotect;$__tb_undo" __tb_protected=1
  builtin set +ev # verbose would echo the ERR trap
  [[ -z $__tb_trapping ]] || builtin set -E
  [[ $__tb_options != *:verbose:* || $1 == *+*v* ]] || __tb_undo+='builtin set -v;'
  if [[ "$1 " != exit[[:space:]\;]* && ! -o posix ]] && ! builtin declare -F exit >/dev/null; then
    exit() { { __tb_abort "${1-$?}"; } 2>/dev/null; }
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
  builtin exit "$1"
}

__tb_failed() {
  builtin local _status="$?"
  [[ -z $__tb_protected || ! -o errexit ]] || __tb_in_subshell || __tb_abort "$_status"
}

# A line that is typed between marks starts with this, in a bash that is too old for the load key.
# $1 is the command's token, and $2 is "exit" if that is all it does.
__tb_typed=__tb_begin_typed
__tb_begin_typed() {
  { __tb_intact && __tb_protect "${2-}" && __tb_tap_take "$1"; __tb_tap_steady; } 2>/dev/null || __tb_tap_switch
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

# $1 is a key that the line editor was holding when ours came. A $(...) in here would cut the next line short in bash 5.2.
__tb_load() {
  builtin local _token='' _mode _text
  __tb_resume_preexec
  [[ -z ${READLINE_LINE-} ]] || __tb_tidy_line
  { IFS=' ' builtin read -r _token _mode && IFS='' builtin read -rd '' _text; } <"$__tb_dir/command" || _token=''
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

# Puts the command that __tb_load has read on the empty line.
__tb_take() {
  [[ -z $__tb_token ]] || __tb_restore
  [[ ${PROMPT_COMMAND[*]-} == "$__tb_surrounded" ]] || __tb_surround
  __tb_seen=$_token __tb_token=$_token
  if [[ $_mode == run ]]; then __tb_then 972 '\e[973~\e[974~\e[975~'; else __tb_then 972 ''; fi
  __tb_history_load "$_mode"
  if [[ $_mode != keys ]]; then
    [[ ! -o histexpand ]] || { builtin set +H && __tb_undo+='builtin set -H;'; }
    [[ -o interactive-comments ]] || { builtin shopt -s interactive_comments && __tb_undo+='builtin shopt -u interactive_comments;'; }
    __tb_lend_pagers
    __tb_protect "$_text"
    # Before 5.1, bash runs the prompt commands between the lines.
    ((__tb_version >= 501)) || [[ $_text != *$'\n'* || $_text == $'{\n'*$'\n}' ]] || _text=$'{\n'$_text$'\n}'
    READLINE_LINE=$_text READLINE_POINT=${#_text}
  fi
  [[ $_mode != confirm ]] || __tb_watch_edits
  __tb_report "load;$_token" || :
  [[ -z $__tb_nonce ]] || return 0
  __tb_clock
  __tb_since=$__tb_ms __tb_begin=$'\033[0;2m▸ '$_token$'\033[0m\n'
  __tb_tap_take "$_token"
  __tb_tap_steady
}

# The rest of a macro waits inside readline, out of any program's reach, so this runs at
# whatever prompt follows the agent's command, even if that command removed the hook.
__tb_after() {
  builtin local _status="$?"
  __tb_resume_preexec
  __tb_then 975 ''
  if [[ -z $__tb_token ]]; then
    :
  elif ((__tb_more)); then
    __tb_report more || :
  elif ! __tb_intact; then
    __tb_prompt "$_status" || :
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
  __tb_cats=(PAGER GIT_PAGER MANPAGER GH_PAGER SYSTEMD_PAGER AWS_PAGER)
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

# Called by contact.bash. The key that follows its line types what was put aside.
__tb_contact() {
  builtin local _map _entry _text
  _text=${__tb_aside//[$'\1\n']/}
  _text=${_text//\\/\\\\} _text=${_text//\"/\\\"}
  builtin unset __tb_aside
  if [[ -o emacs || -o vi ]]; then
    for _map in emacs vi-insert; do builtin bind -m "$_map" "\"\e[~\": \"$_text\""; done
  fi
  _entry=$(HISTTIMEFORMAT='' builtin history 1)
  if [[ $_entry == *'source '*"${__tb_dir##*/}/contact.bash"* ]]; then
    _entry=${_entry#"${_entry%%[0-9]*}"}
    builtin history -d "${_entry%%[^0-9]*}"
  fi
}

# In an iTerm2 pane itself, not in another terminal that inherited its variables.
__tb_start_in_pane() {
  [[ $- == *i* && ${ITERM_SESSION_ID-} && -z ${TMUX-}${STY-} && ${TERM_PROGRAM:-iTerm.app} == iTerm.app ]] || return 0
  builtin local _dir="$1/${ITERM_SESSION_ID##*:}"
  (builtin umask 077 && command mkdir -p "$_dir" && : >>"$_dir/history" && : >>"$_dir/history.entry") && __tb_start "$_dir" ''
}

__tb_trapping='' __tb_token='' __tb_protected='' __tb_surrounded=''
# The user's own command lines go to the session's history file. history.go has its format.
__tb_number=0 __tb_noting='' __tb_before='' __tb_entry='' __tb_from=''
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

# $1 is the mode of the agent's command that is being loaded.
__tb_history_load() {
  [[ $1 == keys ]] || __tb_history_return
  [[ $1 != run ]] || __tb_noting=''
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
  # There is no PS0 before bash 4.4, nor for a line with a syntax error.
  ((__tb_begun)) || [[ -z $_text ]] || __tb_history_add start "$__tb_number" "$__tb_token" '' "$__tb_from" "${_text:0:5000}"
  ((!__tb_begun)) && [[ -z $_text ]] || __tb_history_add end "$__tb_number" "$1" "$_now" ''
  if [[ $__tb_control && $__tb_control != *erasedups* && $__tb_entry != "$__tb_before" && ${__tb_entry#*;} == "${__tb_before#*;}" ]]; then
    _text=${__tb_entry#"${__tb_entry%%[0-9]*}"}
    builtin history -d "${_text%%[^0-9]*}"
  fi
  __tb_history_return
}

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
  if [[ $_to ]] && [[ -t 1 || $_lost && ! -f /dev/fd/1 ]]; then command exec 1<>"$_to" || :; fi
  if [[ $_to ]] && [[ -t 2 || $_lost && ! -f /dev/fd/2 ]]; then command exec 2<>"$_to" || :; fi
  [[ -z $__tb_traced ]] || { __tb_traced='' && builtin set -x; }
}

__tb_start @HOME@/.termbridge/state/sessions/main N7X32T27WEIZEFLMQ3KKSLC65L || :
# The ERR trap runs just before set -e would end the shell. A function can neither see the user's trap nor
# remove ours, so ours is set once, here, and only if they have none.
if [[ $__tb_surrounded ]]; then
  case $(builtin trap -p ERR) in '' | *__tb_failed*)
    builtin trap -- '{ __tb_failed "$_"; } 2>/dev/null' ERR
    __tb_trapping=1
    ;;
  esac
fi
builtin shopt "$__tb_aliases" expand_aliases
