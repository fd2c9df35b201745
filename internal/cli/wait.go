package cli

import (
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"termbridge/internal/core/session"
)

const (
	// timedOut is the exit status of a wait that reached its --timeout, as with timeout(1).
	timedOut = 124
	// noLimit stands for a wait without one, and leaves room to be added to the time.
	noLimit = 100 * 365 * 24 * time.Hour
)

func newWaitCommand(s *settings) *cobra.Command {
	var until, timeout string
	cmd := &cobra.Command{
		Use:   "wait [NAME]",
		Short: "Wait until a session's command ends or wants input",
		Long: "Wait until a session's command ends or wants input, print what wait_for_terminal would, and exit with\n" +
			"the command's status. NAME defaults to the active session; any waits on all, and for errors in their output too.\n" +
			"The status is 0 if nothing was running or --until matched, 124 after --timeout, and 125 if there is no other.",
		Example:           "  termbridge wait build\n  termbridge wait any --timeout 10m\n  termbridge wait api --until 'listening on'",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSession,
		RunE: func(cmd *cobra.Command, args []string) error {
			limit, err := parseTimeout(timeout)
			if err != nil {
				return err
			}
			pattern, err := session.Pattern("--until", until)
			if err != nil {
				return err
			}
			opts := s.sessionOptions()
			opts.MaxWait = noLimit
			m := session.New(s.newBackend(false), opts)
			defer func() { _ = m.Close() }() // the command's status is what matters
			began := time.Now()
			r, err := m.Await(cmd.Context(), sessionArgument(args), session.Wait{Timeout: &limit, Until: pattern})
			if err != nil {
				cmd.PrintErrln("termbridge:", err)
				return exitStatus(notRun) // 1 would read as the command's failure
			}
			if _, err := fmt.Fprintln(cmd.OutOrStdout(), r); err != nil {
				return err
			}
			return waitStatus(r, time.Since(began) >= limit)
		},
	}
	cmd.Flags().StringVar(&until, "until", "", "also return once the output matches this regex")
	cmd.Flags().StringVar(&timeout, "timeout", "", "give up after this long, such as 90 or 10m (default: never)")
	return cmd
}

// parseTimeout takes seconds, as the tools do, or a duration with its unit.
func parseTimeout(text string) (time.Duration, error) {
	if text == "" {
		return noLimit, nil
	}
	unit := ""
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		unit = "s"
	}
	limit, err := time.ParseDuration(text + unit)
	if err != nil || limit < 0 {
		return 0, fmt.Errorf("--timeout %.40q is not a length of time; give seconds, or one such as 10m", text)
	}
	return limit, nil
}

func waitStatus(r session.Result, timeUp bool) exitStatus {
	switch {
	case r.Exit != nil:
		return exitStatus(*r.Exit)
	case r.Matched, r.State == session.Idle:
		return 0
	case timeUp && (r.State == session.Running || r.State == session.Waiting):
		return timedOut
	}
	return notRun
}
