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
__tb_search_began() { { builtin print >|"$__tb_dir/wake.searching"; } 2>/dev/null; }
__tb_search_ended() { { [[ ! -s $__tb_dir/wake.searching ]] || : >|"$__tb_dir/wake.searching"; } 2>/dev/null; }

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
