package shell

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// RelaunchVariable is set while a relaunched shell reads its startup files. Its programs do not inherit it.
const RelaunchVariable = "TERMBRIDGE_RELAUNCHED"

// A Start is how a terminal started a bash, zsh or fish.
type Start struct {
	Args  []string `json:"args"` // from argv[0]
	Login bool     `json:"login,omitempty"`
}

// A relauncher is the dialect of a shell whose startup can be taken over by a second one of its kind.
type relauncher interface {
	// relaunch returns the arguments that start the shell at path as start says, and then the hook at the path hook.
	relaunch(h Hook, path, hook string, start Start) (args []string, err error)
	// bare returns the arguments after argv[0], and any variables, that keep it from the user's startup files.
	bare(h Hook) (args, env []string)
	// sourceAtStartup returns a line that reads a file, already quoted, if it exists.
	sourceAtStartup(file string) string
}

// Relaunches reports whether Relaunch, HandOver and SourceAtStartup work for this kind of shell.
func (k Kind) Relaunches() bool {
	_, ok := k.dialect().(relauncher)
	return ok
}

// Relaunch gives the arguments and environment of a shell that takes the place of one which has read none of
// its user's startup files yet. It reads exactly those that the first would have read.
func (h Hook) Relaunch(path string, start Start, env []string) (args, newEnv []string, err error) {
	args, env, err = h.Launch(path, append(slices.Clone(env), RelaunchVariable+"=1"))
	kind := KindOf(path)
	if d, ok := kind.dialect().(relauncher); ok && err == nil {
		args, err = d.relaunch(h, path, Quote(kind, filepath.Join(h.Dir, hookFile(kind))), start)
	}
	return args, env, err
}

// LaunchBare gives the arguments and environment of a shell that loads the hook and none of the user's startup files.
func (h Hook) LaunchBare(path string, env []string) (args, newEnv []string, err error) {
	d, ok := KindOf(path).dialect().(relauncher)
	if !ok {
		return []string{path}, env, nil // only a login shell reads a profile
	}
	args, more := d.bare(h)
	return h.Relaunch(path, Start{Args: append([]string{path}, args...)}, slices.Concat(env, more))
}

// HandOver returns startup code that runs the command start, with flags that describe the shell.
// If that prints a word, the command join takes the shell's place, with that word. Both need program.
func HandOver(kind Kind, program, start, join string) string {
	return embedded("share."+string(kind), "@PROGRAM@", Quote(kind, program), "@START@", start, "@JOIN@", join)
}

// SourceAtStartup returns a line for a startup file that reads the file at path, if it exists.
func SourceAtStartup(kind Kind, path string) string {
	d, ok := kind.dialect().(relauncher)
	if !ok {
		return ""
	}
	return d.sourceAtStartup(Quote(kind, path))
}

func (zsh) relaunch(_ Hook, _, _ string, start Start) ([]string, error) { return start.Args, nil }

func (zsh) bare(h Hook) (args, env []string) {
	return nil, []string{"ZDOTDIR=" + filepath.Join(h.Dir, "none")}
}

func (zsh) sourceAtStartup(file string) string {
	return fmt.Sprintf("[[ ! -o interactive || ! -r %s ]] || source %[1]s", file)
}

func (fish) relaunch(_ Hook, path, hook string, start Start) ([]string, error) {
	args := append([]string{path, "--init-command", "set --erase " + RelaunchVariable}, start.Args[1:]...)
	if start.Login {
		args = append(args, "--login")
	}
	return append(args, "--init-command", "source "+hook), nil
}

func (fish) bare(Hook) (args, env []string) { return []string{"--no-config"}, nil }

func (fish) sourceAtStartup(file string) string {
	return fmt.Sprintf("status is-interactive; and test -r %s; and source %[1]s", file)
}

func (bash) relaunch(h Hook, path, hook string, start Start) ([]string, error) {
	startup, options := start.bashStartup()
	launcher := filepath.Join(h.Dir, "launch.bash")
	text := embedded("relaunch.bash", "@STARTUP@", startup, "@HOOK@", hook)
	return append([]string{path, "--init-file", launcher}, options...), os.WriteFile(launcher, []byte(text), 0o600)
}

func (bash) bare(Hook) (args, env []string) { return []string{"--rcfile", os.DevNull}, nil }

// sourceAtStartup is fit for .profile, which other shells read too.
func (bash) sourceAtStartup(file string) string {
	return fmt.Sprintf(`[ -z "${BASH_VERSION-}" ] || [ ! -r %s ] || . %[1]s`, file)
}

// bashStartup returns the commands that read bash's startup files, and the options that have
// nothing to do with those. Terminals and tools such as poetry name a file of their own.
func (s Start) bashStartup() (commands string, options []string) {
	file := "~/.bashrc"
	for i := 1; i < len(s.Args); i++ {
		arg := s.Args[i]
		short := strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--")
		switch {
		case (arg == "--rcfile" || arg == "--init-file") && i+1 < len(s.Args):
			i++
			file = Quote(Bash, s.Args[i])
		case arg == "--login", arg == "--posix": // kitty and Ghostty use --posix only to slip in a file
		case short && strings.Contains(arg, "l"):
			options = append(options, strings.ReplaceAll(arg, "l", "i"))
		default:
			options = append(options, arg)
		}
	}
	if s.Login {
		return embedded("login.bash"), options
	}
	return "[[ ! -r " + file + " ]] || . " + file, options
}
