// Package testenv gives tests a temporary home, the built binary and an MCP client for it.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"termbridge/internal/files/home"
	"termbridge/internal/sys/daemon"
)

// Patience is how long a test waits for a condition. It is generous since CI machines stall.
const Patience = 30 * time.Second

// Root returns the top of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Need returns a program's path. A missing one skips the test, except in CI, where it fails.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Lacks(t, program)
	}
	if runtime.GOOS == "darwin" && path == "/bin/bash" {
		Lacks(t, "a bash newer than Apple's 3.2") // whose hook has no key
	}
	return path
}

// Locale returns a UTF-8 locale that this system has.
func Locale() string {
	if runtime.GOOS == "darwin" {
		return "en_US.UTF-8"
	}
	return "C.UTF-8"
}

// Shell is Need for the shell of a session. Under Wine, TERMBRIDGE_TEST_CMD stands for cmd.
func Shell(t testing.TB, name string) string {
	t.Helper()
	if path := os.Getenv("TERMBRIDGE_TEST_CMD"); name == "cmd" && path != "" {
		return path
	}
	return Need(t, name)
}

// Lacks ends a test that cannot run without something, as Need does.
func Lacks(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing; .ci/run should install it", what)
	}
	t.Skipf("%s is missing; install it to run this test", what)
}

// A Home is a throwaway user.
type Home struct {
	Dir  string // $HOME
	Dirs home.Dirs
	Env  []string // all that its processes get
	// Variant is the termbridge that Command runs.
	Variant
	t testing.TB
}

// PowerShellProfile is where pwsh looks on Unix, from the home.
const PowerShellProfile = ".config/powershell/profile.ps1"

// NewHome makes a home with plain startup files. Its pty sessions end with the test.
func NewHome(t testing.TB) *Home {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	root := filepath.Join(dir, ".termbridge")
	h := &Home{Dir: dir, Dirs: home.Under(root), t: t}
	h.Env = []string{
		"HOME=" + dir, "TERMBRIDGE_HOME=" + root, "PATH=" + os.Getenv("PATH"),
		"TERMBRIDGE_WINDOW=off", // on a Mac, every test would open one
		"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off",
		"GORACE=atexit_sleep_ms=0 halt_on_error=1 log_path='" + filepath.Join(dir, "race") + "'",
	}
	if runtime.GOOS == "windows" {
		// As from a real client, there is no PATHEXT.
		h.Env = append(h.Env, "USERPROFILE="+dir, "APPDATA="+dir+`\AppData\Roaming`, "LOCALAPPDATA="+dir+`\AppData\Local`)
	}
	for _, name := range []string{"SystemRoot", "ComSpec", "TEMP"} {
		if value := os.Getenv(name); value != "" {
			h.Env = append(h.Env, name+"="+value)
		}
	}
	// A login shell's /etc/profile resets PATH.
	path := "PATH='" + os.Getenv("PATH") + "'\n"
	h.Write(".bash_profile", path+". ~/.bashrc\n")
	h.Write(".bashrc", "PS1='$ '\n")
	h.Write(".zshenv", "skip_global_compinit=1\n")
	h.Write(".zshrc", path+"PS1='%% '\n")
	h.Write(".config/fish/config.fish", "set fish_greeting\nfunction fish_prompt; printf '~> '; end\n")
	// With this folder present, fish does not start indexing man pages.
	h.Write(".local/share/fish/generated_completions/.keep", "")
	h.Write(PowerShellProfile, "$env:PATH = '"+os.Getenv("PATH")+"'\nfunction prompt { 'PS> ' }\n")
	t.Cleanup(h.cleanUp)
	return h
}

// MoveRoot gives termbridge's folders another place in the home. Nothing may have been stored yet.
func (h *Home) MoveRoot(name string) {
	root := filepath.Join(h.Dir, name)
	h.Dirs = home.Under(root)
	h.Env = append(slices.DeleteFunc(h.Env, func(entry string) bool { return strings.HasPrefix(entry, "TERMBRIDGE_HOME=") }), "TERMBRIDGE_HOME="+root)
}

func (h *Home) cleanUp() {
	if sessions, _ := os.ReadDir(h.Dirs.Sessions()); len(sessions) > 0 {
		h.Variant = Variant{} // it starts soonest
		if out, err := h.Command("kill", "--all").CombinedOutput(); err != nil {
			h.t.Errorf("kill --all: %v\n%s", err, out)
		}
	}
	h.endPaneHolders()
	races, _ := filepath.Glob(filepath.Join(h.Dir, "race.*"))
	for _, path := range races {
		report, _ := os.ReadFile(path)
		h.t.Errorf("%s", report)
	}
	// A shell within a shell outlives its terminal by a moment, and may still be saving its history.
	Eventually(h.t, "the home to be removed", func() (string, bool) {
		err := os.RemoveAll(h.Dir)
		return fmt.Sprint(err), err == nil || runtime.GOOS == "windows"
	})
}

// endPaneHolders is needed since a holder makes its folder again for as long as its pane's shell takes to end.
func (h *Home) endPaneHolders() {
	panes, _ := os.ReadDir(h.Dirs.Panes()) // most tests have none
	for _, pane := range panes {
		dir := filepath.Join(h.Dirs.Panes(), pane.Name())
		Eventually(h.t, "a pane's holder to end", func() (string, bool) {
			text, _ := os.ReadFile(filepath.Join(dir, "holder.pid"))
			pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
			if err != nil || pid == os.Getpid() || !daemon.Locked(filepath.Join(dir, "holder.lock")) {
				return dir, true
			}
			if holder, err := os.FindProcess(pid); err == nil {
				_ = holder.Kill() // it may just have ended
			}
			return dir, false
		})
	}
}

// Write makes a file under the home, and returns its path.
func (h *Home) Write(name, text string) string {
	h.t.Helper()
	path := filepath.Join(h.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		h.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		h.t.Fatal(err)
	}
	return path
}

// Command returns termbridge with these arguments, to be run in the home.
func (h *Home) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(h.Binary(h.t), args...)
	cmd.Dir, cmd.Env = h.Dir, h.Env
	return cmd
}

// Eventually polls until ok, and on failure shows what it last saw.
func Eventually(t testing.TB, what string, check func() (saw string, ok bool)) {
	t.Helper()
	for began := time.Now(); ; {
		saw, ok := check()
		if ok {
			return
		}
		waited := time.Since(began)
		if waited > Patience {
			t.Fatalf("gave up waiting for %s; last saw:\n%s", what, saw)
		}
		time.Sleep(min(10*time.Millisecond+waited/8, 150*time.Millisecond)) // a long wait leaves the cores to others
	}
}

// WaitFor polls until the text holds want.
func WaitFor(t testing.TB, text func() string, want string) {
	t.Helper()
	Eventually(t, fmt.Sprintf("%q", want), func() (string, bool) {
		saw := text()
		return saw, strings.Contains(saw, want)
	})
}
