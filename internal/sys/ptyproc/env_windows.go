package ptyproc

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/sys/windows"
)

// completeEnv returns env over the variables that the user logs on with, sorted as CreateProcess
// requires. MCP clients pass on few, and without PATHEXT PowerShell finds no program.
func completeEnv(env []string) []string {
	byName := map[string]string{}
	for _, entry := range slices.Concat(logonEnv(), env) {
		if entry == "" {
			continue
		}
		// A name may start with =, as cmd's note of each drive's folder does.
		rest, value, _ := strings.Cut(entry[1:], "=")
		name := strings.ToUpper(entry[:1] + rest)
		// Claude Desktop has been seen to pass an empty WINDIR, and only .CPL in PATHEXT.
		useless := value == "" || name == "PATHEXT" && !strings.Contains(strings.ToUpper(value), ".EXE")
		if !useless || byName[name] == "" {
			byName[name] = entry
		}
	}
	var sorted []string
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		sorted = append(sorted, byName[name])
	}
	return sorted
}

// logonEnv returns nothing if it fails, and the shell then has what its starter had.
func logonEnv() []string {
	var token windows.Token
	if windows.OpenProcessToken(windows.CurrentProcess(), windows.TOKEN_QUERY|windows.TOKEN_DUPLICATE, &token) != nil {
		return nil
	}
	defer func() { _ = token.Close() }()
	env, _ := token.Environ(false)
	return env
}
