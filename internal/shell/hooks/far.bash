# What differs in a bash on another machine, which has none of our files: commands come from the
# terminal, and all that the hook would write down goes to the terminal. far.go and remote.go have the formats.
__tb_far='@ID@' __tb_shown='' __tb_kept='' __tb_sent=() __tb_text='' __tb_quiet=${STY-} __tb_entries=() __tb_published=''

# screen passes no OSC on, and prints the end of a long one as text. $2 follows the report, in the same write.
__tb_tell() { [[ $__tb_quiet ]] || builtin printf '\033]133;T;%s;%s\a%s' "$__tb_nonce" "$1" "${2-}" >/dev/tty; }

__tb_note() { builtin printf '\033[2m[%s]\033[m\n' "$1" >/dev/tty; }

# Where the reports do not reach termbridge, it asks for marks that it can read off the screen.
# It sends keys once it sees a prompt behind a report, so that report comes with a fresh row.
__tb_report() {
  builtin local _row=''
  [[ $1 != prompt\;* || $__tb_shown ]] || builtin printf -v _row '%*s\r\033[K' "${COLUMNS:-0}" ''
  __tb_tell "$1" "$_row"
  [[ $__tb_shown ]] || return 0
  case $1 in
    load\;*) __tb_begin=$'\r\033[J\033[2m['$__tb_token$']\033[m\n' ;;
    typing\;*) __tb_note "${1#*;} typing" ;;
    prompt\;*)
      [[ $__tb_published ]] || __tb_publish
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
    IFS='|' builtin read -rsd $'\025' -a __tb_sent || return 1
  fi
  builtin set -- "${__tb_sent[@]-}"
  _id=${1-} _token=${2-} _mode=${3-} __tb_shown=${4-} _line=${5-} _body=${6-} __tb_kept=${7-}
  [[ $_id == "$__tb_far.$((${#_line} + ${#_body}))" ]] || { __tb_report "typing;$_token"; return 1; }
  [[ $__tb_shown != only ]] || __tb_quiet=1
  builtin printf -v _text %b "$_line"
  builtin printf -v __tb_text %b "$_body"
}

# Adds a field to its caller's _fields.
__tb_field() {
  builtin local _field="${1//\%/%25}"
  _field=${_field//;/%3B} _field=${_field//$'\n'/%0A} _field=${_field//$'\t'/%09}
  _fields+=";${_field//[[:cntrl:]]/%3F}"
}

# Sets its caller's _fields to a history entry.
__tb_entry_of() {
  builtin local _each
  _fields=history
  for _each; do __tb_field "$_each"; done
}

# A line's start is told from a subshell, so it is kept again at its end, from __tb_history_end's _text.
__tb_history_add() {
  builtin local _fields
  if [[ $1 == end && $_text && ${#_text} -lt @LONGEST@ ]]; then
    __tb_entry_of start "$2" "$__tb_token" '' "$__tb_from" "$_text"
    __tb_entries+=("$_fields")
  fi
  __tb_entry_of "$@"
  __tb_tell "$_fields"
  [[ $1 != end && $1 != start ]] || ((${#_fields} >= @LONGEST@)) || __tb_entries+=("$_fields") __tb_published=''
  [[ $1 != start || -z $__tb_shown ]] || __tb_publish
  ((${#__tb_entries[@]} <= @ENTRIES@)) || __tb_entries=("${__tb_entries[@]: -@ENTRIES@}")
}

# Puts the last entries in a variable of iTerm2's, for a pane whose stream termbridge does not have.
__tb_publish() {
  __tb_published=1
  [[ -z $__tb_quiet ]] && builtin type -P base64 >/dev/null || return 0
  builtin local _value
  _value=$(builtin printf '%s\n' "$__tb_nonce" ${__tb_entries[@]+"${__tb_entries[@]}"} | command base64)
  builtin printf '\033]1337;SetUserVar=@VARIABLE@=%s\a' "${_value//$'\n'/}" >/dev/tty
}

__tb_notice() { :; }

__tb_history_keeps() { [[ $__tb_kept ]]; }

__tb_history_read() { __tb_entry=$(HISTTIMEFORMAT='%s;' builtin history 1); }

__tb_ran() {
  builtin local _fields='' _entry
  _entry=$(HISTTIMEFORMAT='' builtin history 1)
  __tb_field "${_entry#*[0-9][ *] }"
  __tb_tell "ran$_fields;"
}
