# Hands this terminal to a shared session. It acts only while the shell starts up, since
# a file that is sourced by hand must not end a shell that is in use.
# It may be read from a pipe, so standard input says nothing.
if status is-interactive; and test -t 1; and test -t 2; and not set -q TERMBRIDGE_RELAUNCHED; and test -x @PROGRAM@
    and test -z "$TMUX"; and status stack-trace | string match -q "*during startup*"
    set -l login false
    status is-login; and set login true
    set -l name (@START@ --pid $fish_pid --level "$SHLVL" --login=$login)
    test -n "$name"; and exec @JOIN@ $name </dev/tty
end
