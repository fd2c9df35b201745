package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"termbridge/internal/guard/rules"
	"termbridge/internal/shell"
	"termbridge/internal/sys/ptyproc"
)

func newRulesCommand(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "Start your allow, ask and deny rules, or check a command against them",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "check 'COMMAND'",
		Short: "Say whether a command would run, be asked or be refused, and why",
		Long: "Print allow, ask or deny, then the rule that decided, and why. Nothing is run.\n" +
			"The command is read as your login shell's, or as that of --shell. Add --confirm if the server has it.\n" +
			"The status is 0 for any verdict; a broken rules.json is named in the reason.",
		Example: "  termbridge rules check 'git push origin main'\n  termbridge rules check --confirm --shell fish 'ls; and make'",
		Args:    func(cmd *cobra.Command, args []string) error { return withHelp(cmd, cobra.ExactArgs(1)(cmd, args)) },
		RunE: func(cmd *cobra.Command, args []string) error {
			line := rules.Line{Text: args[0], Shell: shell.KindOf(cmp.Or(s.shell, os.Getenv("SHELL"), ptyproc.LoginShell()))}
			line.Cwd, _ = os.Getwd() // without it, relative paths are not resolved
			v := rules.Load(s.dirs.Rules()).Judge(line, s.confirm)
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s\nrule: %s\nwhy: %s\nfile: %s\n", v.Action, cmp.Or(v.Rule, "none"), v.Why, s.dirs.Rules())
			return err
		},
	})
	cmd.AddCommand(&cobra.Command{
		Use:   "init",
		Short: "Write a commented starter rules.json, unless you have one",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := rules.WriteStarter(s.dirs.Rules()); err != nil {
				return err
			}
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. It allows only commands that change nothing; edit it to add your own.\n", s.dirs.Rules())
			return err
		},
	})
	return cmd
}
