# Loads the hook in a running fish. What the user had on the line is now a comment behind this file's name.
# See Hook.Contact.
set -l was $status
source @HOOK@

function __tb_give_back --on-event fish_postexec
    functions --erase __tb_give_back __tb_return
    set -l aside (string replace -r '^.*?/contact\.fish\'? #' '' -- $argv[1])
    test -z "$aside"; or commandline --replace -- $aside
    builtin history delete --exact --case-sensitive -- $argv[1]
    set -l prompt (string replace -r -- (string escape --style=regex -- "$aside")'$' '' @PROMPT@)
    # A theme that binds Enter may have shrunk the prompt to a sign, and a row too many would take the user's text.
    set -l width @WIDTHS@
    if bind --user | string match -qr '^bind (-\S+ \S+ )*(\\\\r|enter) '; or test "$fish_transient_prompt" = 1
        set width (math $width - (string length -- "$prompt") + 2)
    end
    # Erasing from the screen's first cell would make tmux save it all to the scrollback, so that starts at the second.
    test "$TERM" = dumb; or builtin printf '\e[%dA\r\e[K\e[C\e[J\r\e[0;2m%s%s\e[0m\n' (math "ceil($width / $COLUMNS)") "$prompt" @JOINED@ >/dev/tty
end

function __tb_return
    return $argv[1]
end
__tb_return $was
