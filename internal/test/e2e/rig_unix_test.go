//go:build unix

package e2e

import (
	"path/filepath"
	"strings"

	"termbridge/internal/test/testenv"
)

// rc adds to the shell's startup file.
func (r *rig) rc(text string) {
	name := map[string]string{"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish", "pwsh": testenv.PowerShellProfile}[r.shell]
	r.home.Write(name, r.read(name)+text+"\n")
}

// useApplesBash makes this bash as the 3.2 of macOS is: with no PS0, so that its hook has no key, and with its environment hidden.
func (r *rig) useApplesBash() {
	r.rc("shopt -u promptvars; unset BASHPID")
	r.home.Env = append(r.home.Env, "APPLES_BASH=1")
}

// files lists those in the home that match a pattern.
func (r *rig) files(patterns ...string) string {
	var all []string
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(filepath.Join(r.home.Dir, pattern))
		all = append(all, matches...)
	}
	return strings.Join(all, " ")
}

func (r *rig) awaitExists(name string) {
	r.t.Helper()
	testenv.Eventually(r.t, name, func() (string, bool) { return r.text(), r.exists(name) })
}
