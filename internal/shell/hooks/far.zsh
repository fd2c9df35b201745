# What differs in a zsh on another machine, which has none of our files: commands come from the
# terminal, and all that the hook would write down goes to the terminal. far.go has the formats.
builtin typeset -g __tb_far='@ID@' __tb_shown='' __tb_text='' __tb_quiet=${TMUX-}${STY-}

# screen prints the end of a long OSC as text, and neither it nor tmux passes one on.
__tb_tell() { [[ -n $__tb_quiet ]] || builtin print -rn -- $'\e]133;T;'"$__tb_nonce;$1"$'\a' >/dev/tty; }

__tb_note() { builtin print -r -- $'\e[2m['"$1"$']\e[m' >/dev/tty; }

# Where the reports do not reach termbridge, it asks for marks that it can read off the screen.
__tb_report() {
  builtin emulate -L zsh
  __tb_tell $1
  [[ -n $__tb_shown ]] || builtin return 0
  case $1 in
    typing\;*) builtin zle -I && __tb_note "${1#*;} typing" ;;
    start) [[ -z $__tb_token ]] || { builtin print -n '\r\e[J' >/dev/tty && __tb_note $__tb_token } ;;
    prompt\;*)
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
  token=$fields[2] mode=$fields[3] __tb_shown=$fields[4]
  [[ $fields[1] == $__tb_far.$((${#fields[5]} + ${#fields[6]})) ]] || { __tb_report "typing;$token"; builtin return 1 }
  text=${(g::)fields[5]} __tb_text=${(g::)fields[6]}
}

# Tells of an event, $1, with fields that may hold any text.
__tb_tell_fields() {
  builtin emulate -L zsh
  __tb_tell "${(j.;.)${(@)${(@)${(@)${(@)${(@)@//\%/%25}//;/%3B}//$'\n'/%0A}//$'\t'/%09}//[[:cntrl:]]/%3F}}"
}

__tb_notice() { :; }

__tb_history_add() { __tb_tell_fields history "$@"; }

__tb_ran() { __tb_tell_fields ran "$1" ''; }

# zsh lists its traps only to a file, so just a trap that is a function is seen.
__tb_start_files() { ((${+functions[TRAPZERR]})) || __tb_trapping=1; }
