package ptyproc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

// A cmdConsole is cmd on a ConPTY, and all that it has printed.
type cmdConsole struct {
	Console
	printed *testenv.Recording
	t       *testing.T
}

func startCmd(t *testing.T, env ...string) *cmdConsole {
	t.Parallel()
	path := testenv.Shell(t, "cmd")
	console, err := Start(Program{Path: path, Args: []string{path, "/d"}, Env: env, Dir: t.TempDir()}, Size{Cols: 120, Rows: 40})
	if err != nil {
		t.Fatal(err)
	}
	c := &cmdConsole{Console: console, printed: testenv.Record(console), t: t}
	t.Cleanup(func() { _ = c.Close() })
	testenv.WaitFor(t, c.printed.Text, ">")
	return c
}

func (c *cmdConsole) enter(line string) {
	if _, err := c.Write([]byte(line + "\r")); err != nil {
		c.t.Fatal(err)
	}
}

func TestOutputEndsWithTheProgram(t *testing.T) {
	c := startCmd(t)
	c.enter("set /a 6*7& exit 5")
	<-c.printed.Ended
	if status := c.Wait(); status != 5 || !strings.Contains(c.printed.Text(), "42") {
		t.Fatalf("status %d after %q", status, c.printed.Text())
	}
}

func TestShellGetsWhatItsStarterLacks(t *testing.T) {
	c := startCmd(t, "Mine=own", "PATHEXT=.CPL")
	c.enter("echo %MINE%%PATHEXT%")
	testenv.WaitFor(t, func() string { return strings.ToLower(c.printed.Text()) }, "own.com;.exe")
}

func TestEnvironmentIsSortedByName(t *testing.T) {
	got := completeEnv([]string{"zz_b=1", "ZZ1=2", "ZZ=3", "zz=4", "=D:=D:\\x", "=C:=C:\\y"})
	got = slices.DeleteFunc(got, func(entry string) bool { return !strings.ContainsAny(entry[:1], "zZ=") })
	if want := []string{"=C:=C:\\y", "=D:=D:\\x", "zz=4", "ZZ1=2", "zz_b=1"}; !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
}

func TestRequestForWin32InputIsTakenOut(t *testing.T) {
	c := startCmd(t, "REQUEST="+win32Input)
	c.enter("echo %REQUEST%& set /a 6*7")
	if testenv.WaitFor(t, c.printed.Text, "42"); strings.Contains(c.printed.Text(), win32Input) {
		t.Fatalf("got %q", c.printed.Text())
	}
}

func TestDefaultShell(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	t.Setenv("ComSpec", `C:\cmd.exe`)
	if got := LoginShell(); got != `C:\cmd.exe` {
		t.Fatalf("with no PowerShell, got %s", got)
	}
	for _, name := range []string{"powershell.exe", "pwsh.exe"} {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, nil, 0o700); err != nil {
			t.Fatal(err)
		}
		if got := LoginShell(); got != path {
			t.Fatalf("got %s, want %s", got, path)
		}
	}
}
