# Hands this terminal to a shared session. It acts only while the shell starts up, since
# a file that is sourced by hand must not end a shell that is in use.
if [[ -o interactive && -t 0 && -t 1 && -t 2 && $ZSH_EVAL_CONTEXT == file* && -z ${TERMBRIDGE_RELAUNCHED-}${TMUX-} && -x @PROGRAM@ ]]; then
  __tb_login=false
  if [[ -o login ]]; then __tb_login=true; fi
  if __tb_name=$(@START@ --pid $$ --level "${SHLVL-1}" --login=$__tb_login) && [[ -n $__tb_name ]]; then
    exec @JOIN@ "$__tb_name"
  fi
  unset __tb_name __tb_login
  TERMBRIDGE_RELAUNCHED=1 # so that the same line in a later file does not try again
fi
