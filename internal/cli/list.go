package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"termbridge/internal/backend/holder"
	"termbridge/internal/cli/viewer"
	"termbridge/internal/files/home"
	"termbridge/pty"
)

func newListCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List pty sessions",
		Long:    "List pty sessions, one on each line: its name, what it is doing, who is watching, its folder and its title.",
		Example: "  termbridge list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			sessions := pty.Survey(cmd.Context(), s.dirs)
			if len(sessions) == 0 {
				_, err := fmt.Fprintln(cmd.ErrOrStderr(), "No session is open. Start one with: termbridge shell")
				return err
			}
			return viewer.WriteList(cmd.OutOrStdout(), sessions)
		},
	}
}

// completeSessions offers the live sessions that are not named yet.
func completeSessions(_ *cobra.Command, named []string, _ string) ([]string, cobra.ShellCompDirective) {
	dirs, err := home.Find()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	names := slices.DeleteFunc(holder.Names(dirs), func(name string) bool { return slices.Contains(named, name) })
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeSession is completeSessions for a command that takes one name.
func completeSession(cmd *cobra.Command, named []string, prefix string) ([]string, cobra.ShellCompDirective) {
	if len(named) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return completeSessions(cmd, named, prefix)
}
