# The traps of an agent's command end with it, as a script's do. termbridge puts a command that plainly sets
# one in a subshell. This is for a trap that a function or a sourced file sets.
builtin typeset -g __tb_traps='' __tb_traps_lent='' __tb_exit_trap='' __tb_exit_due=''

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

# $1 is the command line. A startup file's trap is the user's, and is meant for the end of their shell.
__tb_may_hide_exit_trap() { [[ -n $__tb_traps_lent && $1 == *(source|eval|.\ )* && $1 != *[/\ ].z* ]]; }

# A function sees the shell's EXIT trap only if a trap has called it from the top level. That is where the EXIT
# traps of __tb_preexec and __tb_end_exit_trap run. This sets its caller's line to the command that sets the shell's.
__tb_find_exit_trap() {
  builtin emulate -L zsh
  builtin local traps
  __tb_list_traps && line=${${(M)${(f)traps}:#trap -- * EXIT}:-trap - EXIT}
}

__tb_lend_exit_trap() {
  builtin local line=''
  ! __tb_find_exit_trap || __tb_exit_trap=$line __tb_exit_due=1
}

# The command's end is reported after its EXIT trap has run, unless the user's own precmd would print first.
__tb_exit_trap_is_next() {
  builtin emulate -L zsh
  [[ -n $__tb_exit_due && $precmd_functions[1] == __tb_end_exit_trap && $functions[precmd] != *null$'\n'* ]]
}

__tb_end_exit_trap() {
  {
    builtin local code=${__tb_code:-$?}
    [[ -n $__tb_exit_due ]] || builtin return 0
    builtin emulate -L zsh
    builtin trap "{ ! __tb_run_exit_trap $code || builtin eval \"builtin \$__tb_exit_trap\" } 3>&2 2>/dev/null" EXIT
  } 2>/dev/null
}

# Succeeds if the command has changed the EXIT trap. $1 is its status, and descriptor 3 the shell's stderr.
__tb_run_exit_trap() {
  builtin local line='' code=0
  __tb_exit_due=''
  __tb_find_exit_trap && [[ $line != "$__tb_exit_trap" ]] || builtin return 1
  line=${line#trap -- }
  [[ $line != trap\ -\ EXIT ]] || builtin return 0
  (builtin unsetopt xtrace; (builtin exit $1) && :; builtin eval "${(Q)line% EXIT}" 2>&3 3>&-; builtin exit $1) || code=$?
  [[ -z $__tb_open ]] || __tb_code=$code
}
