# Variables that may hold secrets go to the session's folder whenever one changes. variables.go has the reason and the format.
function global:__tb_note_variables {
    $file, $secret, $entries = "$($__tb.Dir)/variables", '^(?!_|.*PATH$).*(@WORDS@)', ''
    if (-not [IO.File]::Exists($file)) { return }
    $values = @(foreach ($name in @([Environment]::GetEnvironmentVariables().Keys) -match $secret) {
        @{ Name = $name; Value = [Environment]::GetEnvironmentVariable($name) }
    }) + @(Microsoft.PowerShell.Utility\Get-Variable -Scope Global -Name ('@WORDS@'.Split('|') -replace '^|$', '*'))
    foreach ($variable in $values) {
        $value = $variable.Value
        if ($value -is [string] -and $value.Length -ge @SHORTEST@ -and $value.Length -le @LONGEST@) { $entries += "$($variable.Name)=$value`0" }
    }
    if (-not $entries -or $entries -ceq $__tb.Variables) { return }
    $__tb.Variables, $__tb.Notes = $entries, ([int]$__tb.Notes + 1)
    # A server may be reading the file, and on Windows a writer must say that it allows that.
    $stream = [IO.File]::Open($file, $(if ($__tb.Notes % @MOST_NOTES@) { 'Append' } else { 'Truncate' }), 'Write', 'ReadWrite')
    $bytes = [Text.Encoding]::UTF8.GetBytes($entries)
    try { $stream.Write($bytes, 0, $bytes.Length) } finally { $stream.Dispose() }
}
