# Loads the hook in a running bash. Descriptor 3 holds what the user had on the line. See Hook.Contact.
__tb_was=$? __tb_aside=''
IFS='' \builtin read -rd '' __tb_aside <&3 || \:
\builtin source @HOOK@ 3<&-
__tb_contact @PROMPT@ @JOINED@ @WIDTHS@ || \:
\builtin return "$__tb_was"
