//go:build unix

package share_test

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"termbridge/internal/backend/holder"
	"termbridge/internal/sys/ptyproc"
	"termbridge/internal/test/testenv"
	"termbridge/internal/test/testenv/desk"
)

var size = ptyproc.Size{Cols: 100, Rows: 24}

// startupFiles each note that they ran.
var startupFiles = map[string][]string{
	"bash": {".bash_profile", ".bashrc"},
	"zsh":  {".zshenv", ".zprofile", ".zshrc", ".zlogin"},
	"fish": {".config/fish/conf.d/plugin.fish", ".config/fish/config.fish"},
}

func read(h *testenv.Home, name string) string {
	text, _ := os.ReadFile(filepath.Join(h.Dir, name))
	return string(text)
}

func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, out)
	}
	return string(out)
}

// sharing returns a home whose user has run install --share.
func sharing(t *testing.T, shell string) *testenv.Home {
	h := testenv.NewHome(t)
	for _, name := range startupFiles[shell] {
		h.Write(name, read(h, name)+"echo "+filepath.Base(name)+" >>~/ran\n")
	}
	h.Env = append(h.Env, "SHELL="+testenv.Need(t, shell))
	run(t, h.Command("install", "--share"))
	return h
}

func names(h *testenv.Home) func() string {
	return func() string { return "[" + strings.Join(holder.Names(h.Dirs), " ") + "]" }
}

func TestNewTerminalIsShared(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ shell, argv0, ran string }{
		{"bash", "bash", ".bashrc"},
		{"bash", "-bash", ".bashrc .bash_profile"},
		{"zsh", "zsh", ".zshenv .zshrc"},
		{"zsh", "-zsh", ".zshenv .zprofile .zshrc .zlogin"},
		{"fish", "-fish", "plugin.fish config.fish"},
	} {
		t.Run(c.argv0, func(t *testing.T) {
			t.Parallel()
			h := sharing(t, c.shell)
			d := desk.Open(t, h, size, c.argv0)
			d.Press(`echo "in $TERMBRIDGE_SESSION $SHLVL $PWD."; env | grep -c RELAUNCHED` + "\r") // before the first prompt
			d.Sees("in shell 1 " + h.Dir + ".\n0\n")
			if ran := strings.Join(strings.Fields(read(h, "ran")), " "); ran != c.ran {
				t.Errorf("these ran: %s", ran)
			}

			d.AtPrompt()
			h.Serve().Run("mkdir 'a b'; cd 'a b'").Want(t, "state=finished exit=0 session=shell")
			testenv.WaitFor(t, d.Raw, (&url.URL{Path: h.Dir + "/a b"}).EscapedPath()+"\a")

			d.Runs(c.shell)
			d.Runs(`echo "nested $SHLVL"`)
			d.Sees("nested 2")
			testenv.WaitFor(t, names(h), "[shell]")
			d.Runs("exec true")
			d.Runs("exit 7")
			<-d.Exited
			if status := d.Console.Wait(); status != 7 {
				t.Errorf("the terminal's program ended with %d:\n%s", status, d.Text())
			}
		})
	}
}

func TestStaysOut(t *testing.T) {
	t.Parallel()
	for shell, files := range startupFiles {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			h := sharing(t, shell)
			const where = `echo "in <$TERMBRIDGE_SESSION>"`
			probe := exec.Command(shell, "-l", "-c", where)
			probe.Env = h.Env
			if out := run(t, probe); out != "in <>\n" {
				t.Errorf("a script printed %q", out)
			}
			desk.Open(t, h, size, shell, "-i", "-l", "-c", where).Sees("in <>")

			d := desk.Open(t, h, size, "env", "TERMBRIDGE_NO_SHARE=1", shell)
			first := map[string]string{"fish": ".config/fish/conf.d/00-termbridge.fish", "bash": ".bashrc", "zsh": files[0]}[shell]
			d.Runs("export TERMBRIDGE_NO_SHARE= TERMBRIDGE_RELAUNCHED=; source ~/" + first + "; " + where)
			d.Sees("in <>")
			inTmux := desk.Open(t, h, size, "env", "TMUX=/none,1,0", shell)
			inTmux.Runs(where)
			inTmux.Sees("in <>")
			if _, err := os.Stat(h.Dirs.Sessions()); err == nil {
				t.Error("a session was started")
			}
		})
	}
}

func TestFailureLeavesThePlainShell(t *testing.T) {
	t.Parallel()
	for shell := range startupFiles {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			h := sharing(t, shell)
			plain := func(d *desk.Desk) *desk.Desk {
				t.Helper()
				d.Runs(`echo "in <$TERMBRIDGE_SESSION>"`)
				d.Sees("in <>")
				return d
			}

			d := desk.Open(t, h, size, shell)
			d.AtPrompt()
			sum, err := holder.Describe(t.Context(), h.Dirs, "shell")
			if err != nil || syscall.Kill(sum.Holder, syscall.SIGKILL) != nil {
				t.Fatal(err)
			}
			d.Sees("no longer shared")
			plain(d)

			if err := os.RemoveAll(h.Dirs.Sessions()); err != nil {
				t.Fatal(err)
			}
			h.Write(".termbridge/state/sessions", "not a folder")
			plain(desk.Open(t, h, size, shell)).Sees("this terminal is not shared")

			program := h.Write("broken", "#!/bin/sh\necho some junk\n")
			code := ".termbridge/state/share." + shell
			kept := filepath.Join(h.Dirs.State, "bin", "termbridge") // install copies a program that is in a cache
			h.Write(code, strings.NewReplacer(kept, program, testenv.Binary(t), program).Replace(read(h, code)))
			plain(desk.Open(t, h, size, shell))
			if err := os.Remove(program); err != nil {
				t.Fatal(err)
			}
			if text := plain(desk.Open(t, h, size, shell)).Text(); strings.Contains(text, "termbridge") {
				t.Errorf("with termbridge gone, the terminal says:\n%s", text)
			}
		})
	}
}

func TestBashKeepsItsOwnStartupFile(t *testing.T) {
	t.Parallel()
	h := sharing(t, "bash")
	d := desk.Open(t, h, size, "bash", "--rcfile", h.Write("venv", ". ~/.bashrc\nVENV=on\n"))
	d.Runs(`echo "$TERMBRIDGE_SESSION $VENV"`)
	d.Sees("shell on")
}

func TestInitPrintsTheSameCode(t *testing.T) {
	t.Parallel()
	h := testenv.NewHome(t)
	for shell, line := range map[string]string{
		"bash": `eval "$(termbridge init bash --share)"`,
		"zsh":  `source <(termbridge init zsh --share)`,
		"fish": `termbridge init fish --share | source`,
	} {
		file := map[string]string{"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}[shell]
		h.Write(file, strings.Replace(line, "termbridge", testenv.Binary(t), 1)+"\n"+read(h, file))
		d := desk.Open(t, h, size, shell)
		d.Runs(`echo "in <$TERMBRIDGE_SESSION>"`)
		d.Sees("in <shell")
	}
}
