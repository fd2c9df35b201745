package cli

import (
	"github.com/spf13/cobra"

	"termbridge/internal/guard/audit"
)

func newLogCommand(s *settings) *cobra.Command {
	var last uint
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Show what the agent typed, when, where and with what result",
		Long: "Show what the agent typed, oldest first. Output is not kept.\n" +
			"A command shows as running until a server has seen it end.",
		Example: "  termbridge log -n 20\n  termbridge log --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			records, damaged, err := audit.Open(s.dirs.Log()).Read()
			if err != nil {
				return err
			}
			if damaged > 0 {
				cmd.PrintErrf("termbridge: left out %d damaged line(s) of %s\n", damaged, s.dirs.Log())
			}
			if last > 0 && last < uint(len(records)) {
				records = records[uint(len(records))-last:]
			}
			switch {
			case asJSON:
				return audit.PrintJSON(cmd.OutOrStdout(), records)
			case len(records) == 0:
				cmd.PrintErrln("The agent has typed nothing yet.")
				return nil
			}
			return audit.Print(cmd.OutOrStdout(), records)
		},
	}
	cmd.Flags().UintVarP(&last, "lines", "n", 0, "show only the last `N` entries")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	return cmd
}
