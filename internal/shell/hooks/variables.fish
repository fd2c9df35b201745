# Variables that may hold secrets go to the session's folder whenever one changes. variables.go has the reason and the format.
set -g __tb_variables
set -g __tb_notes 0

function __tb_note_variables
    test -f $__tb_dir/variables; or return 0
    set -l entries
    for name in (set --names | string match -ri '^(?!_|fish_|.*PATH$).*(?:@WORDS@).*')
        string match -qr '(?s)^.{@SHORTEST@,@LONGEST@}$' -- "$$name"; and set -a entries "$name=$$name"
    end
    test -n "$entries" -a "$entries" != "$__tb_variables"; or return 0
    set -g __tb_variables "$entries"
    set -g __tb_notes (math "($__tb_notes + 1) % @MOST_NOTES@")
    test $__tb_notes = 0; and builtin true >$__tb_dir/variables
    builtin printf '%s\0' $entries >>$__tb_dir/variables
end
