# Variables that may hold secrets go to the session's folder whenever one changes. variables.go has the reason and the format.
__tb_all_names='' __tb_names=() __tb_variables='' __tb_notes=0

# compgen's answer comes through a file, which takes no fork. Its pattern is a loose one, since an exact one takes ten times as long.
__tb_find_names() {
  builtin local _file="$__tb_dir/variables.names" _all _name IFS=$'\n'
  { builtin compgen -v -X '!*@LOOSE_GLOB@*' || :; builtin printf '\0'; } 1<>"$_file" || return 0
  IFS='' builtin read -rd '' _all <"$_file" || :
  [[ $_all != "$__tb_all_names" ]] || return 0
  __tb_all_names=$_all __tb_names=()
  for _name in $_all; do
    case $_name in _* | *PATH) ;; @GLOBS@) __tb_names+=("$_name") ;; esac
  done
}

__tb_note_variables() {
  builtin local _file="$__tb_dir/variables" _name _value _now='' _entries
  [[ -f $_file ]] || return 0
  __tb_find_names
  _entries=()
  for _name in ${__tb_names[@]+"${__tb_names[@]}"}; do
    _value=${!_name-}
    ((${#_value} < @SHORTEST@ || ${#_value} > @LONGEST@)) || _entries+=("$_name=$_value") _now+="$_name=$_value"
  done
  [[ $_now && $_now != "$__tb_variables" ]] || return 0
  __tb_variables=$_now
  builtin export -n __tb_variables
  ((++__tb_notes % @MOST_NOTES@)) || : >|"$_file"
  builtin printf '%s\0' "${_entries[@]}" >>"$_file" || :
}
