package holder

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"termbridge/internal/shell"
	"termbridge/internal/sys/ptyproc"
)

// findShell returns the full path of the shell that was asked for, or else of the user's.
func findShell(asked string, env environment) (string, error) {
	name := asked
	if name == "" && runtime.GOOS != "windows" { // where only Git Bash and its like set SHELL
		name = env.get("SHELL")
	}
	if name == "" {
		name = ptyproc.LoginShell()
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("the shell %s does not exist or cannot be run; name another with --shell", name)
	}
	return filepath.Abs(path)
}

// drivable returns the shell at path, or else its StandIn.
func drivable(path string) (_, notice string) {
	if shell.KindOf(path) != "" || isScript(path) {
		return path, ""
	}
	return StandIn(path)
}

// StandIn returns a shell that the agent can use in place of the one at path, with a notice that says so.
func StandIn(path string) (_, notice string) {
	for _, name := range fallbackShells() {
		if found, err := exec.LookPath(name); err == nil {
			own := strings.TrimSuffix(filepath.Base(path), ".exe")
			return found, fmt.Sprintf("termbridge cannot drive the user's shell, %s, so this session runs %s.", own, filepath.Base(found))
		}
	}
	return path, ""
}

// isScript spots a wrapper, which may well start a shell that we know. xonsh is a script and no wrapper.
func isScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	line, _, _ := bufio.NewReader(file).ReadLine()
	interpreter, ok := strings.CutPrefix(string(line), "#!")
	return ok && slices.ContainsFunc(strings.Fields(interpreter), func(word string) bool { return shell.KindOf(word) != "" })
}

// fallbackShells are in order of preference. A Mac's own bash is too old for the hook.
func fallbackShells() []string {
	switch runtime.GOOS {
	case "darwin":
		return []string{"/bin/zsh"}
	case "windows":
		return []string{ptyproc.LoginShell()}
	}
	return []string{"bash", "zsh", "/bin/sh"}
}

// DrivesUsersShell reports whether the shell that a new terminal of this user's starts can be driven.
func DrivesUsersShell() bool {
	path, err := findShell("", os.Environ())
	if err != nil {
		return true // then it is the terminal's own choice that runs
	}
	_, notice := drivable(path)
	return notice == ""
}
