# Given to bash with --init-file, which a login shell would ignore, so this reads a login's files.
__tb_path=$PATH
[[ ! -r /etc/profile ]] || . /etc/profile
# Debian's profile discards the PATH that we were started with.
__tb_kept='' __tb_path=$__tb_path:
while [[ $__tb_path ]]; do
  [[ :$PATH: == *":${__tb_path%%:*}:"* || $__tb_path == :* ]] || __tb_kept=$__tb_kept${__tb_path%%:*}:
  __tb_path=${__tb_path#*:}
done
PATH=$__tb_kept$PATH

__tb_profile=/dev/null
for __tb_path in ~/.profile ~/.bash_login ~/.bash_profile; do
  [[ ! -r $__tb_path ]] || __tb_profile=$__tb_path
done
# Terminals on Linux read .bashrc, so it is wanted even where no profile asks for it.
[[ -r ~/.bashrc && $(<"$__tb_profile") != *.bashrc* ]] && __tb_path=~/.bashrc || __tb_path=/dev/null
. "$__tb_profile"
\builtin source "$__tb_path"
\builtin unset __tb_path __tb_kept __tb_profile
\builtin source @HOME@/.termbridge/state/sessions/main/hook.bash
