# The user's own command lines go to the session's history file. history.go has its format.
builtin typeset -g __tb_number=0 __tb_noting='' __tb_entered='' __tb_offered='' __tb_noted='' __tb_mark='' __tb_stop=''

__tb_history_add() {
  [[ ! -f $__tb_dir/history ]] || builtin printf '%s\0' $1 $__tb_hook "${@:2}" $'\n' >>$__tb_dir/history
}

# preexec gets the line after HIST_REDUCE_BLANKS has taken its leading space, and not at all if it is kept out
# of zsh's history. A line that is only refused stays there until the next, so it is sent to a history of its own.
__tb_addhistory() {
  { builtin emulate -L zsh -o no_xtrace; } 2>/dev/null
  __tb_entered=${1%$'\n'}
  [[ -n $__tb_token ]] && ! __tb_history_keeps || builtin return 0
  [[ $__tb_mode != confirm || $__tb_entered == "$__tb_offered" ]] || builtin return 0 # the user has made it theirs
  builtin fc -p
  builtin return 1
}

# Tells whether the agent's command is to stay in zsh's own history.
__tb_history_keeps() {
  builtin local kept
  [[ -f $__tb_dir/history.keep ]] && IFS='' builtin read -rd '' kept <$__tb_dir/history.keep && [[ $kept == $__tb_token ]]
}

# Takes the newest line, which matches the pattern $1, out of zsh's history. zsh can only drop its oldest lines,
# so the others are read in again behind it. Lines that are read count as saved, so they are saved first.
__tb_history_drop() {
  builtin typeset -g HISTORY_IGNORE="(${HISTORY_IGNORE:+$HISTORY_IGNORE|}$1)"
  builtin local size=$HISTSIZE copy=$__tb_dir/history.$$ before
  [[ -z $HISTFILE ]] || ((SAVEHIST == 0)) || builtin fc -AI || builtin return 0
  () {
    builtin setopt local_options extended_history no_hist_save_no_dups no_hist_save_by_copy
    builtin local SAVEHIST=$size HISTORY_IGNORE=$1
    builtin fc -W $copy
  } $1 || builtin return 0
  HISTSIZE=1 HISTSIZE=$((size + 1)) before=$HISTCMD
  if [[ -s $copy ]]; then builtin fc -R $copy; else builtin print -s ''; fi
  HISTSIZE=$((HISTCMD - before)) HISTSIZE=$size
  command rm -f $copy
}

__tb_history_start() {
  [[ $__tb_mode != run ]] || builtin return 0
  __tb_noting=1 __tb_number=$((__tb_number + 1)) __tb_noted=${1:0:5000}
  [[ $__tb_entered != ' '* && $1 != ' '* ]] || __tb_noted=''
  __tb_history_add start $__tb_number "$__tb_token" $EPOCHREALTIME "${__tb_noted:+$PWD}" "$__tb_noted"
  [[ -z $__tb_nonce || -z $__tb_noted || -n $__tb_token ]] || { __tb_report "user;$__tb_number"; __tb_stop_at_mark }
  [[ $ZLE_LINE_ABORTED != "$__tb_noted" ]] || builtin unset ZLE_LINE_ABORTED
}

# zsh prints its mark for an unfinished line ahead of every hook. So the mark itself says that the output has ended.
__tb_stop_at_mark() {
  __tb_mark=${PROMPT_EOL_MARK+set} __tb_stop=$'%{\e]133;T;'$__tb_nonce$';user;0\a%}'
  PROMPT_EOL_MARK=$__tb_stop${PROMPT_EOL_MARK-%B%S%#%s%b}
}

__tb_return_mark() {
  [[ -n $__tb_stop && $PROMPT_EOL_MARK == $__tb_stop* ]] || builtin return 0
  PROMPT_EOL_MARK=${PROMPT_EOL_MARK#$__tb_stop} __tb_stop=''
  [[ -n $__tb_mark || $PROMPT_EOL_MARK != '%B%S%#%s%b' ]] || builtin unset PROMPT_EOL_MARK
}

__tb_history_end() {
  __tb_return_mark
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
