# Prints, above the prompt, the notice of a command that waits for approval, and returns what is to go on the line.
# Of a command that PSReadLine cannot draw, that is the comment at its end, which points to the copy in the notice.
function global:__tb_notice([string]$text) {
    $path = "$($__tb.Dir)/notice"
    if (-not [IO.File]::Exists($path)) { return $text }
    [Console]::Write(("`n" + [IO.File]::ReadAllText($path)).Replace("`n", "`r`n"))
    [IO.File]::Delete($path)
    [Microsoft.PowerShell.PSConsoleReadLine]::InvokePrompt($null, [Console]::CursorTop)
    $last = $text.Split("`n")[-1]
    if ((__tb_fits $text) -or -not $last.StartsWith('# termbridge: ')) { return $text }
    $__tb.Unshown, $__tb.StandIn = $text, $last
    $last
}
