// Package cli is termbridge's command line, one file for each command.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/log"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"termbridge/internal/cli/install"
	"termbridge/internal/files/home"
	"termbridge/internal/version"
)

// exitStatus ends the program with that status and no message.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Main runs the command line and returns the exit status.
func Main(args []string) int {
	// Given the file itself, the logger would ask a terminal for its colours and wait for the answer,
	// taking input from a client that shares the terminal.
	log.SetDefault(log.NewWithOptions(struct{ io.Writer }{os.Stderr}, log.Options{ReportTimestamp: true}))
	root := newRootCommand()
	root.SetArgs(args)
	err := root.Execute()
	var status exitStatus
	switch {
	case err == nil:
		return 0
	case errors.As(err, &status):
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "termbridge:", err)
	return 1
}

// skipSettings, as a command's PersistentPreRun, takes the place of the root's, which loads and checks the settings.
func skipSettings(*cobra.Command, []string) {}

func newRootCommand() *cobra.Command {
	s := &settings{}
	root := &cobra.Command{
		Use:   "termbridge [flags] [PACKAGE]",
		Short: "Let an AI agent work in the terminal you are watching",
		Long: "termbridge is an MCP server that lets an AI agent work in the terminal you are watching.\n\n" +
			"Without a command it serves MCP on stdio. PACKAGE is a package.json, or its folder, whose scripts\n" +
			"become tools. Each flag is also an environment variable, such as TERMBRIDGE_BACKEND.",
		Example: "  termbridge install            # add it to Claude Desktop\n" +
			"  termbridge run 'echo hello'   # try it without a client\n" +
			"  termbridge shell              # share this terminal with the agent\n" +
			"  termbridge --tools scripts .  # serve only this package's scripts",
		Args:                       cobra.MaximumNArgs(1),
		SuggestionsMinimumDistance: 2,
		PreRun:                     explainSilence,
		RunE:                       s.serve,
		Version:                    version.Number,
		SilenceUsage:               true,
		SilenceErrors:              true,
		PersistentPreRunE:          func(cmd *cobra.Command, _ []string) error { return s.load(cmd.Root().PersistentFlags()) },
	}
	s.declare(root)
	root.AddCommand(
		withShare(s, newInstallCommand(s), "make each new terminal a shared session, by one line in your shell's startup file", install.Sharing.Install),
		withShare(s, newUninstallCommand(s), "remove the line that install --share added", install.Sharing.Uninstall),
		newDoctorCommand(s),
		newRunCommand(s),
		newWaitCommand(s),
		newShellCommand(s),
		newAttachCommand(s),
		newWatchCommand(s),
		newListCommand(s),
		newKillCommand(s),
		newPauseCommand(s),
		newResumeCommand(s),
		newLogCommand(s),
		newRulesCommand(s),
		newInitCommand(s),
		newVersionCommand(),
		newHolderCommand(),
		newShareCommand(), newPaneCommand(),
		newTmuxShellCommand(),
	)
	root.SetFlagErrorFunc(withHelp)
	for _, cmd := range append(root.Commands(), root) {
		if check := cmd.Args; check != nil {
			cmd.Args = func(cmd *cobra.Command, args []string) error { return withHelp(cmd, check(cmd, args)) }
		}
	}
	return root
}

// withHelp adds the next step to one of cobra's complaints.
func withHelp(cmd *cobra.Command, err error) error {
	if unknown := checkFirstWord(cmd); unknown != nil {
		return unknown // which is also why its flags and arguments were not understood
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

// checkFirstWord refuses a PACKAGE that does not exist, which is most often a mistyped command.
func checkFirstWord(cmd *cobra.Command) error {
	word := cmd.Flags().Arg(0)
	if cmd.HasParent() || word == "" || isPlaceholder(word) || strings.HasPrefix(word, "~") {
		return nil
	}
	_, err := os.Stat(word)
	if err == nil {
		return nil
	}
	if home.PrivacyDenied("", err.Error()) {
		return fmt.Errorf("%w. %s", err, home.PrivacyAdvice)
	}
	next := "see termbridge --help"
	if near := cmd.SuggestionsFor(word); len(near) > 0 {
		next = "did you mean termbridge " + strings.Join(near, " or ") + "?"
	}
	return fmt.Errorf("%q is neither a command nor a package.json or its folder; %s", word, next)
}

// explainSilence is for a person who starts the server by hand, and would see nothing happen.
func explainSilence(cmd *cobra.Command, args []string) {
	if len(args) == 0 && term.IsTerminal(int(os.Stdin.Fd())) {
		cmd.PrintErrln("termbridge is waiting for an MCP client on stdin; Ctrl-C ends it. To add it to a client, run: termbridge install")
	}
}
