package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"termbridge/internal/core/session"
)

func newPauseCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:     "pause [NAME]",
		Short:   "Take the keyboard from the agent, in one session or everywhere",
		Example: "  termbridge pause\n  termbridge pause main",
		Args:    cobra.MaximumNArgs(1),
		RunE:    s.setPause(true, "Paused. The agent can read, but not type, until: termbridge resume"),
	}
}

func newResumeCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:     "resume [NAME]",
		Short:   "Give the keyboard back to the agent",
		Example: "  termbridge resume\n  termbridge resume main",
		Args:    cobra.MaximumNArgs(1),
		RunE:    s.setPause(false, "Resumed."),
	}
}

// setPause returns the body of pause or resume, which prints done at the end.
func (s *settings) setPause(paused bool, done string) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		m := session.New(s.newBackend(false), s.sessionOptions())
		if err := errors.Join(m.SetPause(cmd.Context(), sessionArgument(args), paused), m.Close()); err != nil {
			return err
		}
		_, err := fmt.Fprintln(cmd.OutOrStdout(), done)
		return err
	}
}
