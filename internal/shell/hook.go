package shell

import (
	"path/filepath"
)

// A Hook says how the shells of one session report.
type Hook struct {
	// Dir is the session's owner-only folder, which holds the hook and the next command.
	Dir string `json:"dir"`
	// Nonce signs reports in the terminal's stream (ParseOSC). Without one, the hook
	// appends them to ReportFile (ParseReport) and prints a Mark around the agent's commands.
	Nonce string `json:"nonce,omitempty"`
}

// ReportFile is where a hook without a nonce reports, a line at a time.
func (h Hook) ReportFile() string { return filepath.Join(h.Dir, "reports") }

// Launch writes the hook's files, and returns the arguments (from argv[0]) and the
// environment that start the shell at path with its user's startup files, and then the hook.
// A shell that has no hook is started plainly.
func (h Hook) Launch(path string, env []string) (args, newEnv []string, err error) {
	return []string{path}, env, nil
}
