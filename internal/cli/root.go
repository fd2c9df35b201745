// Package cli is termbridge's command line, one file for each command.
package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"termbridge/internal/version"
)

var commands []func(*settings) *cobra.Command

func register(c func(*settings) *cobra.Command) { commands = append(commands, c) }

// exitStatus ends the program with that status and no message.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Main runs the command line and returns the exit status.
func Main(args []string) int {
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

func newRootCommand() *cobra.Command {
	s := &settings{}
	root := &cobra.Command{
		Use:               "termbridge [flags] [PACKAGE]",
		Version:           version.Number,
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return s.load(cmd.Root().PersistentFlags()) },
	}
	s.declare(root)
	for _, c := range commands {
		root.AddCommand(c(s))
	}
	return root
}
