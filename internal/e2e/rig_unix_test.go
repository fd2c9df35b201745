//go:build unix

package e2e

import "termbridge/internal/testenv"

// rc adds to the shell's startup file.
func (r *rig) rc(text string) {
	name := map[string]string{"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish", "pwsh": testenv.PowerShellProfile}[r.shell]
	r.home.Write(name, r.read(name)+text+"\n")
}
