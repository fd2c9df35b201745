# What differs in a zsh on another machine, which has none of our files: commands come from the
# terminal, and all that the hook would write down goes to the terminal. far.go and remote.go have the formats.
builtin typeset -g __tb_far='@ID@' __tb_shown='' __tb_kept='' __tb_text='' __tb_quiet=${STY-} __tb_published=''
builtin typeset -ga __tb_entries
__tb_entries=()

# screen passes no OSC on, and prints the end of a long one as text. $2 follows the report, in the same write.
__tb_tell() { [[ -n $__tb_quiet ]] || builtin print -rn -- $'\e]133;T;'"$__tb_nonce;$1"$'\a'"${2-}" >/dev/tty; }

__tb_note() { builtin print -r -- $'\e[2m['"$1"$']\e[m' >/dev/tty; }

# Where the reports do not reach termbridge, it asks for marks that it can read off the screen.
# It sends keys once it sees a prompt behind a report, so that report comes with a fresh row.
__tb_report() {
  builtin emulate -L zsh
  builtin local row=''
  [[ $1 != prompt\;* || -n $__tb_shown ]] || row=${(l:COLUMNS:):-}$'\r\e[K'
  __tb_tell $1 $row
  [[ -n $__tb_shown ]] || builtin return 0
  case $1 in
    typing\;*) builtin zle -I && __tb_note "${1#*;} typing" ;;
    start) [[ -z $__tb_token ]] || { builtin print -n '\r\e[J' >/dev/tty && __tb_note $__tb_token } ;;
    prompt\;*)
      [[ -n $__tb_published ]] || __tb_publish
      if [[ -z $__tb_token ]]; then
        :
      elif [[ -n $__tb_since ]]; then
        builtin print '\e\\\e[m' >/dev/tty
        __tb_note "$__tb_token exit ${${(s.;.)1}[5]} in $PWD"
      else
        __tb_note "$__tb_token not run"
      fi
      ;;
  esac
}

__tb_read() {
  builtin emulate -L zsh
  builtin local sent
  builtin local -a fields
  IFS='' builtin read -rsd $'\025' sent </dev/tty || builtin return 1
  fields=("${(@s.|.)sent}")
  token=$fields[2] mode=$fields[3] __tb_shown=$fields[4] __tb_kept=$fields[7]
  [[ $fields[1] == $__tb_far.$((${#fields[5]} + ${#fields[6]})) ]] || { __tb_report "typing;$token"; builtin return 1 }
  [[ $__tb_shown != only ]] || __tb_quiet=1
  text=${(g::)fields[5]} __tb_text=${(g::)fields[6]}
}

# Tells of an event, $1, with fields that may hold any text, and sets its caller's fields to that.
__tb_tell_fields() {
  builtin emulate -L zsh
  fields="${(j.;.)${(@)${(@)${(@)${(@)${(@)@//\%/%25}//;/%3B}//$'\n'/%0A}//$'\t'/%09}//[[:cntrl:]]/%3F}}"
  __tb_tell $fields
}

__tb_notice() { :; }

__tb_history_keeps() { [[ -n $__tb_kept ]]; }

__tb_history_add() {
  builtin emulate -L zsh
  builtin local fields
  __tb_tell_fields history "$@"
  [[ $1 != (start|end) ]] || (($#6 >= @LONGEST@)) || __tb_entries+=($fields) __tb_published=''
  [[ $1 != start || -z $__tb_shown ]] || __tb_publish
  (($#__tb_entries <= @ENTRIES@)) || __tb_entries=($__tb_entries[-@ENTRIES@,-1])
}

# Puts the last entries in a variable of iTerm2's, for a pane whose stream termbridge does not have.
__tb_publish() {
  __tb_published=1
  [[ -z $__tb_quiet ]] && builtin whence -p base64 >/dev/null || builtin return 0
  builtin printf '\e]1337;SetUserVar=@VARIABLE@=%s\a' "${$(builtin print -rl -- $__tb_nonce $__tb_entries | command base64)//[[:space:]]/}" >/dev/tty
}

__tb_ran() {
  builtin local fields
  __tb_tell_fields ran "$1" ''
}

# Ctrl-D ends zsh without a word, and the next prompt is then another shell's.
__tb_leave() { __tb_tell start; }
builtin typeset -ga zshexit_functions
zshexit_functions=("${(@)zshexit_functions[@]:#__tb_leave}" __tb_leave)

# zsh lists its traps only to a file, so just a trap that is a function is seen.
__tb_start_files() { ((${+functions[TRAPZERR]})) || __tb_trapping=1; }
