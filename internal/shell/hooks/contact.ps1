# Loads the hook in a running PowerShell, and takes the line that did so off the screen and out of
# PSReadLine's history. See Hook.Contact.
& ([scriptblock]::Create([IO.File]::ReadAllText(@HOOK@)))
$escape, $rows = [char]27, [Math]::Ceiling(@WIDTHS@ / [Console]::WindowWidth)
# Erasing from the screen's first cell would make tmux save it all to the scrollback, so that starts at the second.
[Console]::Write("$escape[${rows}A`r$escape[K$escape[C$escape[J`r$escape[0;2m" + @PROMPT@ + @JOINED@ + "$escape[0m`r`n")
try {
    # No call removes an entry, but the arrow keys pass over those of other sessions.
    $entry = [Microsoft.PowerShell.PSConsoleReadLine]::GetHistoryItems()[-1]
    if ($entry.CommandLine.Contains('contact.ps1')) { $entry.GetType().GetProperty('FromOtherSession').SetValue($entry, $true) }
} catch { $global:Error.RemoveAt(0) } # there is no PSReadLine, or it has changed
