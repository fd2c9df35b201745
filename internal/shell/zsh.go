package shell

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"termbridge/internal/sys/tty"
)

type zsh struct{ posix }

func (zsh) traits() Traits { return Traits{Suffix: "zsh", PutsAside: true, StacksLines: true} }

func (zsh) quote(word string) string { return quoteANSI(word) }

// launch points ZDOTDIR at a file of ours, which hands the start-up back to the user's own.
func (z zsh) launch(h Hook, path, hook string, env []string) (args, newEnv []string, err error) {
	env = slices.Clone(env)
	for i, entry := range env {
		if strings.HasPrefix(entry, "ZDOTDIR=") {
			env[i] = "TERMBRIDGE_" + entry
		}
	}
	err = os.WriteFile(filepath.Join(h.Dir, ".zshenv"), []byte(embedded("launch.zsh", "@HOOK@", z.quote(hook))), 0o600)
	return []string{loginName(path)}, append(env, z.launchEntry(h)), err
}

func (zsh) launchEntry(h Hook) string { return "ZDOTDIR=" + h.Dir }

// aheadOfLine is like toLineStart. In emacs it leaves a space at the line's start, which keeps the line out of most
// histories. In vi it opens a row above, and the space joins the text that is put aside, from which the hook drops it.
// It leaves vi's command mode first, since there the zsh-vi-mode plugin drops all that follows an Esc.
const aheadOfLine = "\x01" + InsertMode + "\x01 \x1b0O"

// contact does as posix's does. But the zsh-vi-mode plugin takes all that follows an Esc for one key, and gives
// it back garbled. So there is no space or backslash in it, and a line break stands only where "^J" does no harm.
func (z zsh) contact(path string, editing bool) string {
	if !editing {
		return z.posix.contact(path, editing)
	}
	const blank = quoteNext + "\t"
	word := "'" + escapeBytes(path, func(c byte) string {
		if c == ' ' || c == '\\' || c == '\'' {
			return fmt.Sprintf(`'"${(#):-%d}"'`, c)
		}
		return ""
	}) + "'"
	word = strings.ReplaceAll(word, "''", "")
	return aheadOfLine + "{__tb_was=$?" + lineBreak + ";'source'" + blank + word + "&&:;}" +
		blank + "3<<'" + asideEnd + "'" + blank + "2>/dev/null" + blank + "4<<<:" + lineBreak + "\r" + InsertMode + asideEnd + "\r"
}

// replaced goes by a lock that the hook holds, and exec frees.
func (zsh) replaced(h Hook, s State) bool {
	return tty.Unlocked(filepath.Join(h.Dir, "alive."+strconv.Itoa(s.PID())))
}

func (zsh) check(ctx context.Context, program func() string, command string) error {
	return checkBourne(command, func() (string, bool) {
		complaint, asked := askShell(ctx, program(), command, "-f")
		if !strings.Contains(complaint, "parse error") && !strings.Contains(complaint, "unmatched") {
			return "", asked // zsh -n also fails for such things as a glob that matches nothing
		}
		return complaint, asked
	})
}

func (z zsh) fit(h Hook, command string, where Fitting) (Fitted, error) {
	return z.posix.fit(h, command, where.parsedWhole(command))
}

// cd passes -q, so that no chpwd function runs either.
func (zsh) cd(dir string) string { return "builtin cd -q " + quoteANSI(dir) }

// marked uses a function, since zsh exports nothing for a builtin.
func (zsh) marked(h Hook, c Typed) string {
	return betweenMarks(h, c, "", "(){ local -x "+noPager+"; "+c.lastStatus()+"eval "+c.bourneWord()+userStderr+" }", "")
}
