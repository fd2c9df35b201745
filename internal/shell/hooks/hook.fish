# termbridge's hook for fish 3 and 4. It reports each command line and puts the agent's commands on the line.

function __tb_report
    if test -n "$__tb_nonce"
        builtin printf '\e]133;T;%s;%s\a' $__tb_nonce $argv[1] >/dev/tty
    else if test -d $__tb_dir
        builtin printf '%s\n' $argv[1] >>$__tb_dir/reports
    end
end

function __tb_end --argument-names code took
    __tb_history_end "$code" "$took"
    __tb_note_variables
    set -l cwd (string escape --style=url -- $PWD)
    if test -n "$__tb_ready"
        __tb_report "prompt;$__tb_hook;fish;1;$code;$took;$cwd"
    else
        __tb_report "ready;$__tb_hook;fish;1;$cwd"
    end
    set -g __tb_ready 1
    set -g __tb_begun
    __tb_restore
    __tb_bind
end

# Tells whether a line's foreground job was suspended. One in the background may stop meanwhile, too.
function __tb_suspended --argument-names line
    for job in (jobs 2>/dev/null | string match -er '\tstopped\t')
        set -l id (string match -r '^\d+\t\S+\t' -- $job)
        if set -l before (string match -- "$id*" $__tb_jobs_before '')
            string match -qr '\bfg\b' -- $line; and not string match -qr '\tstopped\t' -- $before; and return 0
        else if string match -qr '\bfg\b' -- $line; or not string match -qr '&\s*$' -- $job
            return 0
        end
    end
    return 1
end

# Tells whether fish could not expand a line, as with a wildcard that matches nothing. That sets $status and no new generation.
function __tb_unexpanded --argument-names code line
    contains -- $code 121 123 124; or return
    test $code != $__tb_status_before; or not string match -qr '^\s*(set|function)\s|&\s*$' -- $line
end

# Prints the status that other shells would give a line, or nothing where that cannot be known.
function __tb_true_status --argument-names code line
    if test $code = 0 -o "$status_generation" = "$__tb_generation"; and __tb_suspended $line
        echo 148 # fish has none for a job that was suspended
    else if string match -qr '(^|[;&\n]|\b(and|or))\s*fg(\s[^;&|\n]*)?$' -- $line
        if test $code != 0; echo $code; else; echo $__tb_job_status; end # fg says only that it found the job
    else if test -n "$status_generation" -a "$status_generation" = "$__tb_generation"; and not __tb_unexpanded $code $line
        echo 0 # set, and a job in the background, leave the last line's status in place
    else
        echo $code
    end
end

# Only an event tells how a job that fg resumed has ended.
function __tb_follow_jobs
    functions --erase __tb_job_ended
    set -g __tb_job_status
    set -l pids (jobs --pid 2>/dev/null); or return
    function __tb_job_ended --on-process-exit=$pids
        test $argv[3] -ge 0; and set -g __tb_job_status $argv[3]
    end
end

function __tb_restore
    __tb_history_return
    __tb_history_forget
    for name in $__tb_lent
        set -l saved __tb_saved_$name
        if test "$$name" != cat
            # The command set it.
        else if set -q $saved
            set -gx $name $$saved
        else
            set -eg $name
        end
        set -eg $saved
    end
    set -eg __tb_traps
    set -g __tb_lent
    set -g __tb_token
    set -g __tb_mode
end

function __tb_load
    set -l token
    set -l mode
    set -l text
    begin
        builtin read token mode; and builtin read -z text
    end <$__tb_dir/command
    and test -n "$token" -a "$token" != "$__tb_seen"
    or return
    set -g __tb_seen $token
    # Output that asked the terminal a question leaves the answer on the line. Nobody typed that.
    set -l line (commandline | string match -rv '^(\[[?>]?[0-9;$]+[cRnty])+$')
    if test -n "$line$__tb_begun"; or commandline --search-mode; or commandline --paging-mode
        __tb_report "typing;$token"
        return
    end
    __tb_restore
    set -g __tb_token $token
    set -g __tb_mode $mode
    if test $mode != keys
        set -g __tb_lent @PAGERS@
        for name in $__tb_lent
            set -qg $name; and set -g __tb_saved_$name $$name
            set -gx $name cat
        end
        __tb_lend_traps
        __tb_tap_take $text; or commandline --replace -- $text
    end
    test $mode = confirm; and __tb_notice $text
    __tb_history_load
    __tb_report "load;$token"
    # A suggestion that is taller than the screen would be left on it.
    test $mode = run; and commandline -f suppress-autosuggestion execute
end

function __tb_bind
    # These are the keys of fish.loadKey.
    set -l key \e'[24;8~'(string repeat -n 7 \x7f)
    string match -q '3.*' $version; or set key ctrl-alt-shift-f12(string repeat -n 7 ,backspace)
    for mode in default insert visual replace
        bind -M $mode $key __tb_load
    end
end

function __tb_start
    set -g __tb_dir $argv[1]
    set -g __tb_nonce $argv[2]
    set -g __tb_hook $fish_pid.(random).e
    set -g __tb_ready
    set -g __tb_begun
    set -gx TERMBRIDGE_HOOK $__tb_hook
    __tb_history_add hook

    function __tb_postexec --on-event fish_postexec
        set -l code $status
        test -n "$__tb_begun"; or return
        __tb_return_traps /dev/tty
        __tb_tap_end
        set code (__tb_true_status $code $__tb_line)
        if test -n "$__tb_token" -a -z "$__tb_nonce"
            set -l sign ✓
            test "$code" = 0; or set sign ✗
            builtin printf '\e\x5c\n\e[0;2m%s %d · %d.%ds · %s\e[0m\n' $sign (math "0$code") \
                (math -s0 "floor($CMD_DURATION / 1000)") (math -s0 "floor($CMD_DURATION % 1000 / 100)") $__tb_token >/dev/tty
        end
        __tb_end "$code" $CMD_DURATION
    end

    # Handlers run in the order they were defined. Ours must end a command before any that
    # prints, so the others are defined again; our start comes after them all.
    for name in (functions --handlers-type generic | string replace -rf '^fish_postexec\s+' '')
        test $name = __tb_postexec; or functions $name | source
    end

    function __tb_preexec --on-event fish_preexec
        set -g __tb_status_before $status
        __tb_history_entered $argv[1]
        test "$argv[1]" = "$__tb_stand_in"; and set argv $__tb_asked
        set -g __tb_begun 1
        set -g __tb_jobs_before (jobs 2>/dev/null)
        set -g __tb_generation $status_generation
        set -g __tb_line $argv[1]
        test -n "$__tb_tapped"; and set -g __tb_line $__tb_text
        __tb_follow_jobs
        test "$__tb_mode" = confirm; and builtin printf '%s\n' $argv[1] >$__tb_dir/ran
        __tb_tap_show
        test -n "$__tb_token"; and builtin printf '\e[J' >/dev/tty # what is left of a tall command line
        test -n "$__tb_token" -a -z "$__tb_nonce"; and builtin printf '\e[0;2m▸ %s\e[0m\n' $__tb_token >/dev/tty
        __tb_history_start $argv[1]
        __tb_tap_begin
        __tb_report start
    end

    # The first prompt, and a loaded line that was given up.
    function __tb_idle --on-event fish_prompt --on-event fish_cancel
        set -l code $status
        if test -z "$__tb_begun"; and test -z "$__tb_ready" -o -n "$__tb_token"
            __tb_end $code ''
        end
    end
end

# In an iTerm2 pane itself, not in another terminal that inherited its variables.
function __tb_start_in_pane
    status is-interactive; and test -n "$ITERM_SESSION_ID" -a -z "$TMUX$STY"; and contains -- "$TERM_PROGRAM" '' iTerm.app
    or return 0
    set -l dir $argv[1]/(string replace -r '.*:' '' -- $ITERM_SESSION_ID)
    command sh -c 'umask 077 && mkdir -p "$1" && : >>"$1/history" && : >>"$1/history.entry" && : >>"$1/variables"' sh $dir; and __tb_start $dir ''
end

@HISTORY@
@NOTICE@
@TRAPS@
@TAP@
@START@
