# termbridge's hook for zsh. It reports each command line and puts the agent's commands on the line.
if [[ -o aliases ]]; then \builtin typeset -g __tb_aliases=aliases; else \builtin typeset -g __tb_aliases=no_aliases; fi
\builtin setopt no_local_options no_aliases

__tb_report() {
  builtin emulate -L zsh
  if [[ -n $__tb_nonce ]]; then
    builtin print -rn -- $'\e]133;T;'"$__tb_nonce;$1"$'\a' >/dev/tty
  else
    builtin print -r -- "$1" >>$__tb_dir/reports
  fi
}

__tb_preexec() {
  { __tb_begin "${1:-$2}" || :; } 2>/dev/null
}

__tb_begin() {
  builtin emulate -L zsh
  __tb_open=1 __tb_since=$EPOCHREALTIME
  __tb_return_chars
  [[ $__tb_mode != confirm ]] || builtin print -r -- "$1" >|$__tb_dir/ran
  [[ -z $__tb_token || -n $__tb_nonce ]] || builtin print -r -- $'\e[0;2m▸ '$__tb_token$'\e[0m' >/dev/tty
  __tb_history_start "$1"
  __tb_tap_begin
  __tb_report start
}

# Returns the status it was given, for the user's own precmd.
__tb_prompt() {
  builtin local code=${__tb_code:-$?}
  [[ -z $__tb_open ]] || { __tb_end $code || :; __tb_restore; }
  __tb_history_idle || :
  builtin return $code
}

__tb_precmd() {
  { __tb_prompt || :; } 2>/dev/null
}

__tb_end() {
  builtin emulate -L zsh
  builtin local took cwd=${${${${PWD//\%/%25}//$'\n'/%0A}//$'\t'/%09}//[[:cntrl:]]/%3F} sign=✓ keys=0
  __tb_tap_end
  __tb_history_end $1
  if [[ -n $__tb_token && -z $__tb_nonce && -n $__tb_since ]]; then
    took=${$(((EPOCHREALTIME - __tb_since) * 1000))%%[.,]*}
    (($1 == 0)) || sign=✗
    builtin printf '\e\\\n\e[0;2m%s %d · %d.%ds · %s\e[0m\n' $sign $1 $((took / 1000)) $((took % 1000 / 100)) $__tb_token >/dev/tty
  fi
  [[ ! -o zle ]] || keys=1
  if [[ -n $__tb_ready ]]; then
    __tb_report "prompt;$__tb_hook;zsh;$keys;$1;$took;$cwd"
  else
    __tb_report "ready;$__tb_hook;zsh;$keys;$cwd"
  fi
  # PROMPT_SP was off, to keep its mark out of the output. Do its job of saving an unfinished line.
  [[ $__tb_options != *prompt_sp* ]] || builtin printf '%*s\r\e[K' $COLUMNS '' >/dev/tty
  __tb_ready=1 __tb_open='' __tb_since=''
  __tb_repair
}

# Our precmd must come before any that prints, and our preexec after. The function named
# precmd runs ahead of precmd_functions, and each place covers for the loss of the other.
__tb_repair() {
  builtin emulate -L zsh -o no_aliases
  builtin typeset -ga precmd_functions preexec_functions zshaddhistory_functions
  zshaddhistory_functions=(__tb_addhistory ${zshaddhistory_functions:#__tb_addhistory})
  precmd_functions=(__tb_precmd __tb_tap_switch ${precmd_functions:#__tb_(precmd|tap_switch)})
  preexec_functions=(${preexec_functions:#__tb_(preexec|tap_switch)} __tb_preexec __tb_tap_switch)
  [[ $functions[precmd] == *__tb_prompt* ]] ||
    functions[precmd]=$'{ __tb_prompt && :; } 2>/dev/null\n'$functions[precmd]
  # The keys are those of posix.loadKey, with and without the first, which a pending key uses up.
  builtin local map key='\e[24;8~^?^?^?^?^?^?^?^?'
  for map in main emacs viins vicmd; do
    builtin bindkey -M $map $'\x1e'$key __tb_load $key __tb_load '\e[974~' __tb_after
  done
  builtin bindkey -M emacs $'\e\x1e'$key __tb_load
}

# Options are changed outside "emulate -L", which would put them back.
__tb_restore() {
  builtin setopt no_local_options
  [[ -z $__tb_options ]] || builtin eval "builtin setopt $__tb_options"
  __tb_return_pagers
}

__tb_return_chars() {
  [[ -z $__tb_chars ]] || histchars=$__tb_chars __tb_chars=''
}

__tb_return_pagers() {
  builtin emulate -L zsh -o no_aliases
  __tb_return_chars
  builtin eval "$__tb_undo"
  __tb_options='' __tb_undo='' __tb_code='' __tb_token='' __tb_mode=''
}

__tb_lend_pagers() {
  builtin emulate -L zsh
  builtin local name back
  for name in PAGER GIT_PAGER MANPAGER GH_PAGER SYSTEMD_PAGER AWS_PAGER; do
    [[ ${(Pt)name} != *readonly* ]] || builtin continue
    back="builtin unset $name"
    ((!${(P)+name})) || back="$name=${(Pq)name}"
    __tb_undo+="[[ \$$name != cat ]] || $back;"
    builtin export $name=cat
  done
}

# The shell is the user's, so the agent's command must not end it. termbridge puts a command that plainly
# could in a subshell. This is for an exit or a set -e inside a function or a sourced file.
__tb_protect() {
  builtin local option=''
  for option in err_exit err_return pipe_fail unset; do
    if [[ -o $option ]]; then __tb_options+=" $option"; else __tb_options+=" no_$option"; fi
  done
  builtin unsetopt err_exit
  if [[ "$1 " != exit[[:space:]\;]* && -z ${functions[exit]-} ]]; then
    exit() { { __tb_abort ${1-$?}; } 2>/dev/null; }
    __tb_undo+='builtin unfunction exit;'
  fi
}

# An interrupt is the one way to drop the rest of a line. If the user traps it, the exit is a real one.
__tb_abort() {
  if ((!ZSH_SUBSHELL)); then
    __tb_code=$(($1 & 255))
    builtin unsetopt local_options err_exit
    builtin kill -INT $$
  fi
  builtin exit $1
}

__tb_failed() {
  [[ -z $__tb_token || ! -o err_exit ]] || ((ZSH_SUBSHELL)) || __tb_abort $1
}

# Reads the next command into the caller's token, mode and text.
__tb_read() {
  builtin emulate -L zsh
  { IFS=' ' builtin read -r token mode && IFS='' builtin read -rd '' text; } <$__tb_dir/command &&
    [[ -n $token && $token != $__tb_seen ]]
}

__tb_load() {
  builtin local token='' mode='' text='' option=''
  builtin setopt no_local_options
  LBUFFER=${LBUFFER%$'\x1e'} # after Ctrl-V, our first key was taken as text
  { __tb_read; } 2>/dev/null || builtin return 0
  __tb_seen=$token
  # Output that asked the terminal a question leaves the answer on the line. Nobody typed that.
  [[ $BUFFER != *[0-9]\;*[0-9\$][cRty] || $BUFFER == *[^0-9\;\$cRty]* ]] || BUFFER=''
  if [[ -n $BUFFER || $CONTEXT != start ]]; then
    [[ $KEYS != $'\e\x1e'* ]] || builtin zle -U $'\e' # the user's own Esc is still waiting for its second key
    __tb_report "typing;$token"
    builtin return 0
  fi
  __tb_restore
  __tb_repair
  __tb_token=$token __tb_mode=$mode __tb_open=1 __tb_since=''
  for option in prompt_sp correct correct_all no_interactive_comments; do
    [[ ! -o $option ]] || { __tb_options+=" $option" && builtin unsetopt $option; }
  done
  if [[ $mode != keys ]]; then
    __tb_lend_pagers
    __tb_protect "$text"
    # zsh has already looked at BANG_HIST for this line, but not at which characters it means.
    __tb_chars=$histchars histchars=$'\1\2#'
    LBUFFER=$text
  fi
  __tb_report "load;$token"
  if [[ $mode == run ]]; then
    builtin zle -U $'\e[974~'
    builtin zle .accept-line
  fi
}

# A pushed key waits inside the line editor, out of any program's reach, so this runs at
# whatever prompt follows the agent's command, even if that command removed the hook.
__tb_after() {
  builtin local code=$?
  if [[ -z $__tb_token ]]; then
    :
  elif [[ $CONTEXT == cont ]]; then
    __tb_report more
  elif [[ $CONTEXT == start ]]; then
    builtin print -n '\r\e[K' >/dev/tty
    __tb_end $code || :
    __tb_restore
    __tb_tap_switch
    builtin zle .reset-prompt
  fi
}

__tb_start() {
  builtin emulate -L zsh
  builtin zmodload zsh/datetime zsh/parameter
  builtin typeset -g __tb_dir=$1 __tb_nonce=$2 __tb_hook=$$.$RANDOM.e __tb_open=1 __tb_ready='' __tb_seen='' \
    __tb_token='' __tb_mode='' __tb_since='' __tb_options='' __tb_undo='' __tb_chars='' __tb_code=''
  builtin export TERMBRIDGE_HOOK=$__tb_hook
  builtin local lock alive=$1/alive.$$ # exec frees this lock, and so shows that the hook is gone
  { builtin zmodload -F zsh/system b:zsystem && : >>$alive && builtin zsystem flock -t 0 -f lock $alive } 2>/dev/null ||
    command rm -f $alive
  __tb_history_add hook
  builtin zle -N __tb_load
  builtin zle -N __tb_after
  __tb_tap_start 2>/dev/null
  __tb_repair
  builtin trap >|$1/traps.$$
  [[ $(<$1/traps.$$) == *ERR* ]] || __tb_trapping=1
  command rm -f $1/traps.$$
}

# Called by contact.zsh. What is pushed on the buffer stack starts the next line.
__tb_contact() {
  builtin emulate -L zsh
  builtin local text=${__tb_aside//[$'\1\n']/}
  builtin unset __tb_aside
  [[ -z $text ]] || builtin print -rz -- $text
  # zsh cannot take a line out of its history, but can leave it unsaved.
  builtin typeset -g HISTORY_IGNORE="(${HISTORY_IGNORE:+$HISTORY_IGNORE|}*source *${__tb_dir:t}/contact.zsh*)"
}

# In an iTerm2 pane itself, not in another terminal that inherited its variables.
__tb_start_in_pane() {
  builtin emulate -L zsh
  [[ -o interactive && -n $ITERM_SESSION_ID && -z $TMUX$STY && ${TERM_PROGRAM:-iTerm.app} == iTerm.app ]] || builtin return 0
  builtin local dir=$1/${ITERM_SESSION_ID##*:}
  (builtin umask 077 && command mkdir -p $dir && : >>$dir/history) && __tb_start $dir ''
}

builtin typeset -g __tb_trapping=''
# The user's own command lines go to the session's history file. history.go has its format.
builtin typeset -g __tb_number=0 __tb_noting='' __tb_spaced='' __tb_noted=''

__tb_history_add() {
  [[ ! -f $__tb_dir/history ]] || builtin printf '%s\0' $1 $__tb_hook "${@:2}" $'\n' >>$__tb_dir/history
}

# preexec gets the line after HIST_REDUCE_BLANKS has taken its leading space.
__tb_addhistory() {
  { [[ $1 == ' '* ]] && __tb_spaced=1 || __tb_spaced=''; } 2>/dev/null
}

__tb_history_start() {
  [[ $__tb_mode != run ]] || builtin return 0
  __tb_noting=1 __tb_number=$((__tb_number + 1)) __tb_noted=${1:0:5000}
  [[ -z $__tb_spaced && $1 != ' '* ]] || __tb_noted=''
  __tb_history_add start $__tb_number "$__tb_token" $EPOCHREALTIME "${__tb_noted:+$PWD}" "$__tb_noted"
  [[ -z $__tb_nonce || -z $__tb_noted || -n $__tb_token ]] || __tb_report "user;$__tb_number"
  [[ $ZLE_LINE_ABORTED != "$__tb_noted" ]] || builtin unset ZLE_LINE_ABORTED
}

__tb_history_end() {
  [[ -z $__tb_noting ]] || __tb_history_add end $__tb_number $1 $EPOCHREALTIME ''
  __tb_noting=''
}

# zsh shows no ^C, so on the screen a line that was given up looks like one that ran.
__tb_history_idle() {
  builtin emulate -L zsh
  [[ -n $__tb_noted && $ZLE_LINE_ABORTED == "$__tb_noted" ]] || builtin return 0
  builtin unset ZLE_LINE_ABORTED
  __tb_history_add again
}

# The tap: for the length of an agent's command, stdout and stderr go to a pty that the pane's helper copies.

# Makes a request of the helper, which repeats it once all that is in the tap has reached the terminal.
__tb_tap_ask() {
  builtin emulate -L zsh
  builtin local request="$1 ${__tb_tapped:-$__tb_lingering}" reply=''
  [[ -p $__tb_dir/tap.requests ]] && builtin kill -0 $__tb_helper || builtin return 1
  {
    builtin print -r -- $request 1<>$__tb_dir/tap.requests
    while [[ $reply != *$request ]] && IFS='' builtin read -rt 3 reply; do :; done
  } <>$__tb_dir/tap.replies
  # zsh saves the tty's modes when a program exits, which may have been before the helper restored them.
  [[ $reply != "modes $request" ]] || command sleep 0
  [[ $reply == (|modes )$request ]]
}

__tb_tap_begin() {
  builtin emulate -L zsh -o extended_glob
  builtin local token tap names name
  [[ -n $__tb_token && -z $__tb_nonce$__tb_tapped ]] || builtin return 0
  IFS=' ' builtin read -r token __tb_helper tap __tb_tty names <$__tb_dir/tap.offer && [[ $token == $__tb_token ]] || builtin return 0
  # An alias or a function may hide a command that starts a shell, which must not get the tap.
  for name in ${=names}; do
    [[ $aliases[$name]$functions[$name] != *exec\ [^$'\n']#(sh|SHELL|\$0)* && $aliases[$name] != (|*[\ /])(ba|z|fi|)sh(| -[il]##) ]] ||
      builtin return 0
  done
  __tb_tapped=$token
  if __tb_tap_ask begin; then __tb_switch=$tap; else __tb_tapped=''; fi
}

# It uses its caller's code. zsh tells of a job that a signal has ended, and not through stderr.
__tb_tap_end() {
  builtin emulate -L zsh
  builtin local verb=end
  ((code <= 128)) || verb=fail
  if [[ -n $__tb_tapped ]]; then
    __tb_switch=$__tb_tty __tb_lingering=$__tb_tapped
    # Without the helper, its understudy copies, and cannot say when it has done.
    __tb_tap_ask $verb || { __tb_helper='' && command sleep 0.1; }
  elif [[ -n $__tb_lingering ]]; then
    __tb_tap_ask end || __tb_lingering=''
  fi
  # A job keeps the tap, and the user may bring it to the foreground.
  (($#jobstates)) || __tb_lingering=''
}

# This is a hook function of its own, since zsh would undo the switch at the end of a redirected block.
__tb_tap_switch() {
  { builtin emulate -L zsh -o no_xtrace; } 2>/dev/null
  __tb_search_ended # Ctrl-C ends a search without its hook
  [[ -n $__tb_switch ]] || builtin return 0
  builtin local to=$__tb_switch lost=''
  __tb_switch=''
  if [[ $to == $__tb_tty ]]; then
    [[ -n $__tb_helper ]] && __tb_tap_ask end 2>/dev/null || lost=1
    __tb_tapped=''
  fi
  # What the user has sent to a file stays there. A tap that has hung up no longer counts as a terminal.
  if [[ -t 1 || -n $lost && ! -f /dev/fd/1 ]]; then exec 1<>$to; fi
  if [[ -t 2 || -n $lost && ! -f /dev/fd/2 ]]; then exec 2<>$to; fi
}

# The wake: a byte on a FIFO stands in for the load key, which could be broadcast or land in another program.
# A widget that is woken cannot accept the line. So it asks the terminal for its status, and the answer is the key.
__tb_wake() {
  { builtin emulate -L zsh -o no_xtrace; } 2>/dev/null
  builtin local bytes token mode text
  ((PENDING + KEYS_QUEUED_COUNT == 0)) || builtin return 0 # the keys go first, and this is called again
  builtin sysread -t 0 -i $1 bytes
  { __tb_read; } 2>/dev/null || builtin return 0
  # What is made of these characters alone may be an answer of the terminal's, which __tb_load clears.
  if [[ $CONTEXT != start || $BUFFER == *[^0-9\;\$cRty]* ]]; then
    __tb_seen=$token
    __tb_report "typing;$token"
  elif [[ -n $KEYS$NUMERIC || $KEYMAP != (main|emacs|viins) ]]; then
    # The line editor is in the middle of something, which only the load key is made for.
    builtin print -r -- $token >|$__tb_dir/wake.declined
  else
    builtin bindkey -M $KEYMAP '\e[0n' __tb_load
    builtin print -n '\e[5n' >$TTY
  fi
}

# The terminal's answer would end a history search. So while there may be one, the shell is not woken.
__tb_search_began() { { builtin print >|$__tb_dir/wake.searching; } 2>/dev/null; }
__tb_search_ended() { { [[ ! -s $__tb_dir/wake.searching ]] || : >|$__tb_dir/wake.searching; } 2>/dev/null; }

__tb_tap_start() {
  builtin emulate -L zsh
  builtin typeset -g __tb_tapped='' __tb_lingering='' __tb_switch='' __tb_helper='' __tb_tty='' __tb_wakes
  builtin local fifo=$__tb_dir/wake.$$
  [[ -z $__tb_nonce && -o zle ]] || builtin return 0
  if [[ -n $__tb_wakes ]]; then
    builtin zle -F $__tb_wakes
    exec {__tb_wakes}>&-
    __tb_wakes=''
  fi
  builtin autoload -Uz add-zle-hook-widget
  add-zle-hook-widget isearch-update __tb_search_began && add-zle-hook-widget isearch-exit __tb_search_ended &&
    builtin zmodload -F zsh/system b:sysopen b:sysread && { [[ -p $fifo ]] || command mkfifo -m 600 $fifo; } &&
    builtin sysopen -rw -o cloexec -u __tb_wakes $fifo && builtin zle -N __tb_wake && builtin zle -F -w $__tb_wakes __tb_wake
  builtin return 0
}

__tb_start @HOME@/.termbridge/state/panes/@PANE@ '' || :
# The ZERR trap runs just before set -e would end the shell. Ours is set only if the user has none.
if [[ -n $__tb_trapping ]]; then
  builtin unsetopt local_traps
  builtin trap '{ __tb_failed $? } 2>/dev/null' ZERR
fi
builtin setopt $__tb_aliases
