# The user's own command lines go to the session's history file. history.go has its format.
set -g __tb_number 0
set -g __tb_noting

function __tb_history_add
    test -f $__tb_dir/history; and builtin printf '%s\0' $argv[1] $__tb_hook $argv[2..] \n >>$__tb_dir/history
end

function __tb_history_start --argument-names line
    test "$__tb_mode" != run -a -f $__tb_dir/history.entry; or return
    set -g __tb_noting 1
    set -g __tb_number (math $__tb_number + 1)
    if string match -q ' *' -- $line; or test -n "$fish_private_mode"
        __tb_history_add start $__tb_number "$__tb_token" '' '' ''
        return
    end
    # fish has no clock of its own, but can read the time of a file.
    builtin true >$__tb_dir/history.entry
    set -l now (builtin -q path; and builtin path mtime $__tb_dir/history.entry 2>/dev/null)
    __tb_history_add start $__tb_number "$__tb_token" "$now" $PWD (string sub -l 5000 -- $line | string collect)
    test -n "$__tb_nonce" -a -z "$__tb_token"; and __tb_report "user;$__tb_number"
end

function __tb_history_end --argument-names code took
    test -n "$__tb_noting"; and __tb_history_add end $__tb_number "$code" '' "$took"
    set -g __tb_noting
end

# Tells whether the agent's command is to stay in fish's own history.
function __tb_history_keeps
    test -f $__tb_dir/history.keep; and builtin read -lz kept <$__tb_dir/history.keep; and test "$kept" = "$__tb_token"
end

# A command that runs at once is entered in a history without a name, which is never saved. So is the tap's line.
function __tb_history_load
    set -g __tb_offered (commandline | string collect)
    test $__tb_mode = run; or return
    test -z "$__tb_tapped"; and __tb_history_keeps; and return
    set -g __tb_history_name
    set -qg fish_history; and set __tb_history_name "$fish_history"
    set -g fish_history ''
end

function __tb_history_return
    set -q __tb_history_name; or return
    if set -q __tb_history_name[1]; set -g fish_history $__tb_history_name; else; set -eg fish_history; end
    set -eg __tb_history_name
end

# Notes a line of the agent's that went into the history, unless the user has changed it or had run it too.
function __tb_history_entered --argument-names line
    __tb_history_return
    set -g __tb_forgets
    test "$__tb_mode" = keys -o \( "$__tb_mode" = confirm -a "$line" = "$__tb_offered" \); or return
    __tb_history_keeps; or contains -- $line $history; or set __tb_forgets $line
end

function __tb_history_forget
    test -n "$__tb_forgets"; and builtin history delete --exact --case-sensitive -- $__tb_forgets
    set -g __tb_forgets
end
