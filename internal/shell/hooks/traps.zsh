# The traps of an agent's command end with it, as a script's do. termbridge puts a command that plainly sets
# one in a subshell. This is for a trap that a function or a sourced file sets. No function sees the EXIT trap.
builtin typeset -g __tb_traps='' __tb_traps_lent=''

# Sets its caller's traps. Reading them back through a file takes no fork.
__tb_list_traps() {
  [[ -d $__tb_dir ]] && { builtin trap; builtin printf '\0' } 1<>$__tb_dir/traps && IFS='' builtin read -rd '' traps <$__tb_dir/traps
}

__tb_lend_traps() {
  builtin emulate -L zsh
  builtin local traps
  __tb_list_traps && __tb_traps=$traps __tb_traps_lent=1
  builtin return 0
}

# A trap that is a function, such as TRAPWINCH, stays. Prompt themes are built on those.
__tb_return_traps() {
  builtin emulate -L zsh -o no_aliases
  builtin unsetopt local_traps
  builtin local traps line
  [[ -n $__tb_traps_lent ]] || builtin return 0
  __tb_traps_lent=''
  __tb_list_traps && [[ $traps != $__tb_traps ]] || builtin return 0
  for line in ${(M)${(f)traps}:#trap -- *}; do builtin trap - ${line##* }; done
  builtin eval "$__tb_traps"
}
