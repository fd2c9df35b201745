# Prints, above the prompt, the notice of a command that waits for approval. Each is shown once.
__tb_notice() {
  builtin emulate -L zsh
  [[ -s $__tb_dir/notice ]] || builtin return 0
  builtin zle -I
  builtin print -r -- "$(<$__tb_dir/notice)" >/dev/tty
  : >|$__tb_dir/notice
}
