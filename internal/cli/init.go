package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"termbridge/internal/shell"
)

func newInitCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:   "init SHELL",
		Short: "Print the shell hook, to load it from your own startup file",
		Long: "Print the hook for bash, zsh, fish, pwsh or powershell. It is never required: it only saves\n" +
			"termbridge from typing a source line the first time it uses an iTerm2 pane.",
		Example: "  eval \"$(termbridge init bash)\"    # at the end of ~/.bashrc\n" +
			"  source <(termbridge init zsh)     # ~/.zshrc\n" +
			"  termbridge init fish | source     # ~/.config/fish/config.fish\n" +
			"  termbridge init pwsh | Out-String | Invoke-Expression    # $PROFILE",
		Args:      cobra.ExactArgs(1),
		ValidArgs: []string{"bash", "zsh", "fish", "pwsh", "powershell"},
		RunE: func(cmd *cobra.Command, args []string) error {
			hook, err := shell.Init(cmp.Or(shell.KindOf(args[0]), shell.Kind(args[0])), s.dirs.Panes())
			if err == nil {
				_, err = fmt.Fprint(cmd.OutOrStdout(), hook)
			}
			return err
		},
	}
}
