//go:build unix

package doctor_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"termbridge/internal/cli/install"
	"termbridge/internal/test/standin"
	"termbridge/internal/test/testenv"
)

type user struct {
	*testenv.Home
	t *testing.T
}

func newUser(t *testing.T) user {
	t.Parallel()
	h := testenv.NewHome(t)
	h.Env = append(h.Env, "SHELL="+testenv.Need(t, "bash"), "TERMBRIDGE_BACKEND=pty", "TMPDIR="+filepath.Dir(h.Write("scratch/.keep", "")))
	return user{h, t}
}

func (u user) must(args ...string) {
	u.t.Helper()
	if out, err := u.Command(args...).CombinedOutput(); err != nil {
		u.t.Fatalf("%v: %v\n%s", args, err, out)
	}
}

// doctor checks the exit status, and that each pattern matches from the start of a line.
func (u user) doctor(args []string, status int, patterns ...string) string {
	u.t.Helper()
	cmd := u.Command(append([]string{"doctor"}, args...)...)
	out, _ := cmd.CombinedOutput()
	report := string(out)
	if got := cmd.ProcessState.ExitCode(); got != status {
		u.t.Errorf("status %d, want %d", got, status)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)^" + pattern).MatchString(report) {
			u.t.Errorf("no line matches %q", pattern)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(u.Dir, "scratch", "termbridge*")); len(left) > 0 || strings.Contains(report, u.Dir) {
		u.t.Errorf("it shows the home, or left %q", left)
	}
	u.t.Log("\n" + report)
	return report
}

func (u user) configure(entries map[string]install.Entry) {
	text, err := json.Marshal(map[string]any{"mcpServers": entries})
	if err != nil {
		u.t.Fatal(err)
	}
	u.Write(".cursor/mcp.json", string(text))
}

func TestNothingSetUpIsNoFailure(t *testing.T) {
	u := newUser(t)
	u.doctor(nil, 0, `- +Claude Desktop: no config at ~/`, `warn +Clients: .*\n +Fix: .*termbridge install`, `ok +Back end: pty, because`)
	if _, err := os.Stat(u.Dirs.State); err == nil {
		t.Error("it made the state folder")
	}
}

func TestInstalledClientsStart(t *testing.T) {
	u := newUser(t)
	u.must("install")
	u.must("install", "codex", "--confirm")
	u.must("pause")
	u.Write("package.json", `{"scripts": {"a": "true", "b": "true"}}`)
	u.doctor([]string{"--confirm"}, 0,
		`ok +Claude Desktop: .* starts termbridge \S+ with \d\d tools`, `ok +Codex: .*--confirm`,
		`warn +Pause: .*\n +Fix: .*resume`, `ok +package.json: ~/package.json; packages: 1, scripts: 2`, `ok +Shell in a pty`)
}

func TestCodexEntryThatDoesNotFit(t *testing.T) {
	u := newUser(t)
	u.Env = append(u.Env, "KUBECONFIG=/cluster")
	u.Write(".codex/config.toml", fmt.Sprintf("[mcp_servers.termbridge]\ncommand = %q\nargs = ['--max-wait', '5m']\n", testenv.Binary(t)))
	u.doctor(nil, 0, `warn +Codex: it does not pass on KUBECONFIG\n +Fix: .*install codex`, `warn +Codex: .*--max-wait.*\n +Fix: .*tool_timeout_sec`, `ok +Jobs`)
}

func TestShells(t *testing.T) {
	t.Parallel()
	for shell, want := range map[string]string{"bash": "the hook loaded", "zsh": "the hook loaded", "fish": "the hook loaded", "dash": "no hook"} {
		t.Run(shell, func(t *testing.T) {
			newUser(t).doctor([]string{"--shell", testenv.Need(t, shell)}, 0, `ok +Shell in a pty: .*`+want)
		})
	}
}

func TestBrokenShells(t *testing.T) {
	u := newUser(t)
	u.doctor([]string{"--shell", "/no/such/shell"}, 1, `FAIL +Shell in a pty: .*/no/such/shell.*--shell`)
	u.Write(".bashrc", "echo hunter2; exit 3\n")
	if report := u.doctor(nil, 1, `FAIL +Shell in a pty: .*\n +Fix: .*startup file`); strings.Contains(report, "hunter2") {
		t.Error("it shows the screen")
	}
}

func TestEntries(t *testing.T) {
	u := newUser(t)
	binary, env := testenv.Binary(t), map[string]string{"TERMBRIDGE_HOME": u.Dirs.Config}
	u.Env = append(u.Env, "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
	u.configure(map[string]install.Entry{
		"termbridge": {Command: "/gone/termbridge"},
		"flag":       {Command: binary, Args: []string{"--no-such-flag"}},
		"silent":     {Command: u.Write("silent/termbridge", "#!/bin/sh\necho \"bad $KEY\" >&2\n"), Env: map[string]string{"KEY": "hunter2"}},
		"chatty":     {Command: u.Write("chatty/termbridge", "#!/bin/sh\necho hunter2\n")},
		"bare":       {Command: "termbridge", Env: env},
		"apart":      {Command: binary},
		"variables":  {Command: "${userHome}/termbridge"},
		"renamed":    {Command: binary, Env: env},
		"old":        {Command: "npx", Args: []string{"iterm-mcp"}},
		"foreign":    {Command: u.Write("foreign", "#!/bin/sh\ntouch \"$HOME/started\"\n"), Args: []string{"hunter2"}},
	})
	report := u.doctor(nil, 1,
		`FAIL +Cursor: "termbridge" .*/gone/termbridge.*\n +Fix: .*termbridge install cursor`,
		`FAIL +Cursor: "flag" .*no-such-flag`, `FAIL +Cursor: "silent" .*bad \$KEY`, `FAIL +Cursor: "chatty" .*other than MCP`,
		`warn +Cursor: "bare" .*PATH`, `warn +Cursor: "apart" .*TERMBRIDGE_HOME`, `- +Cursor: "variables"`, `ok +Cursor: "renamed"`,
		`warn +Cursor: iterm-mcp`, `Checks that failed: 4`)
	if _, err := os.Stat(filepath.Join(u.Dir, "started")); err == nil || strings.Contains(report, "hunter2") {
		t.Error("it started another server, or shows a secret")
	}
}

func TestAnEntrysOwnSettingsAreChecked(t *testing.T) {
	u := newUser(t)
	binary, env := testenv.Binary(t), map[string]string{"TERMBRIDGE_HOME": u.Dirs.Config}
	u.configure(map[string]install.Entry{
		"gone":  {Command: binary, Args: []string{"--shell", "/no/such/shell"}, Env: env},
		"sh":    {Command: binary, Args: []string{"--shell=" + testenv.Need(t, "dash")}, Env: env},
		"iterm": {Command: binary, Args: []string{"--backend", "iterm"}, Env: env},
	})
	u.doctor(nil, 1, `FAIL +Cursor's shell: .*/no/such/shell`, `ok +Cursor's shell`, `warn +Cursor: .*iTerm2.*\n +Fix: .*--backend iterm`)
}

func TestAConfigThatIsNotPlainJSON(t *testing.T) {
	u := newUser(t)
	u.must("install")
	path := install.Clients()[0].Paths(install.User{OS: runtime.GOOS, Home: u.Dir, Getenv: func(string) string { return "" }})[0]
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	u.Write(strings.TrimPrefix(path, u.Dir), "\uFEFF"+string(text))
	u.doctor(nil, 0, `warn +Claude Desktop: .*not plain JSON.*\n +Fix: .*byte order mark`)
}

func TestEveryProjectsCommandsAreChecked(t *testing.T) {
	u := newUser(t)
	u.Write("src/project-commands.json", `{"version": "1", "default": {"a": "b"}}`)
	u.doctor(nil, 0, `ok +project-commands.json: ~/src/project-commands.json`, `- +command-map.json: none`)
	u.Write("src/project-commands.json", `{"default": {"a": "b"}, "api": {"test": ["pytest"]}}`)
	u.doctor(nil, 1, `FAIL +project-commands.json: .*column 41: the command "test"`)
}

func TestBrokenFiles(t *testing.T) {
	u := newUser(t)
	var patterns []string
	for _, name := range []string{".gemini/settings.json", "package.json", "src/project-commands.json", ".termbridge/command-map.json"} {
		u.Write(name, "{\n\"key\": hunter2}")
		patterns = append(patterns, fmt.Sprintf(`FAIL .*~/%s: line 2.*\n +Fix: `, name))
	}
	u.Write(".termbridge/state", "not a folder")
	if report := u.doctor(nil, 1, append(patterns, `FAIL +State folder: .*\n +Fix: .*TERMBRIDGE_HOME`)...); strings.Contains(report, "hunter2") {
		t.Error("it quotes a file")
	}
}

func TestOpenStateFolder(t *testing.T) {
	u := newUser(t)
	if err := os.Chmod(filepath.Dir(u.Write(".termbridge/state/x", "")), 0o777); err != nil {
		t.Fatal(err)
	}
	u.doctor(nil, 1, `FAIL +State folder: .*other users.*\n +Fix: chmod 700`)
}

func TestITerm(t *testing.T) {
	u := newUser(t)
	app := standin.Start(t, u.Home, testenv.Need(t, "zsh"))
	app.SetVersion("3.7.1")
	app.NewWindow()
	iterm := []string{"--backend", "iterm"}
	u.doctor(iterm, 0, `ok +Automation permission`, `ok +iTerm2 version: \d`, `ok +Shell in iTerm2: zsh .*the hook loaded`,
		`ok +Output in iTerm2`, `ok +Text to /dev/tty`, `ok +Waking zsh`,
		`ok +iTerm2 tab in the background: .*within \d{4,} ms`, `ok +Output in a pane of the agent's`)
	if panes := app.Panes(); len(panes) != 1 {
		t.Errorf("%d panes are open, want only the user's", len(panes))
	}

	app.Fail(-1743)
	u.doctor(iterm, 1, `FAIL +Automation permission: .*System Settings`)
}
