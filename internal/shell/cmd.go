package shell

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termbridge/internal/text/lazy"
)

// cmd has no hooks and no key bindings. Its prompt carries a mark, and the agent's
// statements are typed between two calls of hook.cmd, which print one each.
type cmd struct{}

func (cmd) traits() Traits { return Traits{EchoesPrompts: true} }

const (
	// cmdCall is the variable that holds the path of hook.cmd, quoted.
	cmdCall = "tb"
	cmdEnd  = "%" + cmdCall + "%"
	// cmdHook stands for State.Hook: cmd does not know its own pid.
	cmdHook = "0.cmd"
	// cmdFolder starts the mark of the prompt's folder. It has no nonce, which leaves room for the path:
	// only the last one between a statement's end and the prompt's own mark counts.
	cmdFolder = oscPrefix + ";"
)

// StatementBreak separates the statements in the keys of a command for cmd.
// Each is to be typed at a prompt of its own.
const StatementBreak = "\x00"

func (h Hook) cmdPrefix() string { return oscPrefix + h.Nonce + ";cmd;" }

// cmdPrompt is the prompt's mark. It is the nonce alone, since Wine's cmd has little room for a prompt.
func (h Hook) cmdPrompt() string { return oscPrefix + h.Nonce }

// launch calls hook.cmd after the user's AutoRun commands.
func (cmd) launch(h Hook, path, _ string, env []string) (args, newEnv []string, err error) {
	file := filepath.Join(h.Dir, "hook.cmd")
	text := embedded("hook.cmd", "@NONCE@", h.Nonce, "@PREFIX@", h.cmdPrefix(), "@FOLDER@", cmdFolder, "@PROMPT@", h.cmdPrompt(), "@ESC@", "\x1b",
		"\r\n", "\r\n", "\n", "\r\n") // cmd can miss a label in a file with bare line feeds
	env = append(slices.Clone(env), cmdCall+`="`+file+`"`)
	return []string{path, "/k", "call", cmdEnd, "start"}, env, os.WriteFile(file, []byte(text), 0o600)
}

// ParseCmdMark reads one of cmd's marks from the payload of an OSC sequence: EventBegin and
// EventEnd (exit) around a statement, with no token, or EventFolder (the whole cwd) and then EventPrompt.
// cmd cannot split a path, so the folder's mark is lost when it is too long.
func (h Hook) ParseCmdMark(payload string) (Report, bool) {
	if cwd, ok := strings.CutPrefix(payload, cmdFolder); ok {
		return Report{Event: EventFolder, Cwd: cwd}, len(payload) < maxReport // a longer one may have been cut
	}
	if payload == h.cmdPrompt() {
		return Report{Event: EventPrompt, Hook: cmdHook, Kind: Cmd}, true
	}
	rest, ok := strings.CutPrefix(payload, h.cmdPrefix())
	event, value, _ := strings.Cut(rest, ";")
	r := Report{Event: Event(event), Exit: number(value)}
	return r, ok && (r.Event == EventBegin || r.Event == EventEnd)
}

func (cmd) prompts(args []string) bool { return onlyOptions(args) }

func (cmd) continues(prompt string) bool { return prompt == "More?" }

// cmd has no hook to load, and no key for one.
func (cmd) contact(string, bool) string { return "" }
func (cmd) loadKey() string             { return "" }

// cmdExit finds an exit that is not another cmd's, and cmdEcho the text in which that is only a word.
var (
	cmdExit = lazy.MustCompile(`(?i)(?:^|[\s&|(@])exit(?:[\s&|)]|$)`)
	cmdEcho = lazy.MustCompile(`(?i)(?:\b(?:echo|rem|set)\b|::|/c\s)(?:"[^"\n]*"|[^&|\n])*|"[^"\n]*"`)
)

// check also refuses an exit among other commands, as cmd has no way to contain one.
func (cmd) check(_ context.Context, _ func() string, command string) error {
	if _, err := cmdLines(command); err != nil {
		return err
	}
	if !isBareExit(command) && cmdExit.MatchString(cmdEcho.ReplaceAllString(command, " ")) {
		return errors.New("exit would end the user's shell; to set a status, write: cmd /c exit 1")
	}
	return nil
}

// fit changes nothing, since cmd is given a statement at a time.
func (cmd) fit(_ Hook, command string, _ Fitting) (Fitted, error) { return Fitted{Text: command}, nil }

func (c cmd) cd(dir string) string { return "cd /d " + c.quote(dir) }

func (cmd) marked(_ Hook, c Typed) string {
	lines, _ := cmdLines(c.Text) // check has passed it
	return strings.Join(lines, "\r"+StatementBreak)
}

func (cmd) endLine(Hook, string) string { return cmdEnd }

// quote serves two readers, cmd and then the program's C runtime, and a batch file such as
// npm.cmd between them, which makes cmd read the word again. So special characters stay inside
// double quotes, which survive that, where a ^ would be used up. Only % works inside quotes,
// so it goes outside them as ^%: no variable has a name such as "PATH"^.
func (cmd) quote(word string) string {
	if madeOf(word, `_-+:./\@`) {
		return word
	}
	if word == "" {
		return `""`
	}
	runs := strings.Split(word, "%")
	for i, run := range runs {
		between := i > 0 && i < len(runs)-1
		if run != "" && (between || !madeOf(run, "_-+./")) {
			runs[i] = quoteRuntime(run)
		}
	}
	return strings.Join(runs, "^%")
}

// quoteRuntime follows Microsoft's "Parsing C command-line arguments". A quote is doubled
// rather than escaped, since cmd would take \" for the end of the string.
func quoteRuntime(run string) string {
	var b strings.Builder
	b.WriteByte('"')
	slashes := 0
	for _, r := range run {
		if r == '"' {
			b.WriteString(strings.Repeat(`\`, slashes) + `"`)
		}
		if slashes++; r != '\\' {
			slashes = 0
		}
		if isControl(r) {
			r = ' '
		}
		b.WriteRune(r)
	}
	return b.String() + strings.Repeat(`\`, slashes) + `"`
}
