package install

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// serverName is what clients call us. Gemini CLI allows no underscore in it.
const serverName = "termbridge"

// An Entry tells a client how to start a server.
type Entry struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`

	EnvVars        []any `json:"env_vars,omitempty"`         // Codex's: the variables to pass on
	ToolTimeoutSec any   `json:"tool_timeout_sec,omitempty"` // Codex's
	Timeout        any   `json:"timeout,omitempty"`          // Gemini CLI's, in milliseconds
}

// program returns the command's name, without its folder or extension.
func (e Entry) program() string {
	return strings.ToLower(strings.TrimSuffix(filepath.Base(e.Command), filepath.Ext(e.Command)))
}

// Setting returns the value that the entry gives one of the server's flags, as such or as a variable.
func (e Entry) Setting(flag string) string {
	value := e.Env["TERMBRIDGE_"+strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))]
	for i, arg := range e.Args {
		if text, ok := strings.CutPrefix(arg, "--"+flag+"="); ok {
			value = text
		} else if arg == "--"+flag && i+1 < len(e.Args) {
			value = e.Args[i+1]
		}
	}
	return value
}

// startsUs reports whether the command is termbridge, or a package runner that is given it.
func (e Entry) startsUs() bool {
	program := e.program()
	if slices.Contains([]string{"npx", "bunx", "pnpm", "cmd"}, program) {
		return slices.ContainsFunc(e.Args, func(arg string) bool { return arg == serverName || strings.HasPrefix(arg, serverName+"@") })
	}
	return program == serverName
}

// A field is a value that install owns, under its keys within the entry.
// Whatever else an entry holds is the user's.
type field struct {
	key   []string
	value any
}

// moreItems is the value of a field that adds to a list, and leaves what is there as it was written.
type moreItems []any

// fit adds to e what the client needs to be told, keeping what the user has set in the old entry.
func (c Client) fit(e, old Entry) Entry {
	e.EnvVars = slices.Clone(old.EnvVars)
	for _, name := range c.Withheld(old) {
		e.EnvVars = append(e.EnvVars, name)
	}
	if c.limit.setting == codexLimit.setting {
		e.ToolTimeoutSec = int(c.limit.usual.Seconds()) // older versions allow only 60 or 120 s unless told
	}
	return c.withWait(e, old)
}

// changes returns the fields that turn old into e.
func (e Entry) changes(old Entry) []field {
	var fields []field
	if e.Type != "" && e.Type != old.Type {
		fields = append(fields, field{[]string{"type"}, e.Type})
	}
	if e.Command != old.Command {
		fields = append(fields, field{[]string{"command"}, e.Command})
	}
	if old.Args == nil || !slices.Equal(e.Args, old.Args) {
		fields = append(fields, field{[]string{"args"}, e.Args})
	}
	if len(e.EnvVars) > len(old.EnvVars) {
		fields = append(fields, field{[]string{"env_vars"}, moreItems(e.EnvVars[len(old.EnvVars):])})
	}
	if e.ToolTimeoutSec != nil && old.ToolTimeoutSec == nil {
		fields = append(fields, field{[]string{"tool_timeout_sec"}, e.ToolTimeoutSec})
	}
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		if e.Env[name] != old.Env[name] {
			fields = append(fields, field{[]string{"env", name}, e.Env[name]})
		}
	}
	return fields
}

// FolderVariables returns those of the user's variables that move termbridge's folders. Clients
// do not pass them on, and without them the server would not find the user's sessions.
func FolderVariables(u User) map[string]string {
	env := map[string]string{}
	for _, name := range []string{"TERMBRIDGE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"} {
		value := u.Getenv(name)
		if name == "TERMBRIDGE_HOME" && value != "" {
			value, _ = filepath.Abs(value) // empty if it fails, and then home.Find has failed too
		}
		if filepath.IsAbs(value) {
			env[name] = value
		}
	}
	return env
}
