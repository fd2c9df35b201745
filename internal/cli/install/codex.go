package install

import (
	"slices"
)

// codexVariables are those that a shell of the agent's needs from the user's terminal, and that tell termbridge
// which terminal is the client's. Codex passes a server only a few others, unless its entry names them.
var codexVariables = []string{
	"SSH_AUTH_SOCK", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS",
	"KUBECONFIG", "AWS_PROFILE", "AWS_REGION", "DOCKER_HOST", "ZDOTDIR",
	"TMUX", "TMUX_PANE", "TMUX_TMPDIR", "TERM_PROGRAM", "ITERM_SESSION_ID", "TERMBRIDGE_SESSION",
}

// Withheld returns the variables that the client would keep from the server that an entry starts.
func (c Client) Withheld(e Entry) []string {
	return slices.DeleteFunc(slices.Clone(c.withholds), func(name string) bool {
		_, set := e.Env[name]
		return set || slices.ContainsFunc(e.EnvVars, func(item any) bool { return namesVariable(item, name) })
	})
}

// namesVariable reads an item of env_vars, which is a name or a table with one.
func namesVariable(item any, name string) bool {
	if table, ok := item.(map[string]any); ok {
		item = table["name"]
	}
	text, _ := item.(string)
	return text == name
}
