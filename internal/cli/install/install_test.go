package install_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"termbridge/internal/cli/install"
	"termbridge/internal/test/testenv"
)

type user struct {
	*testenv.Home
	t *testing.T
}

func newUser(t *testing.T) user {
	t.Parallel()
	h := testenv.NewHome(t)
	h.Env = append(h.Env, "USERPROFILE="+h.Dir)
	return user{h, t}
}

// config returns the client's config file, after writing the text to it if there is any.
func (u user) config(client string, text ...string) string {
	c, err := install.FindClient(client)
	if err != nil {
		u.t.Fatal(err)
	}
	path := c.Paths(install.User{OS: runtime.GOOS, Home: u.Dir, Getenv: func(string) string { return "" }})[0]
	if len(text) > 0 {
		u.Write(strings.TrimPrefix(path, u.Dir), text[0])
	}
	return path
}

func (u user) run(args ...string) string {
	u.t.Helper()
	return output(u.t, u.Command(args...))
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, &stderr)
	}
	return string(out)
}

func (u user) fail(args ...string) (stderr string) {
	u.t.Helper()
	_, err := u.Command(args...).Output()
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		u.t.Fatalf("%v: want a failure, got %v", args, err)
	}
	return string(exit.Stderr)
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// entryIn reads a config as its client would, without the code under test.
func entryIn(t *testing.T, client, text string) install.Entry {
	t.Helper()
	var config struct {
		MCPServers map[string]install.Entry `json:"mcpServers" toml:"mcp_servers"`
		Servers    map[string]install.Entry `json:"servers"`
	}
	data := []byte(strings.TrimPrefix(text, "\uFEFF"))
	var err error
	if client == "codex" {
		err = toml.Unmarshal(data, &config)
	} else if data, err = hujson.Standardize(data); err == nil {
		err = json.Unmarshal(data, &config)
	}
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	if client == "vscode" {
		return config.Servers["termbridge"]
	}
	return config.MCPServers["termbridge"]
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func TestEveryClient(t *testing.T) {
	t.Parallel()
	for _, client := range install.ClientNames() {
		t.Run(client, func(t *testing.T) {
			u := newUser(t)
			path := u.config(client)
			args := []string{"install", client, "--hold=5m", "--confirm", "--tools", "terminal, scripts", "--no-mask=false"}

			printed := entryIn(t, client, u.run(append(args, "--print")...))
			u.run("uninstall", client)
			if _, err := os.Stat(path); err == nil {
				t.Fatal("--print or uninstall made the config")
			}

			wantParts(t, u.run(args...), path, "Next:", "doctor")
			first := read(t, path)
			entry := entryIn(t, client, first)
			want := []string{"--confirm", "--hold", "5m", "--no-mask=false", "--tools", "terminal,scripts"}
			if wait, longer := map[string]string{"codex": "4m50s", "gemini": "9m50s", "vscode": "10m"}[client]; longer {
				want = append([]string{"--max-wait", wait}, want...)
			}
			if !slices.Equal(entry.Args, want) || !slices.Equal(printed.Args, want) {
				t.Errorf("args %q, printed %q, want %q", entry.Args, printed.Args, want)
			}
			if !filepath.IsAbs(entry.Command) || entry.Env["TERMBRIDGE_HOME"] != u.Dirs.Config {
				t.Errorf("entry %+v", entry)
			}
			if typed := client == "vscode" || client == "claude-code"; typed != (entry.Type == "stdio") {
				t.Errorf("type %q", entry.Type)
			}

			wantParts(t, u.run(args...), "unchanged")
			if backups, _ := filepath.Glob(path + ".*"); read(t, path) != first || len(backups) > 0 {
				t.Errorf("a second install changed something; backups %q", backups)
			}

			u.run("uninstall", client)
			if text := read(t, path); strings.Contains(text, "termbridge") {
				t.Errorf("uninstall left:\n%s", text)
			}
		})
	}
}

func TestUninstallRestoresTheFile(t *testing.T) {
	t.Parallel()
	const jsonConfig = "// mine\n{\n\t\"z\": 1.50, /* why */\n\t\"mcpServers\": {\n\t\t\"other\": {\"command\": \"x\", \"odd\": 7} // kept\n\t},\n\t\"a\": \"<é>\"\n}\n"
	const tomlConfig = "# mine\nmodel = 'o3' # why\nnote = '''\n[mcp_servers.termbridge]\n'''\n\n[mcp_servers.termbridge2]\ncommand = \"x\"\n"
	for client, clean := range map[string]string{"claude": jsonConfig, "codex": tomlConfig} {
		for name, text := range map[string]string{"clean": clean, "BOM": "\uFEFF" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n")} {
			t.Run(client+"/"+name, func(t *testing.T) {
				u := newUser(t)
				path := u.config(client, text)
				u.run("install", client)
				got := read(t, path)
				if entryIn(t, client, got).Command == "" || name == "CRLF" && strings.Count(got, "\n") != strings.Count(got, "\r\n") {
					t.Errorf("installed:\n%q", got)
				}
				if backup := read(t, path+".termbridge.bak"); backup != text {
					t.Errorf("backup %q", backup)
				}
				u.run("uninstall", client)
				if got := read(t, path); got != text {
					t.Errorf("got  %q\nwant %q", got, text)
				}
			})
		}
	}
}

func TestEmptyFile(t *testing.T) {
	u := newUser(t)
	for _, client := range []string{"gemini", "codex"} {
		for _, text := range []string{"", " \r\n", "\uFEFF"} {
			path := u.config(client, text)
			u.run("install", client)
			if entryIn(t, client, read(t, path)).Command == "" {
				t.Errorf("%s, from %q: no entry", client, text)
			}
		}
	}
}

func TestAnEntrysOwnKeysStay(t *testing.T) {
	u := newUser(t)
	for client, text := range map[string]string{
		"cursor": `{"mcpServers": {"termbridge": {"command": "old", "args": ["--confirm"], "env": {"MINE": "1"}, "timeout": 90}}}`,
		"codex":  "[mcp_servers.termbridge]\ncommand = 'old'\nargs = ['--confirm']\nenv = { MINE = '1' }\ntimeout = 90\n",
	} {
		path := u.config(client, text)
		wantParts(t, u.run("install", client), "Updated", "arguments were: --confirm")
		wantParts(t, read(t, path), "timeout")
		if e := entryIn(t, client, read(t, path)); e.Command == "old" || slices.Contains(e.Args, "--confirm") || e.Env["MINE"] != "1" || len(e.Env) != 2 {
			t.Errorf("%s: %+v", client, e)
		}
	}
}

func TestOddEntriesAreNoObstacle(t *testing.T) {
	u := newUser(t)
	for client, text := range map[string]string{
		"cursor": `{"mcpServers": {"other": {"command": "iterm-mcp", "env": {"PORT": 80}}, "termbridge": {"args": "oops"}}}`,
		"codex":  "[mcp_servers]\nother = { command = 'iterm-mcp', env.PORT = 80 }\ntermbridge.args = 'oops'\n",
	} {
		path := u.config(client, text)
		wantParts(t, u.run("install", client), "Updated", `"other" runs iterm-mcp`)
		if got := read(t, path); strings.Contains(got, "oops") || !strings.Contains(got, "PORT") {
			t.Errorf("installed:\n%s", got)
		}
	}
}

func TestModeAndSymlinkStay(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	u := newUser(t)
	for _, client := range []string{"claude", "codex"} {
		link, target := u.config(client, ""), u.Write("dotfiles/"+client, "")
		for _, err := range []error{os.Remove(link), os.Symlink(target, link), os.Chmod(target, 0o640)} {
			if err != nil {
				t.Fatal(err)
			}
		}
		u.run("install", client)
		info, _ := os.Stat(target)
		if to, _ := os.Readlink(link); to != target || info.Mode() != 0o640 || entryIn(t, client, read(t, target)).Command == "" {
			t.Errorf("%s: link to %q, mode %v", client, to, info.Mode())
		}
		if err := os.Chmod(target, 0o440); err != nil {
			t.Fatal(err)
		}
		wantParts(t, u.fail("uninstall", client), "read-only")
	}
}

func TestBadFileIsNamedAndLeft(t *testing.T) {
	u := newUser(t)
	for _, c := range []struct{ client, text string }{
		{"claude", "{\n\"mcpServers\": {\n\"a\": oops}}"},
		{"claude", "{\n\n\"mcpServers\": []}"},
		{"codex", "a = 1\n\nb = = 2\n"},
		{"codex", "[x]\na = 1\na = 2\n"},
		{"codex", "\n\nmcp_servers = 3\n"},
		{"codex", "\n\n# caf\xe9\n"},
	} {
		path := u.config(c.client, c.text)
		for _, verb := range []string{"install", "uninstall"} {
			stderr := u.fail(verb, c.client)
			if !strings.Contains(stderr, path+": line 3") {
				t.Errorf("%s on %q does not name line 3: %s", verb, c.text, stderr)
			}
		}
		if others, _ := filepath.Glob(path + "?*"); read(t, path) != c.text || len(others) > 0 {
			t.Errorf("%q was not left alone; beside it: %q", c.text, others)
		}
	}
}

func TestWhatEditorsLeaveInTOMLIsNamed(t *testing.T) {
	u := newUser(t)
	for text, want := range map[string]string{
		"\uFEFFa = 1\nb = “c”\n": "line 2, column 5: a curly quote", "a =\u00a01\n": "no-break space", "a = 1\rb = 2\r": "CR alone",
	} {
		u.config("codex", text)
		wantParts(t, u.fail("install", "codex"), want, "--print")
	}
}

func TestAConfigThatTheClientMayRefuse(t *testing.T) {
	u := newUser(t)
	for _, c := range []struct {
		client, text string
		loose        bool
	}{{"claude", "\uFEFF{}", true}, {"claude", "{} // mine", true}, {"claude", "", false}, {"vscode", "{} // mine", false}} {
		u.config(c.client, c.text)
		if out := u.run("install", c.client); strings.Contains(out, "not plain JSON") != c.loose {
			t.Errorf("%+v:\n%s", c, out)
		}
	}
}

func TestUninstallPointsOutARenamedEntry(t *testing.T) {
	u := newUser(t)
	u.config("cursor", `{"mcpServers": {"iterm-mcp": {"command": "termbridge"}}}`)
	if out := u.run("uninstall", "cursor"); !strings.Contains(out, `"iterm-mcp" starts termbridge`) || strings.Contains(out, "is not in") {
		t.Errorf("got:\n%s", out)
	}
}

func TestBadArguments(t *testing.T) {
	u := newUser(t)
	u.Write("app/package.json", "{}")
	wantParts(t, u.fail("install", "claude", u.Write("app/other.json", "{}")), "neither a package.json")
	wantParts(t, u.fail("install", "app"), "termbridge install claude app")
	wantParts(t, u.fail("install", "--nope"), "see termbridge install --help")
	wantParts(t, u.fail("uninstall", "a", "b"), "see termbridge uninstall --help")
	wantParts(t, u.fail("install", "emacs"), "emacs", "claude-code")
	wantParts(t, u.fail("install", "--backend", "x"), "back end")
	wantParts(t, u.fail("install", "--shell", "no-such-shell"), "no-such-shell")
	wantParts(t, u.fail("install", "claude", "."), "package.json")
	if _, err := os.Stat(u.config("claude")); err == nil {
		t.Error("a config was written")
	}
}

func TestPathsBecomeAbsolute(t *testing.T) {
	u := newUser(t)
	shell := u.Write("bin/shell.exe", "")
	u.Env = append(u.Env, "PATH="+filepath.Dir(shell))
	app := filepath.Dir(u.Write("my app/package.json", "{}"))
	entry := entryIn(t, "claude", u.run("install", "claude", "my app", "--shell", "shell.exe", "--print"))
	if want := []string{"--shell", shell, app}; !slices.Equal(entry.Args, want) {
		t.Errorf("args %q, want %q", entry.Args, want)
	}
}

func TestNextStepsFitTheBackEnd(t *testing.T) {
	u := newUser(t)
	wantParts(t, u.run("install", "--backend", "pty"), "attach", "doctor --backend pty")
	wantParts(t, u.run("install", "--backend", "iterm"), "control iTerm", "doctor --backend iterm")
}

func TestNextStepsFitTheTools(t *testing.T) {
	u := newUser(t)
	wantParts(t, u.run("install"), "run ls")
	wantParts(t, u.run("install", "--read-only"), "what is in my terminal")
	out, err := u.Command("install", "--tools", "scripts").CombinedOutput()
	if err != nil {
		t.Fatal(err)
	}
	wantParts(t, string(out), "list my package's scripts", "install claude PACKAGE --tools scripts")
}

func TestReplacedServersAsTheirManualsSetThemUp(t *testing.T) {
	u := newUser(t)
	u.config("claude-code", `{"mcpServers": {
		"smart-shell": {"command": "npx", "args": ["tsx", "src/server.ts"]},
		"global": {"command": "smart-shell"},
		"mcp-npm-scripts": {"command": "termbridge", "args": ["/src/mcp-npm-scripts"]}},
		"projects": {"app": {"mcpServers": {"term": {"command": "npx", "args": ["iterm-mcp"]}}}}}`)
	out := u.run("install", "claude-code")
	wantParts(t, out, `"smart-shell" runs smart-shell-mcp`, `"global" runs smart-shell-mcp`, `"term" of the project app runs iterm-mcp`)
	if strings.Contains(out, "runs mcp-npm-scripts") {
		t.Errorf("an entry that has been switched was taken for the old server:\n%s", out)
	}
}

func TestReplacedServersAreNoticed(t *testing.T) {
	u := newUser(t)
	path := u.config("claude", `{"mcpServers": {
		"term": {"command": "npx", "args": ["-y", "iterm-mcp"]},
		"shell": {"command": "node", "args": ["/src/smart-shell-mcp/dist/server.js"], "env": {"KEY": "hunter2"}},
		"scripts": {"command": "mcp-npm-scripts"},
		"files": {"command": "npx", "args": ["server-filesystem"]}}}`)
	out := u.run("install")
	wantParts(t, out, `"term" runs iterm-mcp`, `"shell" runs smart-shell-mcp`, `"scripts" runs mcp-npm-scripts`, "--tools scripts", "env block")
	if strings.Contains(out, `"files"`) || strings.Contains(out, "hunter2") {
		t.Errorf("said too much:\n%s", out)
	}
	wantParts(t, read(t, path), "iterm-mcp", "smart-shell-mcp", "mcp-npm-scripts")
}

func TestEntryOutlivesAPassingBinary(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{".npm/_npx/1a2b/node_modules/termbridge-linux-x64/bin", "go-build123/b001/exe", "Downloads"} {
		t.Run(folder, func(t *testing.T) {
			u := newUser(t)
			binary := testenv.Binary(t)
			cmd := u.Command("install")
			cmd.Path = filepath.Join(u.Dir, folder, filepath.Base(binary))
			func() {
				// A process forked meanwhile would hold the file open for writing, and it would not run.
				syscall.ForkLock.RLock()
				defer syscall.ForkLock.RUnlock()
				u.Write(filepath.Join(folder, filepath.Base(binary)), read(t, binary))
			}()
			output(t, cmd)
			if err := os.Remove(cmd.Path); err != nil {
				t.Fatal(err)
			}

			kept := entryIn(t, "claude", read(t, u.config("claude"))).Command
			again := u.Command("install")
			again.Path = kept
			wantParts(t, output(t, again), "unchanged")
		})
	}
}
