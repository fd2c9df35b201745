# Given to bash with --init-file, in place of the files that it would have read.
builtin export -n TERMBRIDGE_RELAUNCHED
# This is read whole, before a set -v in those files could echo it.
{
@STARTUP@
{ \builtin source @HOOK@; } 2>/dev/null
}
