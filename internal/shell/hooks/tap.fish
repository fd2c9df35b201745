# The tap: for the length of an agent's command, stdout and stderr go to a pty that the pane's helper copies.
# fish cannot redirect itself, so a line that redirects the command runs in its place. The
# screen, the title and, where it is kept, the history are given the command itself.
set -g __tb_redirecting ' eval $__tb_code &>(__tb_to);__tb_tap_end'

# Makes a request of the helper, which repeats it once all that is in the tap has reached the terminal.
# fish can neither open a FIFO without blocking nor limit a read, so bash does it. -p keeps the user's files out.
function __tb_tap_ask --argument-names verb
    command bash -pc '
        [[ -p $1/tap.requests ]] && kill -0 "$2" && exec <>"$1/tap.replies" 1<>"$1/tap.requests" && echo "$3" || exit
        while [[ $reply != *"$3" ]] && read -rt 3 reply; do :; done
        [[ ${reply#modes } == "$3" ]]' bash $__tb_dir $__tb_helper "$verb $__tb_tapped" 2>/dev/null
end

# Puts the redirecting line in place of the command, if the tap is on offer for it.
function __tb_tap_take --argument-names text
    set -g __tb_tapped
    test -z "$__tb_nonce" -a -f $__tb_dir/tap.offer; and command -q bash; or return
    builtin read -la offer <$__tb_dir/tap.offer
    test "$offer[1]" = $__tb_token; or return
    string match -q '*fish_trace*' -- $text; or test -n "$fish_trace"; and return 1 # the trace would show the tap's functions
    # An alias or a function may hide a command that starts a shell, which must not get the tap.
    for name in $offer[5..]
        functions -q -- $name; and functions -- $name | string match -qr '^\s*(exec .*(sh|SHELL)|(\S*/)?(ba|z|fi)?sh( -[il]+)? \$argv)'
        and return 1
    end
    set -g __tb_tapped $offer[1]
    set -g __tb_helper $offer[2]
    set -g __tb_tap $offer[3]
    set -g __tb_tty $offer[4]
    set -g __tb_text $text
    # Without this, a command that sets no status would seem to end with the last one's.
    # It has a line of its own, since fish quotes the line of an error.
    set -g __tb_code true\n$text
    string match -qr 'status|^\s*(and|or)\b' -- $text; and set -g __tb_code $text
    # The cursor is saved where the command belongs, with room made first so that nothing scrolls.
    set -l rows (math "ceil(44 / $COLUMNS) + 1")
    builtin printf '%s%s\e7' (string repeat -n $rows \eD) (string repeat -n $rows \eM) >$__tb_tty
    commandline --replace -- $__tb_redirecting
end

# Draws the command over the redirecting line.
function __tb_tap_show
    test -n "$__tb_tapped"; or return
    builtin printf '\e8\e[J%s\n' (string replace -a \e ^\[ -- $__tb_text | string collect) >$__tb_tty
    __tb_history_keeps; and test -z "$fish_private_mode"; and not string match -q ' *' -- $__tb_text; and __tb_tap_remember $__tb_text
end

function __tb_tap_remember --argument-names text
    if not string match -q '3.*' $version
        builtin history append -- $text
        return
    end
    # fish 3 takes an entry only from its history file.
    set -l session fish
    set -q fish_history; and set session (string replace -r '^default$' fish -- $fish_history)
    test -n "$session"; or return
    builtin history save
    builtin printf '- cmd: %s\n  when: %s\n' (string replace -a \\ \\\\ -- $text | string join \\n) (command date +%s) \
        >>$__fish_user_data_dir/{$session}_history
    set -g __tb_unmerged 1
end

function __tb_tap_begin
    test -n "$__tb_tapped"; or return
    if not __tb_tap_ask begin
        set -g __tb_tap $__tb_tty
        set -g __tb_tapped
    end
    # fish's own isatty denies that a redirected stdout is a terminal, and ls would print otherwise.
    for name in isatty fish_title
        functions -q $name; and functions -c $name __tb_own_$name
    end
    function isatty
        set -l fd (string replace stdin 0 -- $argv[1] | string replace stdout 1 | string replace stderr 2)
        string match -qr '^\d+$' -- $fd 0; and command test -t (string join '' $fd 0 | string sub -l 1)
    end
    functions -q __tb_own_fish_title; and function fish_title
        __tb_own_fish_title $__tb_text
    end
end

# Names the tap, and keeps the status. Its empty sequence tells the helper that fish has
# finished writing its title, so that any further text round the tap is the command's.
function __tb_to
    set -l code $status
    builtin printf '\e[m' >$__tb_tap
    builtin echo $__tb_tap
    return $code
end

# Returns the status it was given.
function __tb_tap_end
    set -l code $status
    __tb_return_traps $__tb_tap
    for name in isatty fish_title
        functions -q __tb_own_$name; or continue
        functions -e $name
        functions -c __tb_own_$name $name
        functions -e __tb_own_$name
    end
    set -l verb end
    test $code = 0; or set verb fail
    # Without the helper, its understudy copies, and cannot say when it has done.
    test -z "$__tb_tapped"; or __tb_tap_ask $verb; or command sleep 0.1
    set -g __tb_tapped
    if set -q __tb_unmerged
        set -eg __tb_unmerged
        builtin history merge
    end
    return $code
end
