package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"termbridge/internal/backend/pane"
	"termbridge/internal/cli/install"
	"termbridge/internal/cli/share"
	"termbridge/internal/files/home"
)

// newShareCommand returns the two steps of the startup code that init --share prints.
func newShareCommand() *cobra.Command {
	var (
		dirs home.Dirs
		sh   share.Shell
	)
	start := &cobra.Command{
		Use:  "start",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := share.Start(cmd.Context(), dirs, sh); err != nil {
				return fmt.Errorf("this terminal is not shared: %w", err)
			}
			return nil
		},
	}
	start.Flags().IntVar(&sh.PID, "pid", 0, "the shell's process")
	start.Flags().IntVar(&sh.Level, "level", 1, "its SHLVL")
	start.Flags().BoolVar(&sh.Login, "login", false, "it is a login shell")
	join := &cobra.Command{
		Use:  "join NAME",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return viewerResult(share.Join(cmd.Context(), dirs, args[0]))
		},
	}
	cmd := &cobra.Command{
		Use:    share.Command,
		Short:  "Share a terminal as its shell starts; the code from init --share runs this",
		Hidden: true,
		// It uses none of the server's settings, so a bad variable must not stop a terminal from starting.
		PersistentPreRun: skipSettings,
	}
	cmd.PersistentFlags().StringVar(&dirs.State, "state", "", "the state folder")
	cmd.AddCommand(start, join)
	return cmd
}

func newPaneCommand() *cobra.Command {
	return &cobra.Command{
		Use:              pane.SharedCommand + " STATE",
		Short:            "Be the shared shell of a new iTerm2 pane; termbridge starts this itself",
		Hidden:           true,
		Args:             cobra.ExactArgs(1),
		PersistentPreRun: skipSettings,
		RunE: func(cmd *cobra.Command, args []string) error {
			return viewerResult(share.InPane(cmd.Context(), home.Dirs{State: args[0]}))
		},
	}
}

// withShare gives install or uninstall a --share flag, which edits startup files in place of a client's config.
func withShare(s *settings, cmd *cobra.Command, usage string, edit func(install.Sharing) error) *cobra.Command {
	var asked bool
	cmd.Flags().BoolVar(&asked, "share", false, usage)
	editConfig := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !asked {
			return editConfig(cmd, args)
		}
		if len(args) > 0 {
			return errors.New("--share edits your shell's startup file, not a client's config; run it without a client, and name a shell with --shell")
		}
		user, err := install.CurrentUser()
		if err != nil {
			return err
		}
		printOnly, _ := cmd.Flags().GetBool("print") // uninstall has no such flag
		return edit(install.Sharing{User: user, Dirs: s.dirs, Shell: s.shell, PrintOnly: printOnly, Out: cmd.OutOrStdout()})
	}
	return cmd
}
