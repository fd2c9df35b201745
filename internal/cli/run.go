package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"termbridge/internal/core/session"
)

// notRun is the exit status when the command's own is not known, as with env and docker run.
const notRun = 125

func newRunCommand(s *settings) *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "run 'COMMAND'",
		Short: "Run one command in the live session, as the agent would",
		Long: "Run one command in the live session, print its output, and exit with its status.\n" +
			"The status is 125 if it did not run, or wants input that nobody is there to give.",
		Example: "  termbridge run 'echo hello'\n  termbridge run --session api 'npm test'",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if s.readOnly {
				return errors.New("run types a command, which --read-only forbids; drop that flag")
			}
			m := session.New(s.newBackend(false), s.sessionOptions())
			defer func() { _ = m.Close() }() // the command's status is what matters
			interrupts := make(chan os.Signal, 1)
			signal.Notify(interrupts, os.Interrupt)
			defer signal.Stop(interrupts)

			run := session.Run{Session: name, Command: args[0], Tool: "termbridge run"}
			r, err := m.Stream(cmd.Context(), run, cmd.OutOrStdout(), cmd.ErrOrStderr(), interrupts)
			switch {
			case err != nil:
				return err
			case r.Exit == nil:
				fmt.Fprintln(os.Stderr, "termbridge:", r.Status())
				return exitStatus(notRun)
			}
			return exitStatus(*r.Exit)
		},
	}
	cmd.Flags().StringVar(&name, "session", "", "the session to run it in (default: the active one)")
	return cmd
}
