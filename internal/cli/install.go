package cli

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"termbridge/internal/cli/install"
	"termbridge/scripts/tasks"
)

func newInstallCommand(s *settings) *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{
		Use:   "install [CLIENT] [PACKAGE]",
		Short: "Add termbridge to an MCP client's config",
		Long: "Add termbridge to an MCP client's config, keeping all else in the file and a backup beside it.\n" +
			clientHelp() + "\nServer flags, and PACKAGE (a package.json or its folder), go into the entry.",
		Example: `  termbridge install
  termbridge install cursor --confirm
  termbridge install claude ~/src/app --tools scripts
  termbridge install codex --print`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: completeClient,
		RunE: func(cmd *cobra.Command, args []string) error {
			installer, err := newInstaller(cmd, s, args)
			if err != nil {
				return err
			}
			serverArgs, err := s.serverArgs(cmd.Root().PersistentFlags(), args[min(1, len(args)):])
			if err != nil {
				return err
			}
			if slices.Equal(s.tools, []string{"scripts"}) && len(args) < 2 && installer.Client.Name == install.DefaultClient {
				cmd.PrintErrln("Claude Desktop starts termbridge in no project, so with --tools scripts nothing can run. " +
					"Name the package: termbridge install claude PACKAGE --tools scripts")
			}
			if !printOnly {
				return installer.Install(serverArgs)
			}
			installer.Out = cmd.ErrOrStderr()
			snippet, err := installer.Snippet(serverArgs)
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(snippet)
			return err
		},
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "only show the entry")
	return cmd
}

func newUninstallCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:               "uninstall [CLIENT]",
		Short:             "Take termbridge out of an MCP client's config",
		Long:              "Take termbridge out of an MCP client's config, keeping all else in the file and a backup beside it.\n" + clientHelp(),
		Example:           "  termbridge uninstall\n  termbridge uninstall vscode",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeClient,
		RunE: func(cmd *cobra.Command, args []string) error {
			installer, err := newInstaller(cmd, s, args)
			if err != nil {
				return err
			}
			return installer.Uninstall()
		},
	}
}

func clientHelp() string {
	return fmt.Sprintf("CLIENT is one of %s. The default, %s, is Claude Desktop.", strings.Join(install.ClientNames(), ", "), install.DefaultClient)
}

func completeClient(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	for _, c := range install.Clients() {
		names = append(names, cobra.CompletionWithDesc(c.Name, c.Title))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func newInstaller(cmd *cobra.Command, s *settings, args []string) (install.Installer, error) {
	name := install.DefaultClient
	if len(args) > 0 {
		name = args[0]
	}
	client, err := install.FindClient(name)
	if err != nil {
		if _, notPackage := tasks.PackageAt(name); notPackage == nil && cmd.Name() == "install" {
			err = fmt.Errorf("name the client before the package, as in: termbridge install %s %s", install.DefaultClient, name)
		}
		return install.Installer{}, err
	}
	user, err := install.CurrentUser()
	backend, _ := s.chooseBackend()
	return install.Installer{Client: client, User: user, Dirs: s.dirs, Backend: backend, Request: s.firstRequest(), Out: cmd.OutOrStdout()}, err
}

// firstRequest is one that the server can carry out with these settings.
func (s *settings) firstRequest() string {
	switch terminal := slices.Contains(s.tools, "terminal"); {
	case terminal && s.readOnly:
		return "what is in my terminal?"
	case terminal:
		return "run ls in my terminal"
	case slices.Contains(s.tools, "scripts"):
		return "list my package's scripts"
	}
	return "list my project's commands"
}

// serverArgs spells out the flags that were given, and the packages. Paths are made whole,
// since a client starts the server in any folder and with a bare PATH.
func (s *settings) serverArgs(flags *pflag.FlagSet, packages []string) (args []string, err error) {
	if flags.Changed("shell") && s.shell != "" {
		if s.shell, err = exec.LookPath(s.shell); err == nil {
			s.shell, err = filepath.Abs(s.shell)
		}
		if err != nil {
			return nil, fmt.Errorf("--shell: %w; give the shell's full path", err)
		}
	}
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Changed {
			args = append(args, spellFlag(f)...)
		}
	})
	for _, path := range packages {
		manifest, err := tasks.PackageAt(path) // as the server will
		if err != nil {
			return nil, err
		}
		args = append(args, filepath.Dir(manifest))
	}
	return args, nil
}

// spellFlag writes a flag as a person would.
func spellFlag(f *pflag.Flag) []string {
	name, value := "--"+f.Name, f.Value.String()
	if list, ok := f.Value.(pflag.SliceValue); ok {
		value = strings.Join(list.GetSlice(), ",")
	}
	switch kind := f.Value.Type(); {
	case kind == "bool" && value == "true":
		return []string{name}
	case kind == "bool":
		return []string{name + "=" + value}
	case kind == "duration":
		value = install.ShortDuration(value)
	}
	return []string{name, value}
}
