# termbridge's hook for Windows PowerShell 5.1 and PowerShell 7. It reports each command line and, through
# PSReadLine, puts the agent's commands on the line. It is ASCII, since 5.1 reads other text by the code page.

function global:__tb_report([string]$report) {
    if ($__tb.Nonce) {
        if ($__tb.Console) { $__tb.Console::EnableVT() }
        [Console]::Write("$([char]27)]133;T;$($__tb.Nonce);$report$([char]7)")
    } elseif ([IO.Directory]::Exists($__tb.Dir)) {
        [IO.File]::AppendAllText("$($__tb.Dir)/reports", "$report`n")
    }
}

# Git's tools can leave the console's VT processing off, so that a report would be shown as text.
# PowerShell 7 turns it on again; for 5.1 this type does.
function global:__tb_console_type {
    Microsoft.PowerShell.Utility\Add-Type -Namespace Termbridge -Name Console -PassThru -ErrorAction Stop -MemberDefinition '
        [DllImport("kernel32.dll")] static extern IntPtr GetStdHandle(int which);
        [DllImport("kernel32.dll")] static extern bool GetConsoleMode(IntPtr handle, out int mode);
        [DllImport("kernel32.dll")] static extern bool SetConsoleMode(IntPtr handle, int mode);
        public static void EnableVT() {
            const int stdout = -11, processedOutput = 1, virtualTerminal = 4;
            IntPtr handle = GetStdHandle(stdout);
            int mode;
            if (GetConsoleMode(handle, out mode)) { SetConsoleMode(handle, mode | processedOutput | virtualTerminal); }
        }'
}

# Windows 10 drops a report of over 256 characters, so all but the last piece of the folder's path go ahead.
function global:__tb_send_folder {
    $cwd = [uri]::EscapeDataString($ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath)
    if (-not $__tb.Nonce) { return $cwd }
    $pieces = [regex]::Matches($cwd, '.{1,150}(?<!%.?)') # none ends inside an escape
    for ($i = 0; $i -lt $pieces.Count - 1; $i++) { __tb_report "folder;$i;$($pieces[$i].Value)" }
    if ($pieces.Count) { $pieces[$pieces.Count - 1].Value }
}

function global:__tb_mark([string]$before, [string]$text) {
    if ($__tb.Token -and -not $__tb.Nonce) { [Console]::Write("$before$([char]27)[0;2m$text$([char]27)[0m`n") }
}

# An older ConPTY passes a report on at once, but text only with its next frame.
function global:__tb_await_frame {
    if ($__tb.Frames -and ($__tb.Token -or $__tb.Kept)) { [Threading.Thread]::Sleep(40) }
}

# $? says only that the line failed. $LASTEXITCODE says how, if a program set it
# during this line and no error of PowerShell's own came later.
function global:__tb_status([bool]$succeeded) {
    $entry = Microsoft.PowerShell.Core\Get-History -Count 1
    $outcome = if ($entry -and $entry.Id -ne $__tb.Entry) { "$($entry.ExecutionStatus)" }
    $fault = if ($global:Error.Count -and -not [object]::ReferenceEquals($global:Error[0], $__tb.Fault)) { $global:Error[0] }
    if ($fault.FullyQualifiedErrorId -match '^(NativeCommandError|ProgramExitedWithNonZeroCode)') {
        $fault, $outcome, $fromProgram = $null, $null, $true
    }
    if ($outcome -eq 'Stopped' -and (-not $fault -or "$($fault.FullyQualifiedErrorId)" -like 'PipelineStopped*')) { return 130 }
    if ($succeeded) { return 0 }
    $code = $global:LASTEXITCODE
    $tree = [Management.Automation.Language.Parser]::ParseInput($__tb.Line, [ref]$null, [ref]$null)
    # A line that calls nothing, such as a function's definition, leaves $? as it found it.
    if (-not $fault -and [object]::ReferenceEquals($code, $__tb.Code) -and $outcome -ne 'Failed' -and
        -not $tree.Find({ $args[0] -is [Management.Automation.Language.CommandAst] }, $false)) { return 0 }
    if ($code -isnot [int] -or [object]::ReferenceEquals($code, $__tb.Code) -or $outcome -eq 'Failed') { return 1 }
    if ($fault) {
        $last = $tree.EndBlock.Statements[-1].Extent
        $at = $fault.InvocationInfo
        if (-not $at -or $at.ScriptLineNumber -gt $last.StartLineNumber -and -not $at.ScriptName -or
            $at.ScriptLineNumber -eq $last.StartLineNumber -and $at.OffsetInLine -ge $last.StartColumnNumber) { return 1 }
    }
    # In 5.1, a program fails by writing to a redirected stderr, even if it exits with 0.
    if ($code -or $fromProgram) { $code } else { 1 }
}

# Ctrl-C ends a program at once, but reaches PowerShell on another thread, so the next statement may start first.
# While the agent's command runs, a program's status of 130 is therefore slow to store, and the stop catches up.
function global:__tb_await_stops {
    if ($__tb.Windows) { return }
    if (-not $__tb.Pause) {
        $__tb.Pause = & ([scriptblock]::Create('
            class TermbridgePause : Management.Automation.ArgumentTransformationAttribute {
                [bool]$Armed
                [object] Transform([Management.Automation.EngineIntrinsics]$engine, [object]$status) {
                    if ($this.Armed -and $status -is [int] -and $status -eq 130) { Microsoft.PowerShell.Utility\Start-Sleep -Seconds 1 }
                    return $status
                }
            }
            [TermbridgePause]::new()'))
    }
    $global:LASTEXITCODE = $global:LASTEXITCODE
    $ExecutionContext.SessionState.PSVariable.Get('global:LASTEXITCODE').Attributes.Add($__tb.Pause)
}

function global:__tb_ignore_stops {
    if (-not $__tb.Pause.Armed) { return }
    $__tb.Pause.Armed = $false
    $variable = $ExecutionContext.SessionState.PSVariable.Get('global:LASTEXITCODE')
    if ($variable) { $null = $variable.Attributes.Remove($__tb.Pause) }
}

# PowerShell 7.6 crashes if a line ends while Ctrl-C's thread is between checking the pipeline and cancelling its token.
# That is an instant, except the first time, when .NET has to link the call. Stopping an empty pipeline links it now.
function global:__tb_rehearse_stop {
    $type = [psobject].Assembly.GetType('System.Management.Automation.Internal.PipelineProcessor')
    $any = [Reflection.BindingFlags]'Instance, Public, NonPublic'
    if (-not $type -or -not $type.GetField('_pipelineStopTokenSource', $any)) { return }
    $new, $stop = $type.GetConstructor($any, $null, [type[]]@(), $null), $type.GetMethod('Stop', $any, $null, [type[]]@(), $null)
    if ($new -and $stop) { $null = $stop.Invoke($new.Invoke(@()), @()) }
}

function global:__tb_begin([string]$line) {
    $__tb.Line, $__tb.Begun = $line, $true
    __tb_rehearse_stop
    $__tb.Entry = (Microsoft.PowerShell.Core\Get-History -Count 1).Id
    $__tb.Fault = if ($global:Error.Count) { $global:Error[0] }
    if ($__tb.Token) { __tb_await_stops }
    # The same number in a new box: a program that sets it again is then told by the box.
    if ($global:LASTEXITCODE -is [int]) { $global:LASTEXITCODE = [int]::Parse("$global:LASTEXITCODE") }
    $__tb.Code = $global:LASTEXITCODE
    if ($__tb.Token -and $__tb.Pause) { $__tb.Pause.Armed = $true }
    if ($__tb.Mode -eq 'confirm') { [IO.File]::WriteAllText("$($__tb.Dir)/ran", $line) }
    __tb_mark '' "$([char]0x25B8) $($__tb.Token)"
    __tb_await_frame
    __tb_history_start $line
    __tb_report start
    $__tb.Clock.Restart()
}

function global:__tb_end([bool]$succeeded) {
    $status = $took = ''
    if ($__tb.Begun) {
        $took = $__tb.Clock.ElapsedMilliseconds
        $status = __tb_status $succeeded
        $sign, $dot = [char]$(if ($status) { 0x2717 } else { 0x2713 }), [char]0xB7
        __tb_mark "`n" "$sign $status $dot $(($took / 1000).ToString('0.0', [cultureinfo]::InvariantCulture))s $dot $($__tb.Token)"
        __tb_await_frame
        __tb_history_end $status $took
        if ($__tb.Skipped) { __tb_history_forget }
    }
    if (-not $__tb.Ready) { # the line that loaded this file
        Microsoft.PowerShell.Core\Clear-History -CommandLine '*ReadAllText(*hook.ps1*', '*ReadAllText(*contact.ps1*' -ErrorAction Ignore -WhatIf:$false
    }
    __tb_note_variables
    $cwd = __tb_send_folder
    $shell = "$($__tb.Hook);$($__tb.Kind);$([int][bool]$function:PSConsoleHostReadLine)"
    __tb_report $(if ($__tb.Ready) { "prompt;$shell;$status;$took;$cwd" } else { "ready;$shell;$cwd" })
    __tb_restore
    $__tb.Ready, $__tb.Due, $__tb.Begun = $true, $false, $false
}

# Pagers are set for the agent's command alone, unless that command changes them.
function global:__tb_restore {
    __tb_ignore_stops
    foreach ($name in $__tb.Lent.Keys) {
        if ([Environment]::GetEnvironmentVariable($name) -eq 'cat') {
            Microsoft.PowerShell.Management\Set-Item -LiteralPath "Env:$name" -Value $__tb.Lent[$name] -WhatIf:$false -Confirm:$false
        }
    }
    $__tb.Lent, $__tb.Token, $__tb.Mode, $__tb.Unshown = @{}, '', '', ''
}

function global:__tb_read_offer {
    $file = [IO.StreamReader]::new([IO.File]::Open("$($__tb.Dir)/command", 'OpenOrCreate', 'Read', 'ReadWrite'))
    try { $offer = $file.ReadToEnd() } finally { $file.Dispose() }
    if ($offer -match '^(\w+) (\w+)\n([^\0]*)\0') { $Matches[1], $Matches[2], $Matches[3] }
}

# PSReadLine cannot draw a line that is taller than the window.
function global:__tb_fits([string]$text) {
    $text.Length / [Console]::WindowWidth + $text.Split("`n").Count -lt [Console]::WindowHeight - 2
}

function global:__tb_load {
    Microsoft.PowerShell.Core\Set-StrictMode -Off
    $token, $mode, $text = __tb_read_offer
    if (-not $token -or $token -ceq $__tb.Seen) { return }
    $__tb.Seen = $token
    $editor, $line, $faults = [Microsoft.PowerShell.PSConsoleReadLine], '', $null
    $editor::GetBufferState([ref]$line, [ref]$null)
    if ($line.Length) { return __tb_report "typing;$token" }
    __tb_restore
    $null = [Management.Automation.Language.Parser]::ParseInput($text, [ref]$null, [ref]$faults)
    if ($faults) {
        [IO.File]::WriteAllText("$($__tb.Dir)/complaint", "$token line $($faults[0].Extent.StartLineNumber): $($faults[0].Message)")
        __tb_report "load;$token"
        return __tb_end $false
    }
    $__tb.Token, $__tb.Mode = $token, $mode
    if ($mode -ne 'keys') {
        foreach ($name in $__tb.Pagers) {
            $__tb.Lent[$name] = [Environment]::GetEnvironmentVariable($name)
            [Environment]::SetEnvironmentVariable($name, 'cat')
        }
        if ($mode -eq 'confirm') { $text = __tb_notice $text }
        if ($mode -eq 'run' -and -not (__tb_fits $text)) {
            $first = $text.Trim().Split("`n")[0] -replace '\p{C}', ' ' -replace '^(?=.{61})(.{0,59} )?.*', '$1...'
            $__tb.Unshown, $text = $text, "# $first ($($text.Split("`n").Count) lines, $($text.Length) characters)"
        } elseif ($text.Contains("`r")) {
            $__tb.Unshown = $text # PSReadLine drops each CR
        }
        $editor::Insert($text)
        $editor::GetBufferState([ref]$line, [ref]$null)
        $__tb.Offered = $line
    }
    __tb_history_load
    __tb_report "load;$token"
    if ($mode -eq 'run') { $editor::AcceptLine() }
}

# The host calls these two through aliases, which come before functions of the same name.
# So a theme or a virtual environment can replace the functions, and the hook stays.
function global:__tb_prompt {
    $succeeded = $global:?
    & {
        Microsoft.PowerShell.Core\Set-StrictMode -Off
        # Ctrl-C reaches PowerShell on another thread, so one that has ended a program can come
        # late, and stop this function instead. Nothing is due when PSReadLine only redraws.
        try { if ($__tb.Due) { __tb_end $succeeded } } finally { if ($__tb.Due) { __tb_end $succeeded } }
    }
    if (-not $succeeded) { Microsoft.PowerShell.Utility\Write-Error '' -ErrorAction Ignore } # gives $? back
    & $function:prompt
}

function global:__tb_read_line {
    $succeeded = $global:?
    Microsoft.PowerShell.Core\Set-StrictMode -Off
    if ($__tb.Due) { __tb_end $succeeded } # __tb_prompt was stopped before it began
    # A change of editing mode drops every binding.
    $binding = @{ Chord = $__tb.Key; BriefDescription = 'termbridge'; ScriptBlock = { __tb_load } }
    PSReadLine\Set-PSReadLineKeyHandler @binding
    if ((PSReadLine\Get-PSReadLineOption).EditMode -eq 'Vi') { PSReadLine\Set-PSReadLineKeyHandler @binding -ViMode Command }
    if (-not $succeeded) { Microsoft.PowerShell.Utility\Write-Error '' -ErrorAction Ignore }
    $line = & $function:PSConsoleHostReadLine
    __tb_history_return
    $__tb.Skipped = __tb_history_skips $line
    if ($__tb.Unshown -and ($__tb.Mode -eq 'run' -or $line -ceq $__tb.StandIn)) { $line = $__tb.Unshown }
    if ("$line".Trim()) { __tb_begin $line }
    $__tb.Due = $__tb.Begun -or $__tb.Token
    $line
}

function global:__tb_start([string]$dir, [string]$nonce) {
    $system = [Environment]::OSVersion
    $windows = $system.Platform -eq 'Win32NT'
    $global:__tb = @{
        Dir = $dir; Nonce = $nonce; Hook = "$PID.$([random]::new().Next())"; Due = $true; Windows = $windows; Lent = @{}
        Kind = if ($PSVersionTable.PSVersion.Major -gt 5) { 'pwsh' } else { 'powershell' }
        Key = if ($windows) { 'Ctrl+Alt+Shift+F12' } else { 'F20' }
        Clock = [Diagnostics.Stopwatch]::new()
        Frames = $windows -and $system.Version.Build -lt 26100
        # Windows has no cat, but git and gh take the word to mean no pager.
        Pagers = if ($windows) { 'GIT_PAGER', 'GH_PAGER' } else { -split '@PAGERS@' }
    }
    if ($__tb.Kind -eq 'powershell') {
        try { $__tb.Console = __tb_console_type } catch { } # without a compiler, all else still works
    }
    $env:TERMBRIDGE_HOOK = $__tb.Hook
    __tb_history_add hook
    Microsoft.PowerShell.Utility\Set-Alias prompt __tb_prompt -Scope Global -WhatIf:$false
    Microsoft.PowerShell.Utility\Set-Alias PSConsoleHostReadLine __tb_read_line -Scope Global -WhatIf:$false
}

# In an iTerm2 pane itself, not in another terminal that inherited its variables.
function global:__tb_start_in_pane([string]$panes) {
    if (-not $env:ITERM_SESSION_ID -or $env:TMUX -or $env:STY -or "$env:TERM_PROGRAM" -notin '', 'iTerm.app') { return }
    $dir = "$panes/$($env:ITERM_SESSION_ID -replace '.*:')"
    sh -c 'umask 077 && mkdir -p "$1" && : >>"$1/history" && : >>"$1/variables"' sh $dir
    if ($?) { __tb_start $dir '' }
}

@HISTORY@
@NOTICE@
@START@
