# The traps of an agent's command end with it, as a script's do. termbridge gives a command that plainly
# sets one a fish of its own. This is for a trap that a function or a sourced file sets.

# fish keeps each trap as a function.
function __tb_trap_names
    functions --handlers | string match -r '__trap_handler_\w+'
end

function __tb_lend_traps
    set -g __tb_traps
    for name in (__tb_trap_names)
        set -a __tb_traps (functions --no-details $name | string collect)
    end
end

# $argv[1] is the device for the EXIT trap's output.
function __tb_return_traps
    set -q __tb_traps; or return
    for name in (__tb_trap_names)
        contains -- (functions --no-details $name | string collect) $__tb_traps; and continue
        test $name = __trap_handler_EXIT; and builtin echo $name | source &>$argv[1] # where an exit ends only the source
        functions -e $name
    end
    builtin printf '%s\n' $__tb_traps | source
    set -eg __tb_traps
end
