package shell

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"termbridge/internal/sys/tty"
)

//go:embed hooks
var hooks embed.FS

// pagers are set to cat for the agent's commands. Each can override PAGER for its own program.
const pagers = "PAGER GIT_PAGER MANPAGER GH_PAGER SYSTEMD_PAGER AWS_PAGER"

// A Hook says how the shells of one session report.
type Hook struct {
	// Dir is the session's owner-only folder, which holds the hook and the next command.
	Dir string `json:"dir"`
	// Nonce signs reports in the terminal's stream (ParseOSC). Without one, the hook
	// appends them to ReportFile (ParseReport) and prints a Mark around the agent's commands.
	Nonce string `json:"nonce,omitempty"`
}

// ReportFile is where a hook without a nonce reports, a line at a time.
func (h Hook) ReportFile() string { return filepath.Join(h.Dir, "reports") }

// Init returns the hook for a user's own startup file. It reports into a pane's folder under panes.
func Init(kind Kind, panes string) (string, error) {
	if !kind.Hookable() {
		return "", fmt.Errorf("there is no hook for %q; name bash, zsh, fish, pwsh or powershell", kind)
	}
	return hookText(kind, "__tb_start_in_pane "+Quote(kind, panes)), nil
}

func hookText(kind Kind, start string) string {
	var values string // in bash, this is empty only if none is set
	for name := range strings.FieldsSeq(pagers) {
		values += fmt.Sprintf("${%[1]s+%[1]s=$%[1]s}", name)
	}
	var traps, tap string
	if !kind.IsPowerShell() {
		traps, tap = embedded("traps."+string(kind)), embedded("tap."+string(kind))
	}
	history := embedded("history."+kind.Traits().Suffix) + variablesHook(kind)
	notice := embedded("notice." + kind.Traits().Suffix)
	return embedded(hookFile(kind), "@HISTORY@", history, "@NOTICE@", notice, "@TRAPS@", traps, "@TAP@", tap, "@PAGERS@", pagers, "@PAGER_VALUES@", values, "@START@", start)
}

func hookFile(kind Kind) string { return "hook." + kind.Traits().Suffix }

func embedded(name string, oldnew ...string) string {
	text, err := hooks.ReadFile("hooks/" + name)
	if err != nil {
		panic(err) // every Hookable kind has its files
	}
	return strings.NewReplacer(oldnew...).Replace(string(text))
}

// write stores the session's hook for a kind of shell, and returns its path.
func (h Hook) write(kind Kind) (string, error) {
	path := filepath.Join(h.Dir, hookFile(kind))
	text := hookText(kind, "__tb_start "+Quote(kind, h.Dir)+" "+Quote(kind, h.Nonce))
	return path, errors.Join(h.StartHistory(), os.WriteFile(path, []byte(text), 0o600))
}

// Launch writes the hook's files, and returns the arguments (from argv[0]) and the
// environment that start the shell at path with its user's startup files, and then the hook.
// A shell that has no hook is started plainly.
func (h Hook) Launch(path string, env []string) (args, newEnv []string, err error) {
	kind := KindOf(path)
	var hook string
	if kind.Hookable() {
		if hook, err = h.write(kind); err != nil {
			return nil, nil, err
		}
	}
	return kind.dialect().launch(h, path, hook, env)
}

// Launched reports whether p is the very shell that Launch started, which will load the hook itself.
func (h Hook) Launched(p tty.Process) bool {
	if d, ok := KindOf(p.Args[0]).dialect().(launchedByEnv); ok {
		return tty.Inherited(p.PID, d.launchEntry(h))
	}
	// Arguments are cut at 256 bytes, may be quoted, and come from ps split at each space.
	folder := h.Dir[:min(len(h.Dir), 200)]
	return strings.Contains(strings.Join(p.Args, " "), folder)
}

// Reporter reports whether p is the shell that s describes. exec keeps the pid, but the new
// program is born with the variable that the old one's hook exported.
func (h Hook) Reporter(s State, p tty.Process) bool {
	if p.PID != s.PID() || KindOf(p.Args[0]) != s.Kind || tty.Inherited(p.PID, "TERMBRIDGE_HOOK="+s.Hook) {
		return false
	}
	d, ok := s.Kind.dialect().(shippedByApple)
	return !ok || !d.replaced(h, s)
}
