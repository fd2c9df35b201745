package commands

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"termbridge/internal/shell"
)

// TestMain lets the test binary stand in for a project's program.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "show" {
		dir, _ := os.Getwd()
		fmt.Print(filepath.Base(dir), "|", os.Getenv("V"), "|", bracketed(os.Args[2:]))
		os.Exit(7)
	}
	m.Run()
}

func TestPlansInCmd(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	dir := tree(t, files{"my api/file": "", "show.cmd": `@"` + self + `" show %*` + "\r\n"})
	words := []string{"a b", "", "a&b", "a^b", "(c)|<d>", `e\ f\`, `"q"`}
	for name, c := range map[string]struct {
		command string
		args    []string
		o       Options
		want    string
	}{
		"a program":    {self + " show", words, Options{}, "||" + bracketed(words)},
		"a batch file": {`.\show.cmd`, words, Options{}, "||" + bracketed(words)},
		"percent":      {self + " show", []string{"%PATH%", "50% off"}, Options{}, "||[%PATH%][50% off]"},
		"variable":     {self + " show", []string{"x"}, Options{Env: map[string]string{"V": "80"}}, "|80|[x]"},
		"folder":       {self + " show", words, Options{Cwd: "my api", Env: map[string]string{"V": "a&b"}}, "my api|a&b|" + bracketed(words)},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := plan(c.command, nil, c.args, c.o, shell.Target{Kind: shell.Cmd, Cwd: dir})
			must(t, err)
			cmd := exec.Command("cmd")
			cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{CmdLine: `cmd /d /s /c "` + p.Line + `"`}
			out, _ := cmd.CombinedOutput()
			if !strings.HasSuffix(string(out), c.want) || cmd.ProcessState.ExitCode() != 7 {
				t.Errorf("%s\ngave %s (exit %d)\nwant %s", p.Line, out, cmd.ProcessState.ExitCode(), c.want)
			}
		})
	}
}
