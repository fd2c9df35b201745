package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"termbridge/internal/cli/share"
	"termbridge/internal/shell"
)

func newInitCommand(s *settings) *cobra.Command {
	var shared bool
	cmd := &cobra.Command{
		Use:   "init SHELL",
		Short: "Print the shell hook, to load it from your own startup file",
		Long: "Print the hook for bash, zsh, fish, pwsh or powershell. It is never required: it only saves\n" +
			"termbridge from typing a source line the first time it uses a pane.\n\n" +
			"With --share, print code that makes each new bash, zsh or fish terminal a shared session. It belongs\n" +
			"at the top of the first file that the shell reads, where install --share puts it.",
		Example: "  eval \"$(termbridge init bash)\"    # at the end of ~/.bashrc\n" +
			"  source <(termbridge init zsh)     # ~/.zshrc\n" +
			"  termbridge init fish | source     # ~/.config/fish/config.fish\n" +
			"  termbridge init pwsh | Out-String | Invoke-Expression    # $PROFILE",
		Args:      cobra.ExactArgs(1),
		ValidArgs: []string{"bash", "zsh", "fish", "pwsh", "powershell"},
		RunE: func(cmd *cobra.Command, args []string) error {
			code, err := s.startupCode(cmp.Or(shell.KindOf(args[0]), shell.Kind(args[0])), shared)
			if err == nil {
				_, err = fmt.Fprint(cmd.OutOrStdout(), code)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&shared, "share", false, "print code that shares each new terminal")
	return cmd
}

func (s *settings) startupCode(kind shell.Kind, shared bool) (string, error) {
	if !shared {
		return shell.Init(kind, s.dirs.Panes())
	}
	program, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot tell where this program is: %w", err)
	}
	return share.Code(kind, program, s.dirs)
}
