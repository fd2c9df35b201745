# What differs in a bash on another machine, which has none of our files: commands come from the
# terminal, and all that the hook would write down goes to the terminal. far.go has the formats.
__tb_far='@ID@' __tb_shown='' __tb_sent='' __tb_text='' __tb_quiet=${TMUX-}${STY-}

# screen prints the end of a long OSC as text, and neither it nor tmux passes one on.
__tb_tell() { [[ $__tb_quiet ]] || builtin printf '\033]133;T;%s;%s\a' "$__tb_nonce" "$1" >/dev/tty; }

__tb_note() { builtin printf '\033[2m[%s]\033[m\n' "$1" >/dev/tty; }

# Where the reports do not reach termbridge, it asks for marks that it can read off the screen.
__tb_report() {
  __tb_tell "$1"
  [[ $__tb_shown ]] || return 0
  case $1 in
    load\;*) __tb_begin=$'\r\033[J\033[2m['$__tb_token$']\033[m\n' ;;
    typing\;*) __tb_note "${1#*;} typing" ;;
    prompt\;*)
      if [[ -z $__tb_token ]]; then
        :
      elif ((__tb_begun)); then
        builtin printf '\033\\\033[m\n' >/dev/tty
        __tb_note "$__tb_token exit $_status in ${PWD-}"
      else
        __tb_note "$__tb_token not run"
      fi
      ;;
  esac
}

__tb_read() {
  builtin local _id _line _body
  # A retry presses the key again, with nothing behind it.
  if [[ -z $__tb_retried || $__tb_retried == "$__tb_seen" ]]; then
    IFS='' builtin read -rsd $'\025' __tb_sent || return 1
  fi
  builtin local IFS='|' -
  builtin set -f
  builtin set -- $__tb_sent
  _id=${1-} _token=${2-} _mode=${3-} __tb_shown=${4-} _line=${5-} _body=${6-}
  [[ $_id == "$__tb_far.$((${#_line} + ${#_body}))" ]] || { __tb_report "typing;$_token"; return 1; }
  builtin printf -v _text %b "$_line"
  builtin printf -v __tb_text %b "$_body"
}

# Adds a field to its caller's _fields.
__tb_field() {
  builtin local _field="${1//\%/%25}"
  _field=${_field//;/%3B} _field=${_field//$'\n'/%0A} _field=${_field//$'\t'/%09}
  _fields+=";${_field//[[:cntrl:]]/%3F}"
}

__tb_history_add() {
  builtin local _fields='' _each
  for _each; do __tb_field "$_each"; done
  __tb_tell "history$_fields"
}

__tb_notice() { :; }

__tb_history_read() { __tb_entry=$(HISTTIMEFORMAT='%s;' builtin history 1); }

__tb_ran() {
  builtin local _fields='' _entry
  _entry=$(HISTTIMEFORMAT='' builtin history 1)
  __tb_field "${_entry#*[0-9][ *] }"
  __tb_tell "ran$_fields;"
}
