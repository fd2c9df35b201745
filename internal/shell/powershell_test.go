package shell

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"unicode"

	"termbridge/internal/test/testenv"
)

func TestPowerShellPrompts(t *testing.T) {
	for line, want := range map[string]Kind{
		"pwsh": PowerShell, "-pwsh -NoLogo -wd /src": PowerShell, "pwsh -noe -c setup": PowerShell, "powershell.exe -ep Bypass": WindowsPS,
		"pwsh build.ps1": "", "pwsh -NoProfile -c ls": "", "pwsh -File a.ps1 -NoExit": "", "pwsh -ec AAAA": "",
	} {
		if got := Interactive(strings.Fields(line)); got != want {
			t.Errorf("%s is %q, want %q", line, got, want)
		}
	}
}

// newerSyntax prints what 5.1 could not parse, or would read differently, in a file.
const newerSyntax = `$tokens = $faults = $null
$null = [Management.Automation.Language.Parser]::ParseFile($env:FILE, [ref]$tokens, [ref]$faults)
$faults.Message
($tokens | Where-Object { $_.Kind -match '^(AndAnd|OrOr|Question|Clean$)' -or $_.Text -cmatch '` + "`" + `[eu]|^\$Is(Windows|Linux|MacOS)' }).Text`

func TestPowerShellHookKeepsToVersion5(t *testing.T) {
	t.Parallel()
	hook, err := Init(WindowsPS, `C:\panes`)
	if err != nil || strings.ContainsFunc(hook, func(r rune) bool { return r > unicode.MaxASCII }) {
		t.Fatal("the hook is not ASCII", err)
	}
	home := testenv.NewHome(t)
	cmd := exec.Command(testenv.Need(t, "pwsh"), "-NoProfile", "-Command", newerSyntax)
	cmd.Env = append(os.Environ(), append(home.Env, "FILE="+home.Write("hook.ps1", hook+"\n$a ?? 1; b && c"))...)
	// Only the line that was added may show.
	if out, err := cmd.CombinedOutput(); err != nil || strings.Join(strings.Fields(string(out)), " ") != "?? &&" {
		t.Fatalf("%v: %s", err, out)
	}
}
