package shell

import (
	"os"
	"path/filepath"
	"strings"
)

// Before each prompt, a hook appends the variables that may hold secrets to this file, so that their values can be
// masked. Nothing else can see a variable that was set after the shell started. An entry is NAME=VALUE and a NUL.
const variablesFile = "variables"

// secretWords are in the names of the variables that a hook writes. Package mask decides which of those are secret.
var secretWords = []string{"PASS", "_PW", "SECRET", "TOKEN", "KEY", "AUTH", "CREDENTIAL", "SALT", "PEPPER", "PSK", "_PAT", "COOKIE"}

// VariablesFile is where Variables are read from.
func (h Hook) VariablesFile() string { return filepath.Join(h.Dir, variablesFile) }

// Variables returns each NAME=VALUE that the session's shells have had under a name that may be secret.
func (h Hook) Variables() []string {
	text, _ := os.ReadFile(h.VariablesFile()) // a shell without a hook has none
	entries := strings.Split(string(text), "\x00")
	return entries[:len(entries)-1]
}
