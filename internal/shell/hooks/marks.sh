# For a far shell without the hook: a function that runs a command between marks. Its name holds the
# shell's id, so a line that reaches another shell runs nothing. Each mark is both an OSC and text.
_tb() {
  printf '\033]133;T;end;%s;%s;%s\a\033[m\n\033[2m[%s exit %s in %s]\033[m\n' $1 $2 "$PWD" $1 $2 "$PWD"
  trap - INT
  return $2
}
_tb_eval() { PAGER=cat GIT_PAGER=cat command eval "$_tq" 2>&9 9>&-; }
_tb_@ID@() {
  _tw=$? _tk=$1 _tq=$2 _to=$- _tf=$(set +o)
  # Ctrl-C drops the rest of the line, so the trap prints the end mark.
  trap '_tb $_tk 130; kill -INT $$' INT
  printf '\r\033[J\033[2m[%s]\033[m\n\033]133;T;begin;%s\a' $1 $1
  (exit $_tw) && :
  _tb_eval
  _tw=$?
  # A set -e in a sourced file would let a later failure end the shell.
  case $_to in *[eu]*) ;; *) set +eu ;; esac
  case $_tf in *'+o pipefail'*) set +o pipefail ;; esac
  _tb $_tk $_tw
} 9>&2 2>/dev/null
printf '\033]133;T;@NONCE@;@ID@/%s;ready;0;sh;0;\a' "$_tb_name"
