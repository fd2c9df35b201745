# Loads the hook in a running zsh. Descriptor 3 holds what the user had on the line. See Hook.Contact.
\builtin typeset -g __tb_was=$? __tb_aside=''
IFS='' \builtin read -u3 -rd '' __tb_aside || \:
\builtin source @HOME@/.termbridge/state/panes/@PANE@/hook.zsh 3<&-
__tb_contact || \:
\builtin return $__tb_was
