package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"termbridge/internal/backend/holder"
	"termbridge/internal/core/terminal"
)

func newKillCommand(s *settings) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:               "kill NAME... | --all",
		Short:             "End pty sessions, with their jobs",
		Example:           "  termbridge kill main\n  termbridge kill --all",
		ValidArgsFunction: completeSessions,
		RunE: func(cmd *cobra.Command, names []string) error {
			if all == (len(names) > 0) {
				return errors.New("give either a session's name or --all; termbridge list shows the names")
			}
			if all {
				return holder.KillAll(cmd.Context(), s.dirs)
			}
			var errs []error
			for _, name := range names {
				errs = append(errs, holder.Kill(cmd.Context(), s.dirs, name))
			}
			return withListHint(errors.Join(errs...))
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "end every session")
	return cmd
}

func withListHint(err error) error {
	if errors.Is(err, terminal.ErrNotFound) {
		return fmt.Errorf("%w; termbridge list shows the open ones", err)
	}
	return err
}
