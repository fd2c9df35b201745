# The user's own command lines go to the session's history file. history.go has its format.
function global:__tb_history_add([string]$what, [string[]]$fields = @()) {
    $file = "$($__tb.Dir)/history"
    if ([IO.File]::Exists($file)) { [IO.File]::AppendAllText($file, ((@($what, $__tb.Hook) + $fields) -join "`0") + "`0`n`0") }
}

function global:__tb_history_start([string]$line) {
    if ($__tb.Mode -eq 'run') { return }
    $__tb.Noting, $__tb.Number = $true, ([int]$__tb.Number + 1)
    $text = $cwd = ''
    if ($line[0] -ne ' ') {
        $text = $line.Substring(0, [Math]::Min($line.Length, 5000)) -replace '[\uD800-\uDBFF]$' # half a character cannot be written
        $cwd = $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath
    }
    $now = [DateTimeOffset]::UtcNow.ToUnixTimeMilliseconds()
    __tb_history_add start $__tb.Number, "$($__tb.Token)", "${now}e-3", $cwd, $text
    $__tb.Kept = $__tb.Nonce -and $text -and -not $__tb.Token
    if ($__tb.Kept) {
        __tb_await_frame
        __tb_report "user;$($__tb.Number)"
    }
}

function global:__tb_history_end([string]$status, [string]$took) {
    if ($__tb.Noting) { __tb_history_add end $__tb.Number, $status, '', $took }
    $__tb.Noting = $__tb.Kept = $false
}

# Tells whether a line is the agent's, and is to stay out of PowerShell's own histories. One that the user has changed is theirs.
function global:__tb_history_skips([string]$line) {
    $file = "$($__tb.Dir)/history.keep"
    if (-not $__tb.Token -or $__tb.Mode -eq 'confirm' -and $line -cne $__tb.Offered) { return $false }
    -not ([IO.File]::Exists($file) -and [IO.File]::ReadAllText($file).StartsWith("$($__tb.Token)`0"))
}

# Has PSReadLine ask us about the line that is being edited.
function global:__tb_history_load {
    if ($__tb.Options) { return }
    $__tb.Options = PSReadLine\Get-PSReadLineOption
    $__tb.Handler = $__tb.Options.AddToHistoryHandler
    $__tb.Options.AddToHistoryHandler = {
        param([string]$line)
        Microsoft.PowerShell.Core\Set-StrictMode -Off
        if (__tb_history_skips $line) { $false } elseif ($__tb.Handler) { $__tb.Handler.Invoke($line) } else { $true }
    }
}

function global:__tb_history_return {
    if ($__tb.Options) { $__tb.Options.AddToHistoryHandler = $__tb.Handler }
    $__tb.Options = $null
}

# Takes the line that has just run out of what Get-History lists.
function global:__tb_history_forget {
    $entry = Microsoft.PowerShell.Core\Get-History -Count 1
    if ($entry -and $entry.Id -ne $__tb.Entry) { Microsoft.PowerShell.Core\Clear-History -Id $entry.Id -ErrorAction Ignore -WhatIf:$false -Confirm:$false }
}
