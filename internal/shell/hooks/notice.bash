# Prints, above the prompt, the notice of a command that waits for approval. Each is shown once.
__tb_notice() {
  builtin local _notice=''
  [[ -s $__tb_dir/notice ]] || return 0
  IFS='' builtin read -rd '' _notice <"$__tb_dir/notice" || : # it ends without a NUL
  builtin printf '\r\033[K%s' "$_notice" >/dev/tty || :
  : >|"$__tb_dir/notice"
}
