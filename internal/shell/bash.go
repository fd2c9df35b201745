package shell

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"termbridge/internal/sys/tty"
	"termbridge/internal/text/lazy"
)

type bash struct{ posix }

func (bash) traits() Traits { return Traits{Suffix: "bash", PutsAside: true, AwaitsKey: true} }

func (bash) quote(word string) string { return quoteANSI(word) }

// replaced knows that Apple's bash is too old for the hook's key, so a hook that had one was another bash's.
func (bash) replaced(_ Hook, s State) bool { return s.Keys && tty.Restricted(s.PID()) }

// quoteANSI uses $'...' for a word with control characters.
// History expansion misreads \' there, so quotes and ! go as numbers.
func quoteANSI(word string) string {
	if !strings.ContainsFunc(word, isControl) {
		return posix{}.quote(word)
	}
	return "$'" + escapeBytes(word, func(c byte) string {
		switch {
		case c == '\\':
			return `\\`
		case c == '\n':
			return `\n`
		case c == '\t':
			return `\t`
		case c == '\'' || c == '!' || isControl(rune(c)):
			return fmt.Sprintf(`\%03o`, c)
		}
		return ""
	}) + "'"
}

func (b bash) launch(h Hook, path, hook string, env []string) (args, newEnv []string, err error) {
	launcher := filepath.Join(h.Dir, "launch.bash")
	err = os.WriteFile(launcher, []byte(embedded("launch.bash", "@HOOK@", b.quote(hook))), 0o600)
	return []string{path, "--init-file", launcher}, env, err
}

const restoreKey = "\x1b[~"

// contact ends with a key that the file binds to the text that was put aside. Being part
// of the same write, it comes before anything that the user types next.
func (b bash) contact(path string, editing bool) string {
	if !editing {
		return b.posix.contact(path, editing)
	}
	return b.posix.contact(path, editing) + restoreKey
}

func (bash) check(ctx context.Context, program func() string, command string) error {
	return checkBourne(command, func() (string, bool) { return askShell(ctx, program(), command, "-O", "extglob") })
}

func (bash) cd(dir string) string { return "builtin cd " + quoteANSI(dir) }

func (b bash) fit(h Hook, command string, where Fitting) (Fitted, error) {
	where.hookRunsExitTrap = where.Hooked
	fitted, err := b.posix.fit(h, command, where.parsedWhole(command))
	if where.Hooked && fitted.Text == command && severalLines(command) && !changesParsing(command) {
		fitted.Text = "{\n" + command + "\n}" // bash runs a pasted line even after Ctrl-C has stopped the one before
	}
	if mayTrapErrors(command, where.Cwd) {
		fitted.Text = "set +E; " + fitted.Text // the hook has functions inherit its ERR trap, but they must not inherit this one
	}
	return fitted, err
}

// severalLines reports whether a command has more than one statement, and more than one line.
func severalLines(command string) bool {
	if !strings.Contains(command, "\n") {
		return false
	}
	file, err := Parse(command, syntax.LangBash)
	return err == nil && len(file.Stmts) > 1
}

// marked tells the hook of the command, since a local bash that is too old for the load key has the rest of the hook.
func (b bash) marked(h Hook, c Typed) string {
	if c.Far != nil {
		return b.posix.marked(h, c)
	}
	prelude := " ${__tb_typed-:} " + c.Token
	if isBareExit(c.Text) {
		prelude += " exit"
	}
	// Only in a loop does bash 3.2 drop the later statements when Ctrl-C has ended a program.
	return betweenMarks(h, c, prelude+";", "for _ in 1; do "+c.eval()+"; done", " ${__tb_note-:} $2;")
}

var hookEcho = lazy.MustCompile(`(?:\{ __tb_[^\n]*/dev/null\n?)+$`)

// HookEcho returns how many bytes at the end of a command's output are the hook's. After set -v, bash
// echoes the hook's first line as it reads it, which is before the hook can report the end.
func HookEcho(output string) int { return len(hookEcho.FindString(output)) }
