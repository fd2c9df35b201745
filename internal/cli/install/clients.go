// Package install adds termbridge to an MCP client's config, and takes it out again.
package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// DefaultClient is the client meant when none is named.
const DefaultClient = "claude"

// A Client is a program that starts MCP servers.
type Client struct {
	Name   string // as typed on the command line
	Title  string
	Reload string // what makes it read its config again

	alias      string
	format     format
	needsType  bool // its entries say "type": "stdio"
	strictJSON bool // it reads its config with JSON.parse
	paths      func(User) []string
	limit      timeLimit
	withholds  []string // variables that it passes on only if the entry names them
	needsTrust bool     // it starts servers only in a folder that the user has trusted
}

// Clients returns every client whose config termbridge can edit.
func Clients() []Client {
	usual := jsonFormat{key: "mcpServers"}
	return []Client{
		{
			Name: DefaultClient, alias: "claude-desktop", Title: "Claude Desktop", format: usual, strictJSON: true, paths: desktopPaths,
			Reload: "Quit Claude Desktop fully (closing its window is not enough) and open it again.",
		},
		{
			Name: "claude-code", Title: "Claude Code", format: usual, needsType: true, needsTrust: true,
			// It gets no limit: its desktop app reads the same config, and gives up after 60 s.
			Reload: "Restart Claude Code; /mcp then lists termbridge.",
			paths:  func(u User) []string { return onePath(cmp.Or(u.Getenv("CLAUDE_CONFIG_DIR"), u.Home), ".claude.json") },
		},
		{
			Name: "cursor", Title: "Cursor", format: usual,
			Reload: "Restart Cursor.",
			paths:  func(u User) []string { return onePath(u.Home, ".cursor", "mcp.json") },
		},
		{
			Name: "vscode", alias: "vs-code", Title: "VS Code", format: jsonFormat{key: "servers"}, needsType: true, limit: noLimit,
			Reload: `Restart VS Code, or start termbridge from its "MCP: List Servers" command.`,
			paths:  func(u User) []string { return onePath(u.configDir(), "Code", "User", "mcp.json") },
		},
		{
			Name: "codex", Title: "Codex", format: tomlFormat{}, limit: codexLimit, withholds: codexVariables,
			Reload: "Restart Codex; /mcp then lists termbridge.",
			paths: func(u User) []string {
				return onePath(cmp.Or(u.Getenv("CODEX_HOME"), filepath.Join(u.Home, ".codex")), "config.toml")
			},
		},
		{
			Name: "gemini", alias: "gemini-cli", Title: "Gemini CLI", format: usual, limit: geminiLimit, needsTrust: true,
			Reload: "Restart Gemini CLI; /mcp then lists termbridge.",
			paths: func(u User) []string {
				return onePath(cmp.Or(u.Getenv("GEMINI_CLI_HOME"), u.Home), ".gemini", "settings.json")
			},
		},
	}
}

// ClientNames returns the names that FindClient takes.
func ClientNames() []string {
	var names []string
	for _, c := range Clients() {
		names = append(names, c.Name)
	}
	return names
}

// FindClient returns the client of that name.
func FindClient(name string) (Client, error) {
	for _, c := range Clients() {
		if strings.EqualFold(name, c.Name) || c.alias != "" && strings.EqualFold(name, c.alias) {
			return c, nil
		}
	}
	return Client{}, fmt.Errorf("unknown client %q; choose from %s, or use install --print and paste the entry yourself",
		name, strings.Join(ClientNames(), ", "))
}

// Paths returns the config files that the client may read. They need not exist.
func (c Client) Paths(u User) []string { return c.paths(u) }

// A User is what decides where clients keep their configs.
type User struct {
	OS     string // a GOOS
	Home   string
	Getenv func(string) string
}

// CurrentUser returns the user of this process.
func CurrentUser() (User, error) {
	dir, err := os.UserHomeDir()
	if err != nil {
		return User{}, fmt.Errorf("%w; set it to your home folder, where clients keep their configs", err)
	}
	return User{OS: runtime.GOOS, Home: dir, Getenv: os.Getenv}, nil
}

// configDir is Electron's appData folder.
func (u User) configDir() string {
	switch u.OS {
	case "darwin":
		return filepath.Join(u.Home, "Library", "Application Support")
	case "windows":
		return cmp.Or(u.Getenv("APPDATA"), filepath.Join(u.Home, "AppData", "Roaming"))
	}
	return cmp.Or(u.Getenv("XDG_CONFIG_HOME"), filepath.Join(u.Home, ".config"))
}

// desktopPaths adds the private copy of APPDATA that Windows gives an MSIX install.
// Such an install reads its own file in place of the usual one, but sees the usual one
// until it has its own. Making that file would therefore hide the user's other servers.
func desktopPaths(u User) []string {
	const name = "claude_desktop_config.json"
	usual := filepath.Join(u.configDir(), "Claude", name)
	paths := []string{usual}
	if u.OS != "windows" {
		return paths
	}
	packages := filepath.Join(cmp.Or(u.Getenv("LOCALAPPDATA"), filepath.Join(u.Home, "AppData", "Local")), "Packages")
	installed, _ := os.ReadDir(packages) // absent where there are no MSIX apps
	for _, app := range installed {
		private := filepath.Join(packages, app.Name(), "LocalCache", "Roaming", "Claude", name)
		if strings.HasPrefix(app.Name(), "Claude_") && (exists(private) || !exists(usual)) {
			paths = append(paths, private)
		}
	}
	return paths
}

// onePath joins the elements of a path, and returns it as a list of one.
func onePath(elem ...string) []string { return []string{filepath.Join(elem...)} }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
