# Variables that may hold secrets go to the session's folder whenever one changes. variables.go has the reason and the format.
builtin typeset -g __tb_all_names='' __tb_variables='' __tb_notes=0
builtin typeset -ga __tb_names

__tb_note_variables() {
  builtin emulate -L zsh -o extended_glob -o no_all_export
  builtin local file=$__tb_dir/variables name value all
  builtin local -a entries
  [[ -f $file ]] || builtin return 0
  # A theme has thousands of variables, so their names are searched only when they have changed.
  all=${(k)parameters}
  if [[ $all != "$__tb_all_names" ]]; then
    __tb_all_names=$all __tb_names=(${(M)${${(k)parameters}:#(_*|*PATH)}:#(#i)*(@WORDS@)*})
  fi
  for name in $__tb_names; do
    [[ ${(Pt)name} == scalar* ]] || builtin continue
    value=${(P)name}
    (($#value < @SHORTEST@ || $#value > @LONGEST@)) || entries+=("$name=$value")
  done
  [[ -n $entries && "$entries" != "$__tb_variables" ]] || builtin return 0
  __tb_variables="$entries"
  ((++__tb_notes % @MOST_NOTES@)) || : >|$file
  builtin printf '%s\0' $entries >>$file || :
}
