package install_test

import (
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func TestMaxWaitFitsTheClient(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		client, config string
		flags          []string
		want, says     string
	}{
		"its desktop app stops at 60 s": {client: "claude-code", says: "trust"},
		"Gemini":                        {client: "gemini", want: "--max-wait 9m50s", says: "trust"},
		"Gemini's own limit":            {client: "gemini", config: `{"mcpServers":{"termbridge":{"timeout":30000}}}`, want: "--max-wait 20s"},
		"Codex's own limit":             {client: "codex", config: "[mcp_servers.termbridge]\ntool_timeout_sec = 120\n", want: "--max-wait 1m50s"},
		"a quoted limit":                {client: "gemini", config: `{"mcpServers":{"termbridge":{"timeout":"30000"}}}`, want: "--max-wait 20s"},
		"a very short limit":            {client: "codex", config: "[mcp_servers.termbridge]\ntool_timeout_sec = 8.0\n", want: "--max-wait 4s"},
		"the user's variable":           {client: "vscode", config: `{"servers":{"termbridge":{"env":{"TERMBRIDGE_MAX_WAIT":"1m"}}}}`},
		"the user's flag":               {client: "vscode", flags: []string{"--max-wait=1h"}, want: "--max-wait 1h"},
		"a flag past the limit":         {client: "codex", flags: []string{"--max-wait=20m"}, want: "--max-wait 20m", says: "raise tool_timeout_sec"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			path := u.config(c.client, c.config)
			wantParts(t, u.run(append([]string{"install", c.client}, c.flags...)...), c.says)
			if got := strings.Join(entryIn(t, c.client, read(t, path)).Args, " "); got != c.want {
				t.Errorf("args %q, want %q", got, c.want)
			}
		})
	}
}

func TestCodexIsToldWhichVariablesToPassOn(t *testing.T) {
	u := newUser(t)
	path := u.config("codex", `[mcp_servers.termbridge]
args = ["--confirm"]
env_vars = [
  "MINE", # my reason
  "DISPLAY", { name = "TMUX", source = "local" } # no comma
]
`)
	if out := u.run("install", "codex", "--confirm"); strings.Contains(out, "replaced") {
		t.Errorf("no argument was lost, but:\n%s", out)
	}
	text := read(t, path)
	var config struct {
		Servers map[string]struct {
			EnvVars []any   `toml:"env_vars"`
			Timeout float64 `toml:"tool_timeout_sec"`
		} `toml:"mcp_servers"`
	}
	if err := toml.Unmarshal([]byte(text), &config); err != nil {
		t.Fatal(err)
	}
	entry := config.Servers["termbridge"]
	if entry.Timeout != 300 || entry.EnvVars[0] != "SSH_AUTH_SOCK" {
		t.Errorf("got:\n%s", text)
	}
	for _, once := range []string{`"MINE", # my reason`, `"DISPLAY"`, `"local"`, "'KUBECONFIG'", "'XDG_RUNTIME_DIR'"} {
		if strings.Count(text, once) != 1 {
			t.Errorf("want %s once in:\n%s", once, text)
		}
	}
	if strings.Contains(text, "'DISPLAY'") || strings.Contains(text, "'TMUX'") {
		t.Errorf("a variable is listed twice:\n%s", text)
	}
	wantParts(t, u.run("install", "codex", "--confirm"), "unchanged")
}
