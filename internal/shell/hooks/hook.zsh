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
  {
    __tb_begin "${1:-${__tb_entered:-$2}}" || :
    builtin emulate -L zsh
    ! __tb_may_hide_exit_trap "$3" || builtin trap '{ __tb_lend_exit_trap } 2>/dev/null' EXIT
  } 2>/dev/null
}

__tb_ran() { builtin print -r -- "$1" >|$__tb_dir/ran; }

__tb_begin() {
  builtin emulate -L zsh
  __tb_open=1 __tb_since=$EPOCHREALTIME
  __tb_return_chars
  [[ $__tb_mode != confirm ]] || __tb_ran "$1"
  [[ -z $__tb_token || -n $__tb_nonce ]] || builtin print -r -- $'\e[0;2m▸ '$__tb_token$'\e[0m' >/dev/tty
  __tb_history_start "$1"
  __tb_tap_begin
  __tb_report start
}

# Returns the status it was given, for the user's own precmd.
__tb_prompt() {
  builtin local code=${__tb_code:-$?}
  [[ -z $__tb_open ]] || __tb_exit_trap_is_next || { __tb_end $code || :; __tb_restore; }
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
  __tb_note_variables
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
  precmd_functions=(__tb_end_exit_trap __tb_precmd __tb_tap_switch ${precmd_functions:#__tb_(end_exit_trap|precmd|tap_switch)})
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
  __tb_return_traps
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
  for name in @PAGERS@; do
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
  __tb_lend_traps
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
  [[ $mode != confirm ]] || __tb_notice
  __tb_token=$token __tb_mode=$mode __tb_open=1 __tb_since=''
  for option in prompt_sp correct correct_all no_interactive_comments; do
    [[ ! -o $option ]] || { __tb_options+=" $option" && builtin unsetopt $option; }
  done
  if [[ $mode != keys ]]; then
    __tb_lend_pagers
    __tb_protect "$text"
    # zsh has already looked at BANG_HIST for this line, but not at which characters it means.
    __tb_chars=$histchars histchars=$'\1\2#'
    LBUFFER=$text __tb_offered=$text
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

# The part of the start that needs the session's folder, $1.
__tb_start_files() {
  builtin local lock alive=$1/alive.$$ # exec frees this lock, and so shows that the hook is gone
  { builtin zmodload -F zsh/system b:zsystem && : >>$alive && builtin zsystem flock -t 0 -f lock $alive } 2>/dev/null ||
    command rm -f $alive
  builtin trap >|$1/traps.$$
  [[ $(<$1/traps.$$) == *ERR* ]] || __tb_trapping=1
  command rm -f $1/traps.$$
}

__tb_start() {
  builtin emulate -L zsh
  builtin zmodload zsh/datetime zsh/parameter
  builtin typeset -g __tb_dir=$1 __tb_nonce=$2 __tb_hook=$$.$RANDOM.e __tb_open=1 __tb_ready='' __tb_seen='' \
    __tb_token='' __tb_mode='' __tb_since='' __tb_options='' __tb_undo='' __tb_chars='' __tb_code=''
  builtin export TERMBRIDGE_HOOK=$__tb_hook
  __tb_history_add hook
  builtin zle -N __tb_load
  builtin zle -N __tb_after
  __tb_tap_start 2>/dev/null
  __tb_repair
  __tb_start_files $1
}

# Called by contact.zsh with the prompt, and the note that is to follow it in place of the line that was typed there.
# What is pushed on the buffer stack starts the next line.
__tb_contact() {
  builtin emulate -L zsh
  builtin local text=${${__tb_aside/$'\1 '/}//[$'\1\n']/} line rows=0
  [[ $__tb_aside == *$'\1'* || $(builtin bindkey -lL main) == *emacs* ]] || text=${text# }
  builtin unset __tb_aside
  [[ -z $text ]] || builtin print -rz -- $text
  for line in "${(@f)${:-$1$history[$HISTCMD]}}"; do __tb_count_rows "$line"; done
  # Erasing from the screen's first cell would make tmux save it all to the scrollback, so that starts at the second.
  [[ $TERM == dumb || -o single_line_zle || $history[$HISTCMD] != *contact.zsh* ]] ||
    builtin printf '\e[%dA\r\e[K\e[C\e[J\r\e[0;2m%s%s\e[0m\n' $rows "${1%$text}" $2 >/dev/tty
  __tb_history_drop "*source*${(b)__tb_dir:t}/contact.zsh*"
}

# Adds the rows that zsh draws for a line to its caller's rows. Tab stops start anew in each row.
__tb_count_rows() {
  builtin local part column=0 tab=0
  for part in "${(@ps:\t:)1}"; do
    ((tab++ && (column = (column | 7) + 1) >= COLUMNS)) && ((rows++, column = 0))
    ((column += ${(m)#part}, rows += column / COLUMNS, column %= COLUMNS))
  done
  ((++rows))
}

# In an iTerm2 pane itself, not in another terminal that inherited its variables.
__tb_start_in_pane() {
  builtin emulate -L zsh
  [[ -o interactive && -n $ITERM_SESSION_ID && -z $TMUX$STY && ${TERM_PROGRAM:-iTerm.app} == iTerm.app ]] || builtin return 0
  builtin local dir=$1/${ITERM_SESSION_ID##*:}
  (builtin umask 077 && command mkdir -p $dir && : >>$dir/history && : >>$dir/variables) && __tb_start $dir ''
}

builtin typeset -g __tb_trapping=''
@HISTORY@
@NOTICE@
@TRAPS@
@TAP@
@START@ || :
# The ZERR trap runs just before set -e would end the shell. Ours is set only if the user has none.
if [[ -n $__tb_trapping ]]; then
  builtin unsetopt local_traps
  builtin trap '{ __tb_failed $? } 2>/dev/null' ZERR
fi
builtin setopt $__tb_aliases
