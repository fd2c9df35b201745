package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"termbridge/internal/test/testenv"
)

// reportInEachFolder loads the hook, and has it report a prompt in each folder. The console's type is
// compiled as for 5.1, and then replaced by one that shows when it is called.
const reportInEachFolder = `& ([scriptblock]::Create([IO.File]::ReadAllText($env:HOOK)))
if (-not (__tb_console_type).GetMethod('EnableVT')) { exit 1 }
class Spy { static [void] EnableVT() { [Console]::Write('<vt>') } }
$__tb.Console = [Spy]
foreach ($folder in $env:FOLDERS.Split('|')) {
    Set-Location -LiteralPath $folder
    __tb_begin 'true'
    __tb_end $true
}`

func TestPowerShellReportsAreShortInAnyFolder(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	hook := Hook{Dir: home.Dir, Nonce: strings.Repeat("5e", 16)}
	file, err := hook.write(PowerShell)
	if err != nil {
		t.Fatal(err)
	}
	var folders []string
	for _, name := range []string{
		strings.Repeat("я", 53), "a" + strings.Repeat("я", 53), "ab" + strings.Repeat("я", 53), "short",
		strings.Repeat("深い 📁;%/", 30), strings.Repeat("plain/", 100),
	} {
		folders = append(folders, filepath.Join(home.Dir, name))
		if err := os.MkdirAll(folders[len(folders)-1], 0o700); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command(testenv.Need(t, "pwsh"), "-NoProfile", "-Command", reportInEachFolder)
	cmd.Env = append(os.Environ(), append(home.Env, "HOOK="+file, "FOLDERS="+strings.Join(folders, "|"))...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}

	var state State
	var reported []string
	for _, match := range regexp.MustCompile("(<vt>)?\x1b](133;T;[^\a]*)\a").FindAllStringSubmatch(string(out), -1) {
		restored, payload := match[1] != "", match[2]
		report, ok := ParseOSC(payload, hook.Nonce)
		if !ok || !restored || len(payload) >= maxReport {
			t.Fatalf("a report of %d characters, with VT processing restored=%v: %s", len(payload), restored, payload)
		}
		state.Apply(report, time.Now())
		if report.Event == EventReady || report.Event == EventPrompt {
			reported = append(reported, state.Cwd)
		}
	}
	if got, want := strings.Join(reported, "\n"), strings.Join(folders, "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
