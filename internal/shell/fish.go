package shell

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"termbridge/internal/text/lazy"
)

type fish struct{}

func (fish) traits() Traits {
	return Traits{TapsByLine: true, SeesSearch: true, Suffix: "fish", PutsAside: true}
}

// quote minds that \\ and \' are escapes even in single quotes ("Quotes" in fish-language).
func (fish) quote(word string) string {
	if plainWord(word) {
		return word
	}
	return "'" + escapeBytes(word, func(c byte) string {
		switch {
		case c == '\\' || c == '\'':
			return `\` + string(rune(c))
		case isControl(rune(c)):
			return fmt.Sprintf(`'\x%02x'`, c)
		}
		return ""
	}) + "'"
}

func (fish) prompts(args []string) bool {
	return onlyOptions(args, "-C", "--init-command", "-f", "--features", "-d", "--debug")
}

// continues is never true: fish edits an unfinished command as one buffer.
func (fish) continues(string) bool { return false }

func (f fish) launch(_ Hook, path, hook string, env []string) (args, newEnv []string, err error) {
	return []string{path, "--login", "--init-command", "source " + f.quote(hook)}, env, nil
}

// contact turns whatever is on the line into a comment, which the file gives back at the next prompt.
func (f fish) contact(path string, _ bool) string {
	return homeKey + InsertMode + " source " + f.quote(path) + " #\r"
}

func (fish) loadKey() string { return selfErasing(LoadKey) }

func (fish) check(ctx context.Context, program func() string, command string) error {
	if err := checkText(command); err != nil {
		return err
	} else if bracketsTooDeep(command) {
		return ErrTooDeep
	}
	complaint, _ := askShell(ctx, program(), command, "--no-config")
	if complaint == "" || strings.Contains(complaint, "--no-config") { // an old fish lacks the option
		return nil
	}
	return errors.New(complaint)
}

var (
	fishExit = lazy.MustCompile(`(?:^|[;&|\n]|\b(?:and|or|not|begin|else|builtin))\s*exit\b`)
	fishTrap = lazy.MustCompile(`(?:^|[;&|\n]|\b(?:and|or|not|begin|else))\s*(?:trap\s+[^-\s]|function\s[^;\n]*\bfish_exit\b)`)
	fishExec = lazy.MustCompile(`(?:^|[;&|\n]|\b(?:and|or|not|begin|else))\s*exec\s+([^;&|\n]*)`)
)

// fit sources a command that holds an exit, which then ends only the file. fish has no subshells,
// so one that holds an exec or a trap gets a fish of its own.
func (f fish) fit(h Hook, command string, where Fitting) (Fitted, error) {
	fitted := Fitted{Text: command}
	code := unquoted(command, '\\')
	switch {
	case where.needsFile(command):
		path, err := h.stow("", command)
		if err != nil {
			return Fitted{}, err
		}
		fitted.Text = "source " + f.quote(path) + describe(command)
	case fishExit.MatchString(code) && !isBareExit(command):
		fitted.Text = "source (printf '%s\\n' " + f.quote(command) + " | psub)"
	}
	exec := fishExec.FindStringSubmatch(code)
	replacesShell := exec != nil && !namesShell(strings.Fields(exec[1]))
	if replacesShell || fishTrap.MatchString(code) {
		fitted = Fitted{Text: "command fish -c " + f.quote(fitted.Text), Forgets: strings.ContainsAny(code, ";&\n")}
	}
	return fitted, nil
}

func (f fish) cd(dir string) string { return "builtin cd " + f.quote(dir) }

// marked uses a block, whose end is a syntax error if a key of the user's lands just ahead of the line. If a
// connection drops, the local shell may get the line: another fish skips the case, and to a Bourne shell it is an error.
func (f fish) marked(h Hook, c Typed) string {
	block, end := "begin", f.printEnd(h, c.Token)
	if c.Far != nil {
		block = `switch "$hostname"; case ` + f.quote(c.Far.Host)
		if h.Nonce != "" { // a mark that shows tells the next call that this is still the same shell
			end = fmt.Sprintf(` printf %s%s %[3]s $status "$PWD" %[3]s $status "$PWD"`, h.endFormat(), Hook{}.endFormat(), c.Token)
		}
	}
	var keepStatus, restoreStatus string
	if strings.Contains(c.Text, "$status") {
		keepStatus, restoreStatus = " set -l _tb_was $status;", ` sh -c "exit $_tb_was";`
	}
	return fmt.Sprintf(" %s;%s printf %s %s;%s %s eval %s;%s; end",
		block, keepStatus, h.beginFormat(), c.Token, restoreStatus, noPager, c.word("(printf %b '", "' | string collect)"), end)
}

func (f fish) endLine(h Hook, token string) string { return " begin;" + f.printEnd(h, token) + "; end" }

func (fish) printEnd(h Hook, token string) string {
	return fmt.Sprintf(` printf %s %s $status "$PWD"`, h.endFormat(), token)
}
