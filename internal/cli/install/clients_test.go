package install

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestPaths(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ client, os, variable, want string }{
		{"claude", "darwin", "XDG_CONFIG_HOME", "/h/Library/Application Support/Claude/claude_desktop_config.json"},
		{"claude", "linux", "", "/h/.config/Claude/claude_desktop_config.json"},
		{"claude", "linux", "XDG_CONFIG_HOME", "/v/Claude/claude_desktop_config.json"},
		{"Claude-Desktop", "windows", "APPDATA", "/v/Claude/claude_desktop_config.json"},
		{"claude-code", "linux", "", "/h/.claude.json"},
		{"claude-code", "linux", "CLAUDE_CONFIG_DIR", "/v/.claude.json"},
		{"cursor", "windows", "APPDATA", "/h/.cursor/mcp.json"},
		{"vscode", "darwin", "", "/h/Library/Application Support/Code/User/mcp.json"},
		{"vscode", "windows", "", "/h/AppData/Roaming/Code/User/mcp.json"},
		{"codex", "linux", "", "/h/.codex/config.toml"},
		{"codex", "linux", "CODEX_HOME", "/v/config.toml"},
		{"gemini", "linux", "", "/h/.gemini/settings.json"},
		{"gemini", "linux", "GEMINI_CLI_HOME", "/v/.gemini/settings.json"},
	} {
		client, err := FindClient(c.client)
		if err != nil {
			t.Fatal(err)
		}
		env := map[string]string{c.variable: "/v"}
		got := client.Paths(User{OS: c.os, Home: "/h", Getenv: func(name string) string { return env[name] }})
		if !slices.Equal(got, []string{filepath.FromSlash(c.want)}) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestMSIX(t *testing.T) {
	t.Parallel()
	u := User{OS: "windows", Home: t.TempDir(), Getenv: func(string) string { return "" }}
	usual := filepath.Join(u.Home, "AppData/Roaming/Claude/claude_desktop_config.json")
	app := filepath.Join(u.Home, "AppData/Local/Packages/Claude_pzs8sxrjxfjjc")
	private := filepath.Join(app, "LocalCache/Roaming/Claude/claude_desktop_config.json")
	for _, step := range []struct {
		made string
		want []string
	}{
		{filepath.Join(app, "..", "Other_1", "x"), []string{usual}},
		{filepath.Join(app, "x"), []string{usual, private}},
		{usual, []string{usual}},
		{private, []string{usual, private}},
	} {
		if err := writeFile(step.made, nil, 0); err != nil {
			t.Fatal(err)
		}
		if got := desktopPaths(u); !slices.Equal(got, step.want) {
			t.Errorf("with %s: got %q, want %q", step.made, got, step.want)
		}
	}
}

func TestLifetime(t *testing.T) {
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	u := User{Home: filepath.Join(dir, "home"), Getenv: func(string) string { return "" }}
	if err := os.Mkdir(u.Home, 0o700); err != nil {
		t.Fatal(err)
	}
	for folder, want := range map[string]lifetime{
		"/usr/local/bin":                 lasting,
		u.Home + "/.local/bin":           lasting,
		u.Home + "/go/bin":               lasting,
		u.Home + "/Downloads/termbridge": temporary,
		dir:                              temporary,
		u.Home + "/Library/Caches/go-build/1f/1f2-d": toolCache,
		"/usr/lib/node_modules/termbridge/bin":       toolCache,
	} {
		if got := lifetimeOf(filepath.Join(folder, "termbridge"), u); got != want {
			t.Errorf("%s: got %d, want %d", folder, got, want)
		}
	}
}
